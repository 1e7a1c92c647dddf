// Grants a claim only what its printing explains. One below the best fit is inconclusive unless the run
// refutes it.
#include <ulpgate/properties/phylo/claim.hpp>

#include <fmt/format.h>

#include <cmath>

namespace ulpgate::phylo {
namespace {

// How far below the best fit a converged search may end. RAxML stops when a round gains less than 0.1, and on
// the ridge between the Gamma shape and the invariant sites several such gains can remain.
constexpr double most_shortfall = 0.3;

Model nearer_of_means_and_medians(const Model& means, long double lnl, const ModelLikelihood& lnl_of) {
  Model medians = means;
  medians.median = true;
  return std::abs(lnl_of(medians) - lnl) < std::abs(lnl_of(means) - lnl) ? medians : means;
}

}  // namespace

Model Claim::model() const {
  if (stated_.run && stated_.run->may_use_medians)
    return nearer_of_means_and_medians(stated_.problem.model, lnl_.value,
                                       model_likelihood(catalog_, stated_.problem));
  if (printing() != Printing::under_other_rates) return stated_.problem.model;
  return refit({stated_.problem.model, stated_.parameters}, model_likelihood(catalog_, stated_.problem));
}

Allowance Claim::rounding() const {
  return rounding_allowance(catalog_, stated_.problem, stated_.parameters,
                            stated_.run ? stated_.run->shortest : 0);
}

Measurement Claim::judge_as_exact(const ReferenceLikelihood& reference) const {
  Measurement measurement = judge_printed(catalog_, lnl_, stated_.problem, reference);
  if (measurement.status != Status::fail || !std::isfinite(measurement.error)) return measurement;
  if (const double allowance = rounding().total(); std::abs(measurement.error) <= allowance + lnl_.rounding) {
    measurement.note += fmt::format(
        "; rounding in the parameters and branch lengths could explain up to {:.2g}, and --rounded allows "
        "for that",
        allowance);
  }
  return measurement;
}

// The part never rests on an lnL that the run states, which would let a wrong claim widen its own allowance.
double Claim::unprinted_part(double error, double rounding, std::vector<std::string>& notes) const {
  if (!stated_.run) return 0;
  if (printing() == Printing::final) {
    if (error >= -(rounding + lnl_.rounding) || stated_.run->unreported_gain == 0) return 0;
    notes.push_back("with fixed branch lengths, " + stated_.run->program +
                    " prints the lnL from before its last round of optimisation");
    return stated_.run->unreported_gain;
  }
  if (printing() == Printing::under_other_rates) {
    notes.push_back(stated_.run->program +
                    " printed no parameters for its final lnL, so they were fitted to its tree");
    return 0;
  }
  if (error <= rounding) return 0;
  notes.push_back(
      stated_.run->program +
      " optimised its parameters after printing them, so lnL may rise to the best that its tree admits");
  const ModelLikelihood lnl_of = model_likelihood(catalog_, stated_.problem);
  return lnl_of(refit({stated_.problem.model, stated_.parameters}, lnl_of)) - lnl_of(stated_.problem.model);
}

// No parameters give more than the best fit, but an optimiser may stall anywhere below it. Such a claim can
// be neither confirmed nor refuted, unless the run itself says that it had already done better.
void Claim::doubt_shortfall(Measurement& measurement, const Allowance& allowance) const {
  if (printing() == Printing::final) return;
  const bool is_against_best_fit = printing() == Printing::under_other_rates || allowance.unprinted > 0;
  const double shortfall = allowance.unprinted - measurement.error;
  if (!stated_.run || !is_against_best_fit || !std::isfinite(shortfall) || shortfall <= 0) return;
  const double tolerance = allowance.total() - allowance.unprinted + most_shortfall;
  if (shortfall <= tolerance) {
    measurement.status = Status::pass;
    measurement.note = fmt::format("{:.2g} below the best fit to its tree", shortfall);
  } else if (measurement.value < stated_.run->starting_lnl - most_shortfall) {
    measurement.status = Status::fail;
    measurement.note = "it is below the best fit, and below the lnL from which its last optimisation started";
  } else {
    measurement.status = Status::inconclusive;
    measurement.note = fmt::format(
        "it is {:.2g} below the best fit, for parameters that were not printed; check a run of -f e on its "
        "tree",
        shortfall);
  }
}

Measurement Claim::judge(const ReferenceLikelihood& reference, std::vector<std::string>& notes) {
  if (!rounded_) return judge_as_exact(reference);
  if (stated_.run && stated_.run->may_use_medians) {
    notes.push_back(
        fmt::format("{} does not say whether its Gamma rates are means or medians, and its lnL is nearer to "
                    "that of the {}",
                    stated_.run->program, stated_.problem.model.median ? "medians" : "means"));
  }
  Allowance allowance = rounding();
  allowance.unprinted = unprinted_part(reference.error_of(lnl_.value), allowance.total(), notes);
  allowance_ = allowance;
  notes.push_back(fmt::format(
      "the allowance for what {} is {:.2g}: {:.2g} for the parameters, {:.2g} for the branch lengths, {:.2g} "
      "for the Gamma rates{}",
      stated_.run ? stated_.run->program + " printed" : "was printed", allowance.total(),
      allowance.parameters, allowance.branch_lengths, allowance.gamma_rates,
      allowance.unprinted > 0 ? fmt::format(", {:.2g} for the last optimisation", allowance.unprinted) : ""));
  Measurement measurement = judge_printed(catalog_, lnl_, stated_.problem, reference, allowance.total());
  doubt_shortfall(measurement, allowance);
  return measurement;
}

}  // namespace ulpgate::phylo
