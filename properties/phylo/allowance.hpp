#pragma once

#include <ulpgate/core/fields.hpp>
#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/properties/phylo/refit.hpp>

namespace ulpgate::phylo {

/// How far a correct program's lnL may lie from that of the numbers that it printed.
struct Allowance {
  double parameters = 0;
  double branch_lengths = 0;
  double gamma_rates = 0;
  /// For a last optimisation whose result the program did not print.
  double unprinted = 0;
  ULPGATE_FIELDS(parameters, branch_lengths, gamma_rates, unprinted)

  double total() const { return parameters + branch_lengths + gamma_rates + unprinted; }
};

/// Moves each printed number by its rounding, one at a time, and adds up the changes of lnL.
/// `shortest` is the least product of a length and a rate that the program uses.
Allowance rounding_allowance(const Catalog& catalog, const Problem& problem,
                             const std::vector<Parameter>& parameters, double shortest);

/// lnL of the problem under any model, by our fastest kernels on the CPU.
ModelLikelihood model_likelihood(const Catalog& catalog, Problem problem);

}  // namespace ulpgate::phylo
