// The fast level's number. The exact value is always within `radius` of high + low, all three times
// 2^exponent. The radius is 0 wherever no operation has rounded, so that exact zeros and ties are known.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string>

#include <ulpgate/core/double_double.hpp>
#include <ulpgate/reference/formula/numbers/rough.hpp>

namespace ulpgate::formula {

/// The exponent of the lowest bit that is set in a normal double.
inline int lowest_bit_of(double x) {
  constexpr int fraction_bits = 52;
  constexpr int bias = 1023;
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(x));
  return static_cast<int>(bits >> fraction_bits) - bias - fraction_bits +
         std::countr_zero(bits | std::uint64_t{1} << fraction_bits);
}

/// Ball has the same members. Neither class takes IEEE's special values for balls: those are exact.
struct Fast {
  /// A radius is computed with rounding, and this covers that.
  static constexpr double outward = 1 + 0x1p-48;
  /// Of a double-double product, quotient or root, relative to it.
  static constexpr double rounding = 0x1p-100;
  /// Exponents are doubles, which must add exactly.
  static constexpr double most_exponent = 0x1p50;

  double high = 0;
  double low = 0;
  double radius = 0;
  double exponent = 0;

  static Fast unknown() { return {0, 0, infinity}; }
  static Fast of(double x, int /*bits*/ = 0) { return Fast{x}.normalized(); }
  static Fast of(Rough x, int /*bits*/ = 0) { return Fast{x.leading, 0, 0, x.exponent}.normalized(); }
  static Fast parse(const std::string& literal, int bits);

  bool known() const { return radius < infinity; }
  bool is_nan() const { return std::isnan(high); }
  bool is_infinite() const { return std::isinf(high); }
  bool is_finite() const { return std::isfinite(high) && known(); }
  bool is_zero() const { return high == 0 && radius == 0; }
  bool is_exact() const { return radius == 0; }
  bool is_double() const { return low == 0 && radius == 0 && exponent == 0; }
  /// It may be zero, and may not be.
  bool straddles() const { return radius > 0 && radius * outward >= std::abs(high); }
  bool negative() const { return std::signbit(high); }
  Rough rough() const { return {high, exponent}; }
  /// An exact number near the middle, which a long double holds if its range allows.
  Fast centre() const;
  /// The exponent of the largest power of two that divides it; -infinity if it is inexact or long.
  double lowest_bit() const { return low == 0 && radius == 0 ? lowest_bit_of(high) + exponent : -infinity; }
  /// Itself. Its exponent may be inexact if it comes from a Ball.
  Fast narrow() const { return *this; }

  Fast normalized() const {
    const double size = std::abs(high) + radius;
    if (size >= least_leading && size <= most_leading && std::abs(exponent) < most_exponent) [[likely]] {
      return *this;
    }
    return size == 0 ? Fast{high} : rescaled();
  }
  Fast rescaled() const;
  /// The same value with another exponent. What would underflow goes into the radius.
  Fast with_exponent(double wanted) const;
};

Fast add_unlike(const Fast& a, const Fast& b);
Fast multiply_special(const Fast& a, const Fast& b);

inline Fast operator-(const Fast& a) { return {-a.high, -a.low, a.radius, a.exponent}; }

/// For finite numbers with one exponent. What is dropped is known exactly, and goes into the radius.
inline Fast add_alike(const Fast& a, const Fast& b) {
  const DoubleDouble highs = DoubleDouble::sum(a.high, b.high);
  const DoubleDouble lows = DoubleDouble::sum(a.low, b.low);
  const DoubleDouble middle = DoubleDouble::sum(highs.low, lows.high);
  const DoubleDouble sum = DoubleDouble::sum(highs.high, middle.high);
  const double radius = (a.radius + b.radius + std::abs(lows.low) + std::abs(middle.low)) * Fast::outward;
  // Only -0 + -0 is -0, and the later steps would lose that sign.
  return Fast{sum.high == 0 && highs.high == 0 ? highs.high : sum.high, sum.low, radius, a.exponent}
      .normalized();
}

inline Fast operator+(const Fast& a, const Fast& b) {
  return a.exponent == b.exponent && std::isfinite(a.high + b.high) ? add_alike(a, b) : add_unlike(a, b);
}
inline Fast operator-(const Fast& a, const Fast& b) { return a + -b; }

inline Fast operator*(const Fast& a, const Fast& b) {
  DoubleDouble product = DoubleDouble::product(a.high, b.high);
  if (!std::isnormal(product.high) || !a.known() || !b.known()) [[unlikely]] {
    return multiply_special(a, b);
  }
  double radius = 0;
  if (a.low != 0 || b.low != 0 || a.radius + b.radius != 0) {
    radius = (std::abs(a.high) * b.radius + std::abs(b.high) * a.radius + a.radius * b.radius +
              std::abs(product.high) * Fast::rounding) *
             Fast::outward;
    product = DoubleDouble::sum(product.high, product.low + (a.high * b.low + a.low * b.high));
  }
  return Fast{product.high, product.low, radius, a.exponent + b.exponent}.normalized();
}

Fast operator/(const Fast& a, const Fast& b);
/// A ball that holds both, which are finite.
Fast hull(const Fast& a, const Fast& b);
Fast apply(Function function, const Fast& x);
Fast apply(Function function, const Fast& a, const Fast& b);

__extension__ using Whole = __int128;
/// If it is known to be an integer, and is below 2^100 in size. Two doubles hold any such.
std::optional<Whole> whole_of(const Fast& x);
Fast fast_of(Whole x);

/// How two numbers compare. `unordered` is for NaN, and `unknown` for balls that overlap.
enum class Order { less, equal, greater, unordered, unknown };

constexpr Order order(double a, double b) {
  if (a == b) return Order::equal;
  if (a < b) return Order::less;
  return a > b ? Order::greater : Order::unordered;
}

template <class Number>
Order order(const Number& a, const Number& b) {
  if (a.is_nan() || b.is_nan()) return Order::unordered;
  // Their difference would be NaN.
  if (a.is_infinite() && b.is_infinite() && a.negative() == b.negative()) return Order::equal;
  const Number difference = a - b;
  if (!difference.known() || difference.straddles()) return Order::unknown;
  if (difference.is_zero()) return Order::equal;
  return difference.negative() ? Order::less : Order::greater;
}

}  // namespace ulpgate::formula
