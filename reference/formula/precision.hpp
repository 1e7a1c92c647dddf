// The arithmetic that a kernel may use: what it rounds operands to, and how it adds.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ulpgate/core/format.hpp>
#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::formula {

/// How a format rounds: half its epsilon, and its smallest subnormal number. With a unit of 0 it does not.
struct Grid {
  double unit = 0;
  double smallest = 0;

  double smallest_normal() const { return smallest / (2 * unit); }
};

/// A tensor core multiplies exactly. It aligns a block of products and the accumulator to their largest
/// exponent, truncates each to so many bits of fraction, and truncates their sum.
struct TensorCore {
  /// 0 for none.
  std::size_t block = 0;
  int fraction_bits = 0;
  /// After so many terms the accumulator is added into an ordinary one, and cleared. 0 for never.
  std::size_t promoted_after = 0;

  /// `binade` is the largest of the products of the operands' own, with a subnormal operand's taken as the
  /// smallest normal one.
  double add(double accumulator, std::span<const double> products, double binade) const;
};

/// What `accumulate` can name.
struct Accumulator {
  std::string_view name;
  /// The format of its running sums.
  std::string_view type;
  /// For matrix products. Of the cards that have the mode, the one that loses most.
  TensorCore core;
};

inline constexpr std::array<Accumulator, 7> accumulators{{{"f64", "f64"},
                                                          {"f32", "f32"},
                                                          {"f16", "f16"},
                                                          {"bf16", "bf16"},
                                                          {"tensor", "f32", {8, 24}},
                                                          {"tensor-fp8", "f32", {32, 13, 128}},
                                                          {"tensor-fp8-fast", "f32", {32, 13}}}};

/// The words that may follow `compute`, `operands` or `accumulate`.
inline std::vector<std::string> choices_for(std::string_view statement) {
  std::vector<std::string> names;
  if (statement == "accumulate") {
    for (const Accumulator& accumulator : accumulators) names.emplace_back(accumulator.name);
    return names;
  }
  for (const NumberType& type : number_types) {
    if (type.floating) names.emplace_back(type.name);
    if (type.name == "f32" && statement == "operands") names.emplace_back("tf32");
  }
  return names;
}

/// Of a floating type, or of "tf32".
Grid grid_named(std::string_view name);

/// What the derived bound and the plain runs need to know of the formats.
struct Rounding {
  /// Half the epsilon of the compute format. With 0, as for `measure ulps`, no bound is derived.
  double unit = 0;
  /// For `stored`. For a kernel that flushes subnormals, `smallest` is twice the smallest normal number.
  Grid stored;
  /// Of running sums. Its `smallest` is 0 where the floor covers that.
  Grid sums{unit};
  TensorCore core;
  /// For the operands of a matrix product, and the inputs that it would leave as they are.
  Grid operands;
  std::uint64_t inputs_that_fit = 0;
  /// For each input: below this size, a tensor core or the operands' format treats a value as subnormal.
  std::array<double, limits::arrays> least_normal{};
  /// Bit i: input i starts with no bound. Those that the formula calls `exact` or integer always do.
  std::uint64_t exact_inputs = 0;
  /// If not 0, every floating input starts with this part of itself as its bound, even an `exact` one.
  double input_unit = 0;
  /// Takes account of tan being finite at every floating-point number. An infinite bound then means that a
  /// kernel can land on a pole, and not only beside one.
  bool tan_is_finite = false;
  /// fmax, fmin, pow and hypot give NaN for a signalling NaN, which C leaves open.
  bool signalling_nans_spread = false;
  /// What becomes of a `stored` value that may pass its type's range.
  enum class Overflow { is_undefined, is_kept_wide, is_infinite, saturates };
  Overflow overflow = Overflow::is_undefined;
  /// A `stored` value loses only what underflows.
  bool stores_keep_digits = false;
  /// Two terms tie for a rank if they meet when each moves by so many bounds, and by a floor. That of inputs
  /// is 0 unless the kernel flushes subnormal numbers.
  double budget = 4;
  double floor = 0;
  double floor_of_inputs = 0;

  /// For a `stored` node's target.
  Grid grid_of_store(int type) const {
    if (type == 0) return {stores_keep_digits ? 0 : stored.unit, stored.smallest};
    const NumberType& own = number_types[type - 1];
    return {own.epsilon / 2 > unit && !stores_keep_digits ? own.epsilon / 2 : 0,
            own.smallest_normal * (floor_of_inputs > 0 ? 2 : own.epsilon)};
  }
};

}  // namespace ulpgate::formula
