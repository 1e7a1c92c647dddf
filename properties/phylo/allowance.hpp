// What another program's lnL may owe to numbers that it printed rounded, or did not print.
#pragma once

#include <ulpgate/core/fields.hpp>
#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/readers/models/stated_model.hpp>

namespace ulpgate::phylo {

/// lnL on one alignment and tree.
using ModelLikelihood = std::function<double(const Model&)>;

/// The model at the nearest maximum of lnL over those of its parameters that were estimated.
Model refit(const StatedModel& stated, const ModelLikelihood& lnl_of);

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

/// The sum, over the branches, of the most that lnL changes when that one length moves by its rounding.
/// A program that raises each product of a length and a rate to `shortest` moves it that far too.
double branch_rounding_effect(const Problem& problem, double shortest);

}  // namespace ulpgate::phylo
