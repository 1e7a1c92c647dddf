// A formula's exact values on one call, each with the bound that a sound kernel keeps to.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <ulpgate/core/plain_errors.hpp>
#include <ulpgate/reference/formula/precision.hpp>

namespace ulpgate::formula {

/// `undefined` takes the place of `nan` unless the formula admits NaN.
enum class Class : std::uint8_t { finite, positive_infinity, negative_infinity, nan, undefined };

/// One value of an output.
struct Value {
  /// The value is high + low, with high the nearest double, and a zero has its sign. A finite value beyond
  /// double's range has an infinite `high`, a `radius` and `bound` of 0, and an `excess`.
  double high = 0;
  double low = 0;
  /// The exact value lies within this of high + low + rest. If it is infinite, this level could decide
  /// nothing, and no other member has a meaning. If it reaches |high|, the sign is not known.
  double radius = 0;
  /// The derived bound e. Where either branch of a comparison passes, it covers the other branch's value.
  /// It is 0 for infinities and NaN, and infinite where a pole is within reach. For an integer output it is 0
  /// unless a comparison or a rounding to an integer may go either way, or the formula is not one of
  /// integers.
  double bound = 0;
  /// For one part of a complex value: the other's `high`. The radius and the bound are those of the modulus.
  double other_part = 0;
  /// Beyond the range: (|value| - the largest double) / max(e, that double's ulp).
  float excess = 0;
  /// That divisor.
  double excess_unit = 0;
  /// Near underflow: what high + low leave out, in units of the smallest subnormal double.
  float rest = 0;
  Class kind = Class::finite;
  /// It is certainly not zero, though `high` is.
  bool below_range = false;
  /// It is a zero of either sign: a sum, or the larger or smaller of 0 and -0.
  bool either_zero = false;
  /// Within the bound, a kernel may divide 0 by 0, leave a function's domain at a pole, or go on from
  /// infinity.
  bool may_be_nan = false;
  /// A comparison or a step such as `floor` may go either way in it.
  bool is_tied = false;

  double size() const { return other_part == 0 ? std::abs(high) : std::hypot(high, other_part); }
  /// The radius is small beside the bound, or beside a double's ulp: a higher level would change little.
  bool settled() const;
};

/// Level 0 is double-double with a wide exponent and a running bound on its own error. It takes some
/// functions from libm's long double ones, trusted to 2^-58. The others are Arb's, at these many bits.
inline constexpr int top_level = 4;
inline constexpr int level_bits[top_level + 1] = {106, 128, 384, 1536, 6144};

class Choices;
class Levels;
class PlainWalker;

/// A formula on one call's inputs, which must outlive it. Values are computed when asked for, with only the
/// intermediates that they need, and each level keeps those. Use one Evaluation in one thread at a time.
///
/// Any member throws InputError, with the line and a caret, if an index leaves its array.
class Evaluation {
 public:
  /// Throws InputError if the work is past `most_work`; so does a later call, if ranges that the inputs
  /// give take it there.
  Evaluation(const Formula& formula, Sizes sizes, Inputs inputs, const Rounding& rounding,
             double most_work = limits::work);
  Evaluation(Evaluation&&) noexcept;
  Evaluation& operator=(Evaluation&&) noexcept;
  ~Evaluation();

  /// `output` is a place in Formula::outputs(), and `offset` a row-major position in that array.
  /// Ascending offsets are the fastest.
  Value at(std::size_t output, std::size_t offset, int level = 0);
  /// At the fast level, and many times faster where offsets ascend along the last axis.
  void fill(std::size_t output, std::span<const std::size_t> offsets, std::span<Value> values);
  std::vector<Value> all(std::size_t output, int level = 0);

  /// A value as it is for a kernel that gave `got` there, at the first level that settles it. It keeps to the
  /// choices among tied ranks that earlier calls made, and `is_tied` if it follows one that no output shows.
  /// `stage` counts those calls.
  Value chosen_at(std::size_t output, std::size_t offset, std::size_t stage, double got,
                  bool is_one_of_several);
  /// Changes the latest of those hidden choices, and returns the stage to go on from, if any is left to try.
  std::optional<std::size_t> choose_again();

  /// Empty where a kernel may take another branch, or the errors are too large to follow.
  std::optional<PlainErrors> plain_errors(std::size_t output, std::size_t offset);
  /// About the operations that those have taken so far.
  double plain_work() const;

 private:
  void fill_complex(int real_part, std::span<const std::size_t> offsets, std::span<Value> values, int level);

  Formula formula_;
  std::vector<std::size_t> sizes_;
  std::vector<std::span<const double>> inputs_;
  std::unique_ptr<Choices> choices_;
  std::unique_ptr<Levels> levels_;
  std::unique_ptr<PlainWalker> plain_;
};

}  // namespace ulpgate::formula
