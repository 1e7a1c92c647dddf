// The site operator of twisted-clover fermions. R takes a spinor to the chiral basis, where A is two blocks
// and Gamma is +1 on the first and -1 on the second.
//
// Except in `convert`, all fields of a call have one format, or it throws std::invalid_argument. Each has
// its own stride, and needs only its element's alignment. An output may be the very field that it replaces.
// A worst known error is the largest that `ulpgate hunt` has found.
#pragma once

#include <memory>
#include <optional>

#include <ulpgate/core/stream.hpp>
#include <ulpgate/device/clover/field.hpp>
#include <ulpgate/device/common/target.hpp>

namespace ulpgate::clover {

class Kernels {
 public:
  virtual ~Kernels() = default;
  /// out = R^T (A + i a Gamma) R psi / 2, within 8 eps of the formula on absolute values, and half a step in
  /// q16. Worst known: 3.2, and 5.2 in q16.
  virtual void twist(std::size_t n, double a, ConstField clover, ConstField psi, Field out) const = 0;
  /// The same with B before the bracket, within 16 eps. With -a, it undoes `twist`. Worst known: 4.7, and 8.3
  /// in q16.
  virtual void twist_inverse(std::size_t n, double a, ConstField clover, ConstField inverse, ConstField psi,
                             Field out) const = 0;
  /// B = (A^2 + a^2)^-1 in f64 or f32, within 16 eps times the condition number. `status` is plain [n][2],
  /// and is 1 for a block that is singular in working precision. Worst known: 8.1.
  virtual void invert(std::size_t n, double a, ConstField clover, Field inverse,
                      std::int32_t* status) const = 0;
  /// Between any formats and strides; the two must not overlap. Into q16 from another format it rounds to the
  /// nearest code, under each group's largest magnitude or else under `norm`, where larger values saturate.
  /// Worst known: 0.8 eps past half a step into q16, and 1.1 eps out of it.
  virtual void convert(std::size_t n, Content content, ConstField from, Field to,
                       std::optional<float> norm) const = 0;
};

/// On host pointers, with OpenMP threads for large inputs.
const Kernels& simd_kernels(Target target = best_target());

#ifdef ULPGATE_HAS_CUDA
/// On device pointers. Calls only enqueue work on `stream`.
std::unique_ptr<Kernels> cuda_kernels(Stream stream);
#endif

}  // namespace ulpgate::clover
