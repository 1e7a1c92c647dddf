// Scalar arithmetic that the SIMD and CUDA kernels share.
#pragma once

#include <cmath>
#include <cstdint>

#include <ulpgate/core/portable.hpp>
#include <ulpgate/device/phylo/kernels.hpp>

namespace ulpgate::phylo {

inline constexpr double log_of_scaling_factor = 177.445678223345999210811423093293;

ULPGATE_PORTABLE std::int32_t count_at(const Child& child, std::size_t index) {
  return child.scale == nullptr ? 0 : child.scale[index];
}

/// P = I + U diag(expm1(-lambda r t)) U^-1 for one rate. With exp instead, a short branch's
/// off-diagonal entries would be differences of numbers near 1.
ULPGATE_PORTABLE void transition_matrix(const Spectrum& spectrum, std::size_t rate, double t, double* p) {
  double change[states];
  for (std::size_t k = 0; k < states; ++k)
    change[k] = std::expm1(-spectrum.lambda[k] * spectrum.rates[rate] * t);
  for (std::size_t i = 0; i < states; ++i) {
    double row[states] = {};
    ULPGATE_UNROLL
    for (std::size_t k = 0; k < states; ++k) {
      const double factor = spectrum.u[i * states + k] * change[k];
      ULPGATE_UNROLL
      for (std::size_t j = 0; j < states; ++j) row[j] += factor * spectrum.u_inverse[k * states + j];
    }
    ULPGATE_UNROLL
    for (std::size_t j = 0; j < states; ++j) p[i * states + j] = row[j] + (i == j ? 1 : 0);
  }
}

/// A count to compare rates by: a rate that is zero must not set the site's scale.
ULPGATE_PORTABLE std::int32_t effective_count(double likelihood, std::int32_t count) {
  return likelihood == 0 ? INT32_MAX : count;
}

/// Brings a rate's likelihood to the scale of a rate with the count `least`.
ULPGATE_PORTABLE double at_count(double likelihood, std::int32_t count, std::int32_t least) {
  const std::int64_t excess = std::int64_t{count} - least;
  return excess <= 0 ? likelihood : std::ldexp(likelihood, -256 * static_cast<int>(excess < 5 ? excess : 5));
}

}  // namespace ulpgate::phylo
