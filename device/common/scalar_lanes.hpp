#pragma once

#include <cmath>

#include <ulpgate/device/common/portable.hpp>

namespace ulpgate {

/// The operations that shared arithmetic is written in, for one GPU thread's number. See lanes-inl.hpp.
template <class Real>
struct ScalarLanes {
  using Number = Real;
  using Vector = Real;
  using Mask = bool;

  static ULPGATE_PORTABLE Real splat(Real value) { return value; }
  static ULPGATE_PORTABLE Real mul_add(Real a, Real b, Real c) { return std::fma(a, b, c); }
  static ULPGATE_PORTABLE Real mul_sub_from(Real a, Real b, Real c) { return std::fma(-a, b, c); }
  static ULPGATE_PORTABLE Real abs(Real a) { return std::abs(a); }
  static ULPGATE_PORTABLE Real max(Real a, Real b) { return std::fmax(a, b); }
  static ULPGATE_PORTABLE Real round(Real a) { return std::rint(a); }
  static ULPGATE_PORTABLE bool greater(Real a, Real b) { return a > b; }
  static ULPGATE_PORTABLE bool any(bool mask) { return mask; }
  static ULPGATE_PORTABLE bool all(bool mask) { return mask; }
  static ULPGATE_PORTABLE Real select(bool mask, Real yes, Real no) { return mask ? yes : no; }
};

}  // namespace ulpgate
