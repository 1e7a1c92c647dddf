// The operations that shared arithmetic is written in, for one GPU thread's number. See lanes-inl.hpp.
#pragma once

#include <cmath>
#include <type_traits>

#include <ulpgate/core/launch.cuh>

namespace ulpgate {

template <class Real>
struct ScalarLanes {
  using Number = Real;
  using Vector = Real;
  using Mask = bool;

  static __device__ Real splat(Real value) { return value; }
  static __device__ Real mul_add(Real a, Real b, Real c) { return std::fma(a, b, c); }
  static __device__ Real mul_sub_from(Real a, Real b, Real c) { return std::fma(-a, b, c); }
  static __device__ float larger_magnitude(float size, float x) {
    return __int_as_float(max(__float_as_int(size), __float_as_int(fabsf(x))));
  }
  static __device__ float clamp(float x, float limit) { return fminf(fmaxf(x, -limit), limit); }
  static __device__ bool greater(Real a, Real b) { return a > b; }
  static __device__ bool any(bool mask) { return mask; }
  static __device__ Real select(bool mask, Real yes, Real no) { return mask ? yes : no; }

  template <class Stored>
  static __device__ Real load(const Stored* value) {
    return static_cast<Real>(*value);
  }
  template <class Stored>
  static __device__ void store(Real x, Stored* value) {
    if constexpr (std::is_integral_v<Stored>) {
      *value = static_cast<Stored>(__float2int_rn(x));
    } else {
      *value = x;
    }
  }
};

}  // namespace ulpgate
