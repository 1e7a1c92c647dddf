#pragma once

#include <cmath>
#include <compare>
#include <concepts>

namespace ulpgate {

/// About 104 bits as the unevaluated sum of two doubles, with a double's range.
class DoubleDouble {
 public:
  static constexpr int digits = 104;

  constexpr DoubleDouble() = default;
  constexpr DoubleDouble(double value) : high_(value) {}  // NOLINT(google-explicit-constructor): a number
  /// A template, so that an `int` still converts without doubt.
  template <std::same_as<long double> Long>
  constexpr explicit DoubleDouble(Long value)
      : high_(static_cast<double>(value)), low_(static_cast<double>(value - high_)) {}

  /// Knuth's error-free sum.
  static DoubleDouble sum(double a, double b) {
    const double high = a + b;
    const double from_b = high - a;
    return {high, (a - (high - from_b)) + (b - from_b)};
  }

  explicit operator double() const { return high_; }
  double low() const { return low_; }

  friend DoubleDouble operator-(DoubleDouble a) { return {-a.high_, -a.low_}; }
  friend DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    const DoubleDouble leading = sum(a.high_, b.high_);
    return normalised(leading.high_, leading.low_ + (a.low_ + b.low_));
  }
  friend DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + -b; }
  friend DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const double high = a.high_ * b.high_;
    return normalised(high, std::fma(a.high_, b.high_, -high) + (a.high_ * b.low_ + a.low_ * b.high_));
  }
  friend DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
    const double quotient = a.high_ / b.high_;
    return normalised(quotient, (a - b * quotient).high_ / b.high_);
  }
  DoubleDouble& operator+=(DoubleDouble b) { return *this = *this + b; }
  DoubleDouble& operator-=(DoubleDouble b) { return *this = *this - b; }
  DoubleDouble& operator*=(DoubleDouble b) { return *this = *this * b; }
  DoubleDouble& operator/=(DoubleDouble b) { return *this = *this / b; }

  friend bool operator==(DoubleDouble a, DoubleDouble b) = default;
  friend std::partial_ordering operator<=>(DoubleDouble a, DoubleDouble b) {
    return a.high_ == b.high_ ? a.low_ <=> b.low_ : a.high_ <=> b.high_;
  }
  friend DoubleDouble abs(DoubleDouble a) { return a.high_ < 0 ? -a : a; }
  friend DoubleDouble sqrt(DoubleDouble a) {
    const double root = std::sqrt(a.high_);
    return root == 0 ? a : normalised(root, (a - DoubleDouble(root) * root).high_ / (2 * root));
  }

 private:
  constexpr DoubleDouble(double high, double low) : high_(high), low_(low) {}

  static DoubleDouble normalised(double large, double small) {
    const double high = large + small;
    return {high, small - (high - large)};
  }

  double high_ = 0;
  double low_ = 0;
};

}  // namespace ulpgate

template <>
struct std::numeric_limits<ulpgate::DoubleDouble> : std::numeric_limits<double> {
  static constexpr int digits = ulpgate::DoubleDouble::digits;
  static constexpr ulpgate::DoubleDouble epsilon() { return 0x1p-103; }
};
