#pragma once

#include <ulpgate/core/phylogeny.hpp>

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

}  // namespace ulpgate::phylo
