// exp(iQ) = f0 + f1 Q + f2 Q^2 for a traceless Hermitian 3 x 3 matrix Q, with c0 = tr Q^3 / 3 and
// c1 = tr Q^2 / 2 up to 100 (Morningstar and Peardon, hep-lat/0311018). Complex numbers are (re, im).
// Arrays need only their element's alignment, and outputs must not overlap inputs.
#pragma once

#include <cstddef>
#include <memory>

#include <ulpgate/core/stream.hpp>
#include <ulpgate/device/common/target.hpp>

namespace ulpgate::stout {

/// The series is short up to the first of these values of c1, and Q is halved once more past each of the
/// others.
inline constexpr double short_series_limit = 0.265625;
inline constexpr double halving_limits[] = {3, 12, 48};

/// Each is [n][3][2]. b1 = df/dc1 and b2 = df/dc0; leave both null for f alone.
template <class Real>
struct Coefficients {
  Real* f = nullptr;
  Real* b1 = nullptr;
  Real* b2 = nullptr;
};

/// Error bounds are for c1 up to 3, 30 and 100. The worst known error is the one nearest to its bound, and
/// its input is in fixtures/cases/worst_cases.json.
template <class Real>
class Kernels {
 public:
  virtual ~Kernels() = default;
  /// Within 4, 32 and 64 eps of each triple's largest term. Worst known: 2.7 of 4.
  virtual void coefficients(std::size_t n, const Real* c0, const Real* c1, Coefficients<Real> out) const = 0;
  /// From Q and Q^2, each [n][3][3][2]. Within 8, 48 and 96 eps. Worst known: 23 of 48.
  virtual void from_matrices(std::size_t n, const Real* q, const Real* q2, Coefficients<Real> out) const = 0;
  /// Each entry within 8, 48 and 96 eps. Worst known: 64 of 96.
  virtual void exp(std::size_t n, const Real* q, Real* u) const = 0;
};

/// For float and double. On host pointers, with OpenMP threads for large inputs.
template <class Real>
const Kernels<Real>& simd_kernels(Target target = best_target());

#ifdef ULPGATE_HAS_CUDA
/// On device pointers. Calls only enqueue work on `stream`.
template <class Real>
std::unique_ptr<Kernels<Real>> cuda_kernels(Stream stream);
#endif

}  // namespace ulpgate::stout
