// A number with a double's precision and no limit on its exponent, and the scaling that Fast shares with it.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include <ulpgate/reference/formula/numbers/functions.hpp>

namespace ulpgate::formula {

/// Numbers with no limit on the exponent keep their leading double between these, where no product of two
/// can overflow or underflow. Their exponents move in steps, so that most are equal, and usually 0.
inline constexpr double least_leading = 0x1p-300;
inline constexpr double most_leading = 0x1p300;
inline constexpr double exponent_step = 256;

/// x 2^exponent, for any exponent.
inline double scaled(double x, double exponent) {
  constexpr int bias = 1023;
  constexpr int fraction_bits = 52;
  constexpr double saturating = 4096;
  if (exponent == 0 || x == 0) return x;
  if (std::abs(exponent) < bias) {
    return x * std::bit_cast<double>((static_cast<std::int64_t>(exponent) + bias) << fraction_bits);
  }
  // The C library is slow to underflow.
  if (exponent < -saturating / 2 && std::abs(x) < most_leading) return x * 0;
  return std::ldexp(x, static_cast<int>(std::clamp(exponent, -saturating, saturating)));
}

/// The largest power of two that is not above |x|, or 0 for a subnormal x.
inline double binade_of(double x) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & 0x7ff0'0000'0000'0000U);
}

/// The multiple of the step that is nearest to the exponent of a finite x that is not zero.
inline double step_of(double x) { return std::round(std::ilogb(x) / exponent_step) * exponent_step; }

/// leading 2^exponent, to a double's precision. Bounds are kept in it. It is never NaN, and 0 times infinity
/// is 0, since a bound of 0 means that nothing moves.
struct Rough {
  double leading = 0;
  double exponent = 0;

  static Rough of(double x, double exponent = 0) {
    const double size = std::abs(x);
    if (size >= least_leading && size <= most_leading) [[likely]] {
      return {x, exponent};
    }
    return x == 0 ? Rough{x} : rescaled(x, exponent);
  }
  static Rough rescaled(double x, double exponent);
  /// 2^power.
  static Rough two_to(double power);

  bool is_zero() const { return leading == 0; }
  bool is_infinite() const { return std::isinf(leading); }
  double to_double() const { return scaled(leading, exponent); }
};

inline Rough operator-(Rough a) { return {-a.leading, a.exponent}; }
inline Rough abs(Rough a) { return {std::abs(a.leading), a.exponent}; }

Rough add_unlike(Rough a, Rough b);

inline Rough operator+(Rough a, Rough b) {
  return a.exponent == b.exponent ? Rough::of(a.leading + b.leading, a.exponent) : add_unlike(a, b);
}
inline Rough operator-(Rough a, Rough b) { return a + -b; }
inline Rough& operator+=(Rough& a, Rough b) { return a = a + b; }

inline Rough operator*(Rough a, Rough b) {
  return a.is_zero() || b.is_zero() ? Rough{} : Rough::of(a.leading * b.leading, a.exponent + b.exponent);
}
inline Rough operator/(Rough a, Rough b) {
  return a.is_zero() ? Rough{} : Rough::of(a.leading / b.leading, a.exponent - b.exponent);
}
inline bool operator<(Rough a, Rough b) {
  return a.exponent == b.exponent ? a.leading < b.leading : (a - b).leading < 0;
}
inline bool operator<=(Rough a, Rough b) { return !(b < a); }

}  // namespace ulpgate::formula
