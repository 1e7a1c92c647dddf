// The screen's arithmetic on one case, for the processor and the GPU alike.
//
// Each step has two intervals of doubles. The `exact` one surely holds the formula's value: an infinite end
// stands for a finite value of unknown size, and NaN for a value that surely is NaN. The `reach` lies within
// what a kernel may get by the derived bound. So the error that comes out is never less than the judge's, and
// a case is passed only if the judge would pass it. Whatever does not fit these rules is a doubt, and goes to
// the judge.
#pragma once

#include <cmath>
#include <cstring>

#include <ulpgate/engine/declare/screen_program.hpp>

#ifdef __CUDACC__
#define ULPGATE_LANE __host__ __device__ __forceinline__
#else
#define ULPGATE_LANE [[gnu::always_inline]] inline
#endif

// Conditions are joined with & and |, since the branches of && and || would keep a loop from being
// vectorised.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#endif

namespace ulpgate::screen {

inline constexpr double infinite = HUGE_VAL;
/// Well inside the range of double, so that nothing here meets its overflow or its subnormal numbers.
inline constexpr double huge = 1e290;
inline constexpr double tiny = 1e-290;
/// 16 to 32 ulps, where the libraries promise 6 at most.
inline constexpr double function_error = 0x1p-48;
/// Past this, some functions of the libraries promise nothing.
inline constexpr double largest_trusted_argument = 1e150;
/// Over so short a way, a smooth function strays from its ends' values by less than the way's square.
inline constexpr double shortest_wave = 0x1p-22;

struct Interval {
  double low;
  double high;
};

// These compile to selects. With NaN on either side they give the second.
ULPGATE_LANE double lesser(double a, double b) { return a < b ? a : b; }
ULPGATE_LANE double greater(double a, double b) { return a > b ? a : b; }
ULPGATE_LANE bool is_nan(double value) {
  return value != value;  // NOLINT(misc-redundant-expression): this form vectorises
}
ULPGATE_LANE bool is_point(Interval x) { return !(x.low < x.high); }
ULPGATE_LANE bool touches_zero(Interval x) { return (x.low <= 0) & (x.high >= 0); }
ULPGATE_LANE bool is_unbounded(Interval x) { return (x.low == -infinite) | (x.high == infinite); }
ULPGATE_LANE Interval hull(Interval a, Interval b) { return {lesser(a.low, b.low), greater(a.high, b.high)}; }

ULPGATE_LANE Interval magnitude(Interval x) {
  const double first = std::fabs(x.low);
  const double second = std::fabs(x.high);
  return {touches_zero(x) ? 0 : lesser(first, second), greater(first, second)};
}

/// Around a value that may be off by this part of itself, and may have overflowed or underflowed. Its sign is
/// kept.
ULPGATE_LANE Interval around(double value, double error) {
  const double size = std::fabs(value);
  const double inner = size < tiny ? 0 : lesser(huge, size) * (1 - error);
  const double outer = greater(tiny, size) * (1 + error);
  const double sign = std::copysign(1.0, value);
  return {sign * (sign < 0 ? outer : inner), sign * (sign < 0 ? inner : outer)};
}

/// An exact result stays a point, so that a budget of 0, or of half an ulp at a tie, can be met.
ULPGATE_LANE Interval rounded(double value, bool is_exact) {
  const Interval wide = around(value, 0x1p-52);
  return {is_exact ? value : wide.low, is_exact ? value : wide.high};
}

ULPGATE_LANE Interval sum_of(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return rounded(sum, (a - (sum - from_b)) + (b - from_b) == 0);
}

ULPGATE_LANE Interval product_of(double a, double b) {
  const bool has_zero = (a == 0) | (b == 0);
  // An infinite end is a finite number, so zero times it is zero.
  const double product = (has_zero & is_nan(a * b) & !is_nan(a + b)) ? 0 : a * b;
  return rounded(product, has_zero | ((std::fabs(product) > tiny) & (std::fma(a, b, -product) == 0)));
}

ULPGATE_LANE Interval quotient_of(double a, double b) {
  // The other corners then give the ends.
  const double quotient =
      ((std::fabs(a) == infinite) & (std::fabs(b) == infinite)) ? std::copysign(1.0, a * b) : a / b;
  return rounded(quotient, (a == 0) | ((std::fabs(a) > tiny) & (std::fma(quotient, b, -a) == 0)));
}

/// 1 or 0 where that is sure, and both otherwise.
ULPGATE_LANE Interval truth(bool surely, bool possibly) { return {surely ? 1.0 : 0.0, possibly ? 1.0 : 0.0}; }

template <Op Operation>
ULPGATE_LANE Interval arithmetic(Interval a, Interval b, bool& doubt) {
  if constexpr (Operation == Op::negate) return {-a.high, -a.low};
  if constexpr (Operation == Op::abs) return magnitude(a);
  if constexpr (Operation == Op::same) return a;
  if constexpr (Operation == Op::add) return {sum_of(a.low, b.low).low, sum_of(a.high, b.high).high};
  if constexpr (Operation == Op::subtract) return {sum_of(a.low, -b.high).low, sum_of(a.high, -b.low).high};
  if constexpr (Operation == Op::multiply) {
    // The infinite end may also be a pole's.
    doubt |=
        ((a.low == 0) & (a.high == 0) & is_unbounded(b)) | ((b.low == 0) & (b.high == 0) & is_unbounded(a));
    return hull(hull(product_of(a.low, b.low), product_of(a.low, b.high)),
                hull(product_of(a.high, b.low), product_of(a.high, b.high)));
  }
  if constexpr (Operation == Op::divide) {
    doubt |= touches_zero(b);
    return hull(hull(quotient_of(a.low, b.low), quotient_of(a.low, b.high)),
                hull(quotient_of(a.high, b.low), quotient_of(a.high, b.high)));
  }
  if constexpr (Operation >= Op::max && Operation <= Op::fmin) {
    constexpr bool is_max = Operation == Op::max || Operation == Op::fmax;
    const Interval chosen = is_max ? Interval{greater(a.low, b.low), greater(a.high, b.high)}
                                   : Interval{lesser(a.low, b.low), lesser(a.high, b.high)};
    const bool takes_a = is_nan(Operation >= Op::fmax ? b.low : a.low);
    return {takes_a ? a.low : chosen.low, takes_a ? a.high : chosen.high};
  }
  if constexpr (Operation == Op::less) return truth(a.high < b.low, a.low < b.high);
  if constexpr (Operation == Op::less_equal) return truth(a.high <= b.low, a.low <= b.high);
  if constexpr (Operation == Op::equal)
    return truth((a.high == b.low) & (a.low == b.high), (a.low <= b.high) & (b.low <= a.high));
}

ULPGATE_LANE Interval choice(Interval condition, Interval a, Interval b) {
  const bool is_false = (condition.low == 0) & (condition.high == 0);
  return {is_false ? b.low : a.low, is_false ? b.high : a.high};
}

ULPGATE_LANE bool is_undecided(Interval condition) {
  return is_nan(condition.low) | (touches_zero(condition) & !is_point(condition));
}
ULPGATE_LANE constexpr bool takes_two(Op op) { return op >= Op::pow; }
ULPGATE_LANE constexpr bool takes_magnitudes(Op op) {
  return op == Op::logb || op == Op::cosh || op == Op::hypot;
}
ULPGATE_LANE constexpr bool is_exact_function(Op op) {
  return (op >= Op::floor && op <= Op::logb) || op >= Op::fmod;
}
ULPGATE_LANE constexpr bool is_wavy(Op op) { return op >= Op::sin && op <= Op::y1; }

/// Whether a function's values over the box lie between those at its corners, which span `ends`.
ULPGATE_LANE bool is_spanned_by_corners(Op op, Interval a, Interval b, Interval ends) {
  const bool is_one_point = is_point(a) & is_point(b);
  const bool is_trusted = (op < Op::log1p) | (op == Op::cosh) | (op == Op::sinh) |
                          !(magnitude(a).high > largest_trusted_argument);
  const bool is_short = (a.high - a.low <= shortest_wave * lesser(1, magnitude(a).high)) &
                        !(touches_zero(ends) & (magnitude(ends).high > 1));
  const bool is_monotone = is_wavy(op)          ? is_short
                           : op == Op::pow      ? (a.low > 0) | ((a.high < 0) & is_point(b))
                           : op == Op::atan2    ? !touches_zero(a)
                           : op == Op::copysign ? !touches_zero(a) & !touches_zero(b)
                           : op == Op::hypot    ? true
                           : takes_two(op)      ? false
                                                : !(is_nan(ends.low) & touches_zero(a));
  return is_trusted & (is_one_point | is_monotone);
}

/// From the least and the greatest value that the library gave at the corners.
ULPGATE_LANE Interval function_interval(Op op, Interval a, Interval ends) {
  const Interval wide{around(ends.low, function_error).low, around(ends.high, function_error).high};
  // Near their zeros, these are accurate only beside the values around.
  const bool has_absolute_error =
      ((op >= Op::j0) & (op <= Op::y1) & (std::fabs(a.low) > 0.5)) | ((op == Op::lgamma) & (a.low < 0));
  const double way = is_wavy(op) ? a.high - a.low : 0;
  const double slack =
      way * way * greater(1, lesser(huge, std::fabs(ends.low))) +
      (has_absolute_error ? function_error / std::sqrt(op == Op::lgamma ? 1 : std::fabs(a.low)) : 0);
  const bool is_kept =
      is_exact_function(op) & (std::fabs(ends.low) < infinite) & (std::fabs(ends.high) < infinite);
  return {is_kept     ? ends.low
          : slack > 0 ? wide.low - slack
                      : wide.low,
          is_kept     ? ends.high
          : slack > 0 ? wide.high + slack
                      : wide.high};
}

/// The reach of a step, from the values that its operands' reach gave. NaN among those adds nothing.
ULPGATE_LANE Interval widened(const Step& step, Interval moved, Interval exact) {
  const Interval both = hull(moved, exact);
  // No rounding takes a value through zero.
  const double size = magnitude(exact).low;
  return {both.low - (step.rounding * lesser(size, std::fabs(both.low)) + step.slack),
          both.high + (step.rounding * lesser(size, std::fabs(both.high)) + step.slack)};
}

ULPGATE_LANE bool crosses(Interval x, double point) { return (x.low < point) & (x.high > point); }
ULPGATE_LANE constexpr bool falls_to_a_pole(Op op) {
  return (op >= Op::log && op <= Op::log10) || op == Op::log1p || op == Op::y0 || op == Op::y1;
}
ULPGATE_LANE constexpr bool has_poles(Op op) {
  return falls_to_a_pole(op) || op == Op::divide || op == Op::pow || op == Op::atanh ||
         (op >= Op::tan && op <= Op::lgamma);
}

/// What the corners gave, and on to infinity if a pole lies within the reach of the operands, `a` and `b`.
ULPGATE_LANE Interval through_poles(Op op, Interval a, Interval b, Interval moved, Interval exact) {
  // The formula's bound takes any wider reach to hold a pole of tan. In a narrower one, the values around a
  // pole lie outside those at the ends.
  constexpr double widest_without_pole = 2.01;
  const bool has_pole = op == Op::divide ? crosses(b, 0) & (magnitude(a).high > 0)
                        : op == Op::pow  ? crosses(a, 0) & (b.high < 0)
                        : op == Op::tan  ? (a.high - a.low > widest_without_pole) | (exact.low > moved.high) |
                                              (exact.high < moved.low)
                        : op == Op::atanh     ? crosses(a, -1) | crosses(a, 1)
                        : falls_to_a_pole(op) ? crosses(a, op == Op::log1p ? -1 : 0)
                                              : (a.low < 0) & (std::floor(a.low) + 1 < a.high);
  const bool falls = falls_to_a_pole(op) | (exact.high < 0);
  return {(has_pole & falls) ? -infinite : moved.low, (has_pole & !falls) ? infinite : moved.high};
}

ULPGATE_LANE std::uint32_t bits_at(const Input& input, std::uint64_t place) {
  std::size_t run = 0;
  while (place >= input.runs[run].count) place -= input.runs[run++].count;
  return static_cast<std::uint32_t>(input.runs[run].descends ? input.runs[run].first - place
                                                             : input.runs[run].first + place);
}

/// The bits of each input at an index.
ULPGATE_LANE void inputs_at(const Program& program, std::uint64_t index, std::uint32_t* bits) {
  for (std::size_t i = program.input_count; i-- > 1; index /= program.inputs[i].count)
    bits[i] = bits_at(program.inputs[i], index % program.inputs[i].count);
  bits[0] = bits_at(program.inputs[0], index);
}

ULPGATE_LANE double decoded(const Encoding& encoding, std::uint32_t bits) {
  const std::uint32_t sign_bit = 1U << (8 * encoding.bytes - 1);
  if (encoding.fraction_bits == 0)
    return encoding.is_signed && (bits & sign_bit) != 0 ? bits - 2.0 * sign_bit : bits;
  if (float single = 0; encoding.bytes == sizeof single) {
    memcpy(&single, &bits, sizeof single);
    return single;
  }
  const std::uint32_t exponent = (bits & (sign_bit - 1)) >> encoding.fraction_bits;
  const std::uint32_t fraction = bits & ((1U << encoding.fraction_bits) - 1);
  const std::uint64_t scale_bits = static_cast<std::uint64_t>(exponent == 0 ? 1023 : 1022 + exponent) << 52U;
  double scale = 0;
  memcpy(&scale, &scale_bits, sizeof scale);
  const double size =
      ((exponent == 0 ? 0 : 1) + fraction * encoding.epsilon) * encoding.smallest_normal * scale;
  const double value = size <= encoding.largest                 ? size
                       : encoding.has_infinity && fraction == 0 ? infinite
                                                                : NAN;
  return (bits & sign_bit) != 0 ? -value : value;
}

ULPGATE_LANE bool is_signalling_nan(const Encoding& encoding, std::uint32_t bits) {
  return encoding.has_infinity && (bits >> (encoding.fraction_bits - 1) & 1U) == 0 &&
         is_nan(decoded(encoding, bits));
}

/// Zeros and infinities have rules of their own, and are few.
ULPGATE_LANE bool is_special(Interval input) { return touches_zero(input) | is_unbounded(input); }

/// A subnormal input as a flushing kernel takes it. The interval does not quite reach zero, which would be a
/// doubt.
ULPGATE_LANE Interval flushed(const Encoding& encoding, double value) {
  const double kept =
      ((std::fabs(value) < encoding.smallest_normal) & (value != 0)) ? std::copysign(tiny, value) : value;
  return {kept, kept};
}

/// These stand for the error of a case that is not judged.
inline constexpr double undefined_result = -1;
inline constexpr double outside_the_domain = -2;
inline constexpr double unbounded_result = -3;

/// From the errors against a case's own answer and against another that is right too, as for flushed inputs.
ULPGATE_LANE double either_error(const Program& program, double own, double other) {
  return ((own <= program.budget) | !(other <= program.budget)) ? own : greater(other, undefined_result);
}

/// From the greatest and the least error of a case's outputs. It is judged if one fails, or if all are
/// judged.
ULPGATE_LANE double error_of_case(double budget, double greatest, double least) {
  return ((least < 0) & (greatest <= budget)) ? least : greatest;
}

/// What the screen makes of one result.
struct Estimate {
  /// At least the judge's error. NaN for a doubt, and negative for a result that is not judged.
  double error;
  /// How far the result is from the nearest value that the exact one may be, in ulps.
  double least_ulps;
};

ULPGATE_LANE double binade_of(double size) {
  std::uint64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  bits &= 0x7ff0'0000'0000'0000U;
  memcpy(&size, &bits, sizeof bits);
  return size;
}

/// What one output is judged by. They are all numbers, since a flag would keep a loop from becoming vector
/// code.
struct Rules {
  double budget;
  double floor;
  /// An ulp is the greater of `least_ulp` and `epsilon` times the binade.
  double epsilon;
  double least_ulp;
  /// The ulps that are free, and those that the unit of error has beside the derived bound.
  double free_ulps;
  double unit_ulps;
  double largest;
  /// From here on a value rounds to infinity.
  double overflow;
  /// e4m3 overflows to NaN, so for it this is infinity, and otherwise NaN.
  double nan_stands_for;
  /// The largest number of an 8-bit format, at which its conversions may stop, and otherwise infinity.
  double saturates_at;
  Interval finite;
  /// A result is judged only between these.
  Interval judged;
  /// Below these a result may be flushed, and a zero must have its sign.
  double flushed_below;
  double signed_below;
  /// The errors of NaN and of any other result, where the exact value is NaN.
  double nan_for_nan;
  double number_for_nan;
};

ULPGATE_LANE Rules rules_of(const Program& program, std::size_t output) {
  const Encoding& type = program.outputs[output].encoding;
  if (type.fraction_bits == 0)
    return {program.budget,
            0,
            0,
            1,
            0.5,
            0,
            infinite,
            infinite,
            NAN,
            infinite,
            {type.lowest, type.largest},
            {type.lowest, type.largest},
            0,
            0,
            -1,
            -1};
  const double least = type.smallest_normal * type.epsilon;
  return {.budget = program.budget,
          .floor = program.floor,
          .epsilon = type.epsilon,
          .least_ulp = least,
          .free_ulps = program.in_ulps ? 0 : 0.5,
          .unit_ulps = program.in_ulps ? 1.0 : 0,
          .largest = type.largest,
          .overflow = type.largest + binade_of(type.largest) * type.epsilon / 2,
          .nan_stands_for = type.has_infinity ? NAN : infinite,
          .saturates_at = type.bytes == 1 ? type.largest : infinite,
          .finite = {type.lowest, type.largest},
          .judged = {-infinite, infinite},
          .flushed_below = program.flushes_subnormals ? type.smallest_normal : 0,
          .signed_below = program.signs_zeros ? least : 0,
          .nan_for_nan = program.wants_nan ? 0.0 : -1,
          .number_for_nan = program.wants_nan ? infinite : -1};
}

ULPGATE_LANE double within_domain(Interval condition, double error) {
  return is_undecided(condition)                    ? NAN
         : ((condition.high == 0) & !is_nan(error)) ? outside_the_domain
                                                    : error;
}

/// The rules of `signed_error` and of the formula's reference, on an interval.
ULPGATE_LANE Estimate estimate(const Rules& rules, double got, Interval exact, Interval reach) {
  const Interval size = magnitude(exact);
  const double ulp = greater(binade_of(size.low) * rules.epsilon, rules.least_ulp);
  const bool saturates =
      (got == std::copysign(rules.saturates_at, exact.low)) & (size.low > rules.saturates_at);
  const double value = is_nan(got) ? std::copysign(rules.nan_stands_for, exact.low) : got;

  const bool is_infinite = std::fabs(value) == infinite;
  const double short_of = rules.overflow - (value > 0 ? exact.low : -exact.high);
  const double farthest = is_infinite ? (short_of > rules.largest / 2 ? infinite : short_of)
                                      : greater(value - exact.low, exact.high - value);
  const double nearest = is_infinite ? rules.overflow - (value > 0 ? exact.high : -exact.low)
                                     : greater(value - exact.high, exact.low - value);

  const double allowance = rules.floor + rules.free_ulps * ulp;
  const double unit = rules.unit_ulps * ulp +
                      lesser(greater(greater(reach.high - exact.high, exact.low - reach.low), 0), huge);
  const bool is_flushed = (value == 0) & (size.high < rules.flushed_below) & (size.low > 0);
  double error = ((farthest <= allowance) | is_flushed | saturates) ? 0 : (farthest - allowance) / unit;
  error = ((error > rules.budget) & (nearest - allowance <= rules.budget * unit)) ? NAN : error;
  const double low_sign = std::copysign(1.0, exact.low);
  const double high_sign = std::copysign(1.0, exact.high);
  const bool may_lose_sign =
      (value == 0) & (size.low < rules.signed_below) & (std::copysign(2.0, value) != low_sign + high_sign);
  error = may_lose_sign ? (low_sign == high_sign ? infinite : NAN) : error;
  error = is_nan(value) ? infinite : error;
  const bool admits_all = allowance + rules.budget * unit >=
                          greater(rules.finite.high - exact.low, exact.high - rules.finite.low);
  error = (admits_all & (error <= rules.budget)) ? unbounded_result : error;
  error = ((exact.high < rules.judged.low) | (exact.low > rules.judged.high)) ? undefined_result : error;

  const double least_ulps = is_nan(value) ? 1 : saturates ? 0 : greater(nearest, 0) / ulp;
  return {is_nan(exact.low) ? (is_nan(got) ? rules.nan_for_nan : rules.number_for_nan) : error,
          is_nan(exact.low) ? (is_nan(got) ? 0 : 1) : least_ulps};
}

}  // namespace ulpgate::screen
