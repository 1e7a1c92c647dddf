// Pairs of doubles that hold about 104 bits, and the error-free sum and product that make them.
#pragma once

#include <cmath>
#include <compare>
#include <concepts>

namespace ulpgate {

/// The unevaluated sum of two doubles, with a double's range. `high` is that sum, rounded.
struct DoubleDouble {
  static constexpr int digits = 104;

  double high = 0;
  double low = 0;

  constexpr DoubleDouble() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a number
  constexpr DoubleDouble(double rounded, double lost = 0) : high(rounded), low(lost) {}
  /// A template, so that an `int` still converts without doubt.
  template <std::same_as<long double> Long>
  constexpr explicit DoubleDouble(Long value)
      : high(static_cast<double>(value)), low(static_cast<double>(value - high)) {}
  explicit operator double() const { return high; }

  /// Knuth's error-free sum.
  static DoubleDouble sum(double a, double b) {
    const double rounded = a + b;
    const double from_b = rounded - a;
    return {rounded, (a - (rounded - from_b)) + (b - from_b)};
  }

  /// Dekker's error-free product, which needs no fused instruction. A factor near overflow makes `low` NaN.
  static DoubleDouble product(double a, double b) {
    const DoubleDouble x = halves(a);
    const DoubleDouble y = halves(b);
    const double rounded = a * b;
    return {rounded, ((x.high * y.high - rounded) + x.high * y.low + x.low * y.high) + x.low * y.low};
  }

  friend DoubleDouble operator-(DoubleDouble a) { return {-a.high, -a.low}; }
  friend DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble leading = sum(a.high, b.high);
    return normalised(leading.high, leading.low + (a.low + b.low));
  }
  friend DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }
  /// Fused, since it must hold up to the largest double.
  friend DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const double rounded = a.high * b.high;
    return normalised(rounded, std::fma(a.high, b.high, -rounded) + (a.high * b.low + a.low * b.high));
  }
  friend DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
    const double quotient = a.high / b.high;
    return normalised(quotient, (a - b * quotient).high / b.high);
  }
  DoubleDouble& operator+=(DoubleDouble b) { return *this = *this + b; }
  DoubleDouble& operator-=(DoubleDouble b) { return *this = *this - b; }
  DoubleDouble& operator*=(DoubleDouble b) { return *this = *this * b; }
  DoubleDouble& operator/=(DoubleDouble b) { return *this = *this / b; }

  // NOLINTNEXTLINE(modernize-use-nullptr): it sees a 0 here
  friend std::partial_ordering operator<=>(DoubleDouble a, DoubleDouble b) = default;
  friend DoubleDouble abs(DoubleDouble a) { return a.high < 0 ? -a : a; }
  friend DoubleDouble sqrt(DoubleDouble a) {
    const double root = std::sqrt(a.high);
    return root == 0 ? a : normalised(root, (a - DoubleDouble(root) * root).high / (2 * root));
  }

 private:
  static DoubleDouble halves(double x) {
    const double spread = x * (0x1p27 + 1);
    const double upper = spread - (spread - x);
    return {upper, x - upper};
  }

  static DoubleDouble normalised(double large, double small) {
    const double rounded = large + small;
    return {rounded, small - (rounded - large)};
  }
};

}  // namespace ulpgate

template <>
struct std::numeric_limits<ulpgate::DoubleDouble> : std::numeric_limits<double> {
  static constexpr int digits = ulpgate::DoubleDouble::digits;
  static constexpr ulpgate::DoubleDouble epsilon() { return 0x1p-103; }
};
