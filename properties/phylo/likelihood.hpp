// Judges whole trees: our backends, plug-ins, and the values that other programs print.
#pragma once

#include <ulpgate/core/phylogeny.hpp>
#include <ulpgate/properties/common/measurement.hpp>

namespace ulpgate::phylo {

struct ReferenceLikelihood {
  /// To 22 significant digits.
  std::string text;
  /// The value is `high + low`.
  double high = 0;
  double low = 0;
  /// Whether a sample of patterns gave the same at a higher precision.
  bool settled = false;

  /// `value` less the reference; 0 if both are -inf, and infinite for NaN.
  double error_of(long double value) const;
};

ReferenceLikelihood reference_likelihood(const Problem& problem, std::size_t threads);

/// 10^-13 of |lnL| or of the number of sites, whichever is larger.
double likelihood_budget(const Problem& problem, const ReferenceLikelihood& reference);

/// A miss that the backend's weaker contract allows on this tree is inconclusive.
Measurement judge_backend(const Catalog& catalog, const Runner& runner, const Problem& problem,
                          const ReferenceLikelihood& reference);

/// Why even correct kernels may miss the budget on this problem, or nothing.
std::string known_limit(const Problem& problem);

/// A number as another program printed it.
struct PrintedValue {
  /// Throws InputError if the text is no number.
  explicit PrintedValue(const std::string& text);

  long double value = 0;
  /// Half a unit of its last digit.
  double rounding = 0;
};

/// Judges the value, with `allowance` beyond its own last digit and the budget. If it is wrong, the note says
/// which known shortcut reproduces it.
Measurement judge_printed(const Catalog& catalog, const PrintedValue& printed, const Problem& problem,
                          const ReferenceLikelihood& reference, double allowance = 0);

void add_likelihood_task(Catalog& catalog);

}  // namespace ulpgate::phylo
