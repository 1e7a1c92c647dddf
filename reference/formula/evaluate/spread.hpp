// Carries bounds through a function: how far its value can move while its arguments move within theirs.
// The ends of the ball give that wherever the function is monotonic or the ball is small. Poles, jumps and
// whole waves inside the ball are looked for separately.
#pragma once

#include <array>
#include <numbers>

#include <ulpgate/reference/formula/evaluate/cell.hpp>

namespace ulpgate::formula {

template <class Number>
class Spread {
 public:
  using Bounded = Cell<Number>;

  /// Sets the bound of `result`, whose value is finite, apart from its own rounding.
  Spread(const Arithmetic<Number>& arithmetic, Function function, Bounded& result)
      : arithmetic_(arithmetic), function_(function), result_(result), least_(result.size()) {}

  void through(const Bounded& x) {
    if (x.bound.is_zero()) return;
    if (function_ == Function::exp) return through_exp(x);
    if ((function_ == Function::sqrt || function_ == Function::log) && !x.is_wide()) {
      const double ratio = (x.bound / x.size()).to_double();
      result_.bound = function_ == Function::log ? Rough::of(-std::log1p(-ratio))
                                                 : least_ * Rough::of(ratio / (1 + std::sqrt(1 - ratio)));
      return;
    }
    if (spans_wave(x)) {
      // Only y0 and y1 are ever larger than 1, and their pole is at an end.
      result_.bound = result_.size() + Rough{1};
      least_ = {};
      if (function_ != Function::y0 && function_ != Function::y1) return;
    }
    const std::array<Number, 2> points = ends(x);
    if (spans_pole(x, points)) {
      constexpr Rough largest_tangent{0x1p62};
      const bool is_finite =
          function_ == Function::tan && arithmetic_.tan_is_finite && !x.bound.is_infinite();
      result_.bound = is_finite ? largest_tangent : Rough{infinity};
      return;
    }
    const FunctionFacts& facts = facts_of(function_);
    for (const Number& point : points) reach(apply(function_, within(facts, point)));
    if (x.smallest().is_zero()) reach(apply(function_, arithmetic_.number(0)));
    add_ripple(x, points);
    result_.least = least_;
  }

  void through(const Bounded& a, const Bounded& b) {
    if (a.bound.is_zero() && b.bound.is_zero()) return;
    if (function_ == Function::fmod || function_ == Function::remainder) return through_remainder(a, b);
    // A negative number has only integer powers, so the exponent stays where it is.
    const bool b_moves = !b.bound.is_zero() && !(function_ == Function::pow && a.value.negative());
    const std::array<Number, 2> others = b_moves ? ends(b) : std::array{b.value.centre(), b.value.centre()};
    const FunctionFacts& facts = facts_of(function_);
    const auto reach_at = [&](const Number& x) {
      reach(apply(function_, x, within(facts, others[0])));
      if (b_moves) reach(apply(function_, x, within(facts, others[1])));
    };
    // An order that is a whole number stays one, since negative arguments have no others.
    if (facts.arb_of_two != nullptr &&
        (a.bound.is_zero() || (b.value.negative() && facts.upper.at == infinity))) {
      reach_at(a.value);
    } else {
      for (const Number& x : ends(a)) reach_at(x);
    }
    if (facts.arb_of_two != nullptr && b_moves && b.smallest().is_zero())
      reach(apply(function_, a.value, arithmetic_.number(0)));
    add_ripple(b, others);
    if (!a.bound.is_zero() && a.smallest().is_zero()) reach_at(arithmetic_.number(0));
    if (function_ == Function::pow) result_.least = least_;
  }

  /// For the angle of x + i y. Returns whether a kernel may find itself across the branch cut.
  bool through_angle(const Bounded& y, const Bounded& x, bool moves_as_a_whole) {
    const Rough size = std::max(x.size(), y.size());
    const Rough sideways = moves_as_a_whole ? std::max(x.bound, y.bound) : y.bound;
    const bool may_cross =
        !sideways.is_zero() && y.size() <= sideways && (x.value.negative() || x.size() <= x.bound);
    if (may_cross || (size < x.bound + x.bound + y.bound + y.bound)) {
      result_.bound = {2 * std::numbers::pi};
      return may_cross;
    }
    if (size.is_zero() || size.is_infinite()) return false;
    const Rough across = x.size() / size;
    const Rough up = y.size() / size;
    result_.bound =
        (across * y.bound + up * x.bound) / (across * across + up * up) / (size - x.bound - y.bound);
    return false;
  }

 private:
  // The end that is nearer to zero, or past it, comes first.
  std::array<Number, 2> ends(const Bounded& x) const {
    const Number step = Number::of(x.value.negative() ? -x.bound : x.bound, arithmetic_.bits);
    const Number middle = x.value.centre();
    // Adding 0 could change the sign of a zero.
    if (x.bound.is_zero()) return {middle, middle};
    const bool keeps_away = x.is_wide() && !x.least.is_zero();
    const Number inner = keeps_away
                             ? Number::of(x.value.negative() ? -x.smallest() : x.smallest(), arithmetic_.bits)
                             : middle - step;
    return {inner.centre(), (middle + step).centre()};
  }

  Number within(const FunctionFacts& facts, const Number& x) const {
    Number lower = arithmetic_.number(facts.lower.at);
    Number upper = arithmetic_.number(facts.upper.at);
    if (lower.is_finite() && order(x, lower) == Order::less) return lower;
    return upper.is_finite() && order(x, upper) == Order::greater ? upper : x;
  }

  void reach(const Number& value) {
    // No kernel may give NaN for a value that exists.
    if (value.is_nan()) return;
    const Number moved = value - result_.value;
    if (!moved.known()) {
      // Another level can tell how far it moves. If Arb cannot, that is too far for any bound.
      if constexpr (std::is_same_v<Number, Fast>) result_.value = Number::unknown();
      result_.bound = {infinity};
      return;
    }
    result_.bound = std::max(result_.bound, abs(moved.rough()));
    least_ = value.negative() == result_.value.negative() ? std::min(least_, abs(value.rough())) : Rough{};
  }

  // The ends give the trend.
  void add_ripple(const Bounded& x, const std::array<Number, 2>& points) {
    constexpr double small_phase = 0.5;
    const auto ripple_at = facts_of(function_).ripple;
    if (ripple_at == nullptr) return;
    Ripple most = x.smallest().is_zero() ? ripple_at(0) : Ripple();
    for (const Number& point : points) {
      const Ripple own = ripple_at(point.rough().to_double());
      most = {std::max(most.rate, own.rate), std::max(most.height, own.height)};
    }
    if (Rough::of(most.rate) * x.bound <= Rough{small_phase}) return;
    result_.bound += Rough::of(2 * most.height);
    least_ = {};
  }

  void through_exp(const Bounded& x) {
    const double bound = x.bound.to_double();
    if (bound < exp_keeps_its_size) {
      result_.bound =
          least_ * (bound < exp_is_nearly_linear ? x.bound * Rough{1 + bound / 2} : Rough{std::expm1(bound)});
      return;
    }
    const auto exp_of = [](Rough t) { return Rough::two_to(t.to_double() * std::numbers::log2e); };
    const Rough inner = x.least.is_zero() ? x.size() - x.bound : x.smallest();
    const Rough outer = x.size() + x.bound;
    const bool negative = x.value.negative();
    result_.bound = std::max(exp_of(negative ? -inner : outer) - least_, least_ * Rough{0.5});
    result_.least = exp_of(negative ? -outer : inner);
  }

  void through_remainder(const Bounded& a, const Bounded& b) {
    result_.bound = a.bound + abs(a.value.rough() - result_.value.rough()) / b.size() * b.bound;
    const Rough size = result_.size();
    Rough to_jump = b.size() * Rough{0.5} - size;
    if (function_ == Function::fmod)
      to_jump = a.size() < b.size() ? b.size() - size : std::min(size, b.size() - size);
    if (to_jump <= result_.bound + b.bound) result_.bound = b.size() + b.bound;
  }

  bool spans_wave(const Bounded& x) const {
    constexpr double small_phase = 0.5;
    const double phase = x.bound.to_double();
    if (facts_of(function_).wave == Wave::airy) {
      return x.value.negative() && phase * std::sqrt(x.size().to_double()) > small_phase;
    }
    const bool waves = facts_of(function_).wave != Wave::none;
    return waves && phase > small_phase;
  }

  bool spans_pole(const Bounded& x, const std::array<Number, 2>& points) const {
    const auto differs = [&](Function function, auto property) {
      return property(apply(function, points[0])) != property(apply(function, points[1]));
    };
    if (const std::optional<double> pole = facts_of(function_).pole)
      return *pole == 0 ? x.smallest().is_zero()
                        : abs((x.value - arithmetic_.number(*pole)).rough()) <= x.bound;
    if (function_ == Function::tan) {
      return Rough{1} < x.bound || differs(Function::cos, [](const Number& c) { return c.negative(); });
    }
    if (facts_of(function_).poles != Poles::gamma || (!x.value.negative() && !x.smallest().is_zero()))
      return false;
    return Rough{0.5} < x.bound ||
           differs(Function::floor, [](const Number& n) { return n.rough().to_double(); });
  }

  const Arithmetic<Number>& arithmetic_;
  Function function_;
  Bounded& result_;
  Rough least_;
};

}  // namespace ulpgate::formula
