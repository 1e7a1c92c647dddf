// Judges another program's lnL for a problem, which must outlive the claim.
#pragma once

#include <ulpgate/properties/phylo/allowance.hpp>
#include <ulpgate/properties/phylo/likelihood.hpp>
#include <ulpgate/readers/runs/finished_run.hpp>

namespace ulpgate::phylo {

class Claim {
 public:
  /// Unless `rounded`, the parameters and branch lengths are taken as exact.
  Claim(const Catalog& catalog, const StatedProblem& stated, const std::string& lnl, bool rounded)
      : catalog_(catalog), stated_(stated), lnl_(lnl), rounded_(rounded) {}

  /// The model that the claim is about: the stated one, or a fit to the tree if the run printed only a start.
  Model model() const;
  /// `reference` is for that model. Adds notes on what was allowed for.
  Measurement judge(const ReferenceLikelihood& reference, std::vector<std::string>& notes);
  /// What `judge` granted, if anything.
  const std::optional<Allowance>& allowance() const { return allowance_; }

 private:
  Printing printing() const { return stated_.run ? stated_.run->printing : Printing::final; }
  Allowance rounding() const;
  Measurement judge_as_exact(const ReferenceLikelihood& reference) const;
  void doubt_shortfall(Measurement& measurement, const Allowance& allowance) const;
  double unprinted_part(double error, double rounding, std::vector<std::string>& notes) const;

  const Catalog& catalog_;
  const StatedProblem& stated_;
  PrintedValue lnl_;
  bool rounded_;
  std::optional<Allowance> allowance_;
};

}  // namespace ulpgate::phylo
