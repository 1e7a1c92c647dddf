// The derived bound of each operation. A kernel that computes the formula as written, from inputs that have
// moved by their own bounds, stays within `bound` of `value`.
#pragma once

#include <ulpgate/reference/formula/numbers/fast.hpp>

namespace ulpgate::formula {

template <class Number>
struct Cell {
  Number value;
  Rough bound;
  /// If not 0, the kernel's value has the same sign and at least this size. Without it, the ball around
  /// 1 + exp(x) would reach 0 for large x, and any quotient by it would pass.
  Rough least;
  bool either_zero = false;
  /// If the bound is infinite: the kernel's value may be so too, but is not NaN.
  bool stays_a_number = false;
  /// It is an input's signalling NaN, on which nothing has been computed.
  bool signals = false;
  /// See Value.
  bool is_tied = false;

  bool may_be_nan() const { return bound.is_infinite() && !stays_a_number; }
  Rough size() const { return abs(value.rough()); }
  bool is_wide() const { return size() < bound + bound; }
  /// The least size that the kernel's value can have.
  Rough smallest() const { return std::max(least, size() - bound); }
};

/// The terms of a sum that are not zero.
struct Terms {
  double count = 0;
  Rough total;
  /// They are all multiples of 2 to this power.
  double lowest_bit = infinity;

  template <class Number>
  void add(const Number& term) {
    if (term.is_zero() || !term.is_finite()) return;
    count += 1;
    total += abs(term.rough());
    if (lowest_bit > -infinity) lowest_bit = std::min(lowest_bit, term.lowest_bit());
  }
  void add(const Terms& more) {
    count += more.count;
    total += more.total;
    lowest_bit = std::min(lowest_bit, more.lowest_bit);
  }
  template <class Number>
  void multiply(const Number& factor) {
    if (count == 0 || factor.is_zero() || !factor.is_finite()) {
      *this = {};
      return;
    }
    total = total * abs(factor.rough());
    lowest_bit += factor.lowest_bit();
  }

  /// What the order of summation may cost, over a budget of 4. No order rounds if all partial sums fit.
  Rough allowance(Rough unit) const {
    const Rough one_rounding = unit * total;
    if (count == 0 || (lowest_bit > -infinity && one_rounding < Rough::two_to(lowest_bit))) return {};
    return Rough{count / 4} * one_rounding;
  }
};

/// While its argument's bound is below these, exp stays near its value, and moves almost in step with it.
inline constexpr double exp_keeps_its_size = 0.5;
inline constexpr double exp_is_nearly_linear = 0x1p-8;

/// With a unit of 0, these compute only values.
template <class Number>
struct Arithmetic {
  using Bounded = Cell<Number>;

  Rough unit;
  int bits = 0;
  /// A kernel whose outputs are all integers must keep integers exact, however large.
  bool exact_integers = false;
  bool tan_is_finite = false;

  bool derives() const { return !unit.is_zero(); }
  Number number(double x) const { return Number::of(x, bits); }

  /// Adds the result's own rounding, which a small integer does not have. An infinity must be matched, and
  /// so has no bound.
  void round(Bounded& cell, bool integer = false) const {
    if (!cell.value.is_finite()) {
      cell.bound = cell.least = {};
      return;
    }
    const Rough rounding = unit * cell.size();
    if (!integer || (!exact_integers && Rough{1} < rounding)) cell.bound += rounding;
  }

  /// A product or a quotient is not NaN if one side is neither zero nor infinite.
  static bool product_is_a_number(const Bounded& a, const Bounded& b) {
    const auto is_plain = [](const Bounded& x) { return !x.bound.is_infinite() && !x.smallest().is_zero(); };
    return (is_plain(a) && !b.may_be_nan()) || (is_plain(b) && !a.may_be_nan());
  }

  static Bounded negate(Bounded a) {
    a.value = -a.value;
    return a;
  }

  Bounded add(const Bounded& a, const Bounded& b, bool integer) const {
    Bounded result{a.value + b.value};
    result.either_zero = a.either_zero || b.either_zero;
    if (!derives()) return result;
    result.bound = a.bound + b.bound;
    if (result.bound.is_infinite())
      result.stays_a_number =
          a.bound.is_infinite() != b.bound.is_infinite() && !a.may_be_nan() && !b.may_be_nan();
    if (result.is_wide() && a.value.negative() == b.value.negative() && !a.smallest().is_zero() &&
        !b.smallest().is_zero()) {
      result.least = a.smallest() + b.smallest();
    }
    round(result, integer);
    return result;
  }

  Bounded multiply(const Bounded& a, const Bounded& b, bool integer) const {
    Bounded result{a.value * b.value};
    result.either_zero = a.either_zero || b.either_zero;
    if (!derives()) return result;
    result.bound = a.size() * b.bound + (b.size() + b.bound) * a.bound;
    if (result.is_wide()) {
      result.least = a.smallest() * b.smallest();
      result.stays_a_number = product_is_a_number(a, b);
    }
    round(result, integer);
    return result;
  }

  Bounded divide(const Bounded& a, const Bounded& b) const {
    Bounded result{a.value / b.value};
    result.either_zero = a.either_zero || b.either_zero;
    // Any finite number over an infinity is exactly 0.
    if (!derives() || b.value.is_infinite()) return result;
    result.bound = (a.bound + result.size() * b.bound) / b.smallest();
    if (result.is_wide()) {
      result.bound = std::min(result.bound, result.size() + (a.size() + a.bound) / b.smallest());
      result.least = a.smallest() / (b.size() + b.bound);
      result.stays_a_number = product_is_a_number(a, b);
    }
    round(result);
    return result;
  }

  /// The larger or the smaller of two numbers that are not NaN. The other one counts as far as its bound
  /// reaches past the gap between them.
  Bounded extreme(bool larger, const Bounded& a, const Bounded& b) const {
    const Order side = order(a.value, b.value);
    if (!a.value.known() || !b.value.known()) return {Number::unknown()};
    const bool first = side == Order::equal || (side == Order::greater) == larger;
    Bounded result = first ? a : b;
    const Bounded& other = first ? b : a;
    if (side == Order::unknown) result.value = hull(a.value, b.value);
    // C leaves the order of 0 and -0 open.
    if (side == Order::equal)
      result.either_zero |= other.either_zero || a.value.negative() != b.value.negative();
    if (result.bound < other.bound && result.value.is_finite()) {
      result.bound = std::max(result.bound, other.bound - abs(a.value.rough() - b.value.rough()));
    }
    if (larger == result.value.negative()) result.least = {};
    return result;
  }
};

}  // namespace ulpgate::formula
