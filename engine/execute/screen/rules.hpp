// The screen's constants, and the rules that it judges an output by: all that is the same for every case.
#pragma once

#include <ulpgate/engine/execute/screen/encoding.hpp>
#include <ulpgate/reference/formula/numbers/functions.hpp>

namespace ulpgate::screen {

using formula::Function;
// The arguments of a row that has so many.
#define ULPGATE_ARGUMENTS_1(a, b) (a)
#define ULPGATE_ARGUMENTS_2(a, b) (a, b)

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
/// Past this the logarithm of 1 + exp(x) is x to the last bit.
inline constexpr double largest_soft_argument = 64;

/// These stand for the error of a case that is not judged.
inline constexpr double undefined_result = -1;
inline constexpr double outside_the_domain = -2;
inline constexpr double unbounded_result = -3;

ULPGATE_PORTABLE double binade_of(double size) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) & 0x7ff0'0000'0000'0000U);
}

/// What one output is judged by.
struct Rules {
  double budget;
  double floor;
  /// An ulp is the greater of `least_ulp` and `epsilon` times the binade.
  double epsilon;
  double least_ulp;
  /// The ulps that are free, and those that the unit of error has beside the derived bound.
  double free_ulps;
  double unit_ulps;
  double lowest;
  double largest;
  /// From here on a value rounds to infinity.
  double overflow;
  /// e4m3 overflows to NaN, so for it this is infinity, and otherwise NaN.
  double nan_stands_for;
  /// The largest number of an 8-bit format, at which its conversions may stop, and otherwise infinity.
  double saturates_at;
  /// A result is judged only between these.
  double lowest_judged;
  double largest_judged;
  /// Below these a result may be flushed, and a zero must have its sign.
  double flushed_below;
  double signed_below;
  /// The errors of NaN and of any other result, where the exact value is NaN.
  double nan_for_nan;
  double number_for_nan;
};

ULPGATE_PORTABLE Rules rules_of(const Program& program, std::size_t output) {
  const Encoding& type = program.outputs[output].encoding;
  const bool is_floating = type.fraction_bits > 0;
  const double least = is_floating ? type.smallest_normal * type.epsilon : 1;
  const bool in_ulps = is_floating && program.in_ulps;
  const bool wants_nan = is_floating && program.wants_nan;
  return {.budget = program.budget,
          .floor = is_floating ? program.floor : 0,
          .epsilon = is_floating ? type.epsilon : 0,
          .least_ulp = least,
          .free_ulps = in_ulps ? 0 : 0.5,
          .unit_ulps = in_ulps ? 1.0 : 0,
          .lowest = type.lowest,
          .largest = type.largest,
          .overflow = is_floating ? type.largest + binade_of(type.largest) * type.epsilon / 2 : infinite,
          .nan_stands_for = is_floating && !type.has_infinity ? infinite : NAN,
          .saturates_at = is_floating && type.bytes == 1 ? type.largest : infinite,
          .lowest_judged = is_floating ? -infinite : type.lowest,
          .largest_judged = is_floating ? infinite : type.largest,
          .flushed_below = is_floating && program.flushes_subnormals ? type.smallest_normal : 0,
          .signed_below = is_floating && program.signs_zeros ? least : 0,
          .nan_for_nan = wants_nan ? 0 : undefined_result,
          .number_for_nan = wants_nan ? infinite : undefined_result};
}

}  // namespace ulpgate::screen
