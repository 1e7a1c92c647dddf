// What a reference says of one value, and how an error against that is counted.
#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <string>

#include <ulpgate/core/format.hpp>

namespace ulpgate {

/// What the reference says of one output value.
struct Wanted {
  /// The exact value is `high + low`. An infinity, NaN and the sign of a zero are in `high`. A finite value
  /// just past the largest double keeps that in `high`, and the rest in `low`.
  double high = 0;
  double low = 0;
  /// The error is counted in units of epsilon times this.
  double scale = 0;
  /// An absolute error that costs nothing.
  double allowance = 0;
  /// How far the reference may be from the exact value, if it knows.
  double radius = 0;
  /// The scale is the unit itself, and no multiple of epsilon, since that could overflow.
  bool has_absolute_scale = false;
  /// A zero may have either sign, even under the strict measure.
  bool has_either_sign = false;
  /// Near underflow: what `high + low` leave out, in units of the smallest double.
  float rest = 0;
};

/// The values that an output can take. However wide a tolerance is, the way beyond an end counts in its unit.
struct ValueRange {
  double lowest = -HUGE_VAL;
  double highest = HUGE_VAL;
  double unit_below = 1;
  double unit_above = 1;
};

/// The scale of a value that may be anything, such as a count that only serves to decode others.
inline constexpr double unjudged = -1;

/// Chooses the scale of each value in one result.
struct Measure {
  std::string meaning;
  std::function<void(Format, std::span<Wanted>)> set_scales;
  /// Values come as (re, im), and an error is the modulus of the difference.
  bool complex = false;
  /// It counts in each value's last place. A whole number in an integer output has none, and must be exact.
  bool in_last_place = false;
  /// No error is too small to count, zeros have signs, and a reference's NaN is wanted.
  bool strict = false;
  /// The reference gives each value a tolerance of its own, in its output's own format and above a floor.
  bool is_derived = false;
  /// The values along a last axis share that tolerance.
  bool is_in_norm = false;
  /// It is the one that every operation starts with.
  bool is_default = false;
};

Measure ulps();
/// Also judges subnormal results, the sign of zero, and NaN where IEEE 754 gives it.
Measure strict_ulps();
Measure relative();
Measure norm_wise();
Measure exact();
/// The reference writes the scales itself; `scale` says in words what they are.
Measure relative_to(const std::string& scale);

Measure of_complex_numbers(Measure measure);

/// The absolute error that every measure but the strict one allows.
double free_error(Format format);

/// The error that counts as 1.
inline double error_unit(Format format, const Wanted& wanted) {
  return wanted.has_absolute_scale ? wanted.scale : wanted.scale * epsilon(format);
}

/// `got - wanted` beyond the allowance, in epsilons of the scale. A NaN on one side alone gives infinity.
double signed_error(Format format, double got, const Wanted& wanted);

}  // namespace ulpgate
