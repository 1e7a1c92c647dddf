#pragma once

#include <cstddef>
#include <cstdint>

// An elementwise formula as plain data, which a worker or a GPU can run on billions of inputs. It only sorts
// results into those that surely pass and those that the judge must see.
namespace ulpgate::screen {

inline constexpr std::size_t most_steps = 64;
inline constexpr std::size_t most_inputs = 4;
inline constexpr std::size_t most_outputs = 4;
inline constexpr std::size_t most_runs = 7;

// clang-format off
enum class Op : std::uint8_t {
  input, constant, negate, abs, same, add, subtract, multiply, divide, max, min, fmax, fmin, less, less_equal, equal, choose,
  /// These rise or fall throughout their domain.
  sqrt, cbrt, exp, exp2, exp10, expm1, log, log2, log10, softplus, tanh, atan, erf, erfc, log1p, asin, acos, sinh, asinh, acosh, atanh,
  /// These are exact, and so are the last three.
  floor, ceil, trunc, round, rint,
  /// These do so for the magnitude of their argument.
  logb, cosh,
  sin, cos, tan, tgamma, lgamma, j0, j1, y0, y1,
  pow, atan2, hypot, fmod, remainder, copysign
};
// clang-format on

/// One operation. Its operands are earlier steps.
struct Step {
  Op op = Op::constant;
  std::uint8_t a = 0;
  std::uint8_t b = 0;
  std::uint8_t c = 0;
  /// The doubles around a constant.
  double low = 0;
  double high = 0;
  /// What a kernel may lose in this step, relative to the result and absolutely. Never more than the
  /// formula's bound has.
  double rounding = 0;
  double slack = 0;
  /// Bit i: the step may give NaN if input i is a signalling one, which C leaves open.
  std::uint8_t open_inputs = 0;
};

/// An element's bits, for code that cannot look in the table of types.
struct Encoding {
  int bytes = 4;
  /// 0 for an integer.
  int fraction_bits = 0;
  bool is_signed = true;
  bool has_infinity = false;
  double smallest_normal = 0;
  double epsilon = 0;
  double lowest = 0;
  double largest = 0;
};

/// Bit patterns that follow one another, upward or downward.
struct Run {
  std::uint32_t first = 0;
  bool descends = false;
  std::uint64_t count = 0;
};

/// The values of one input, in ascending order and with NaN last.
struct Input {
  Encoding encoding;
  Run runs[most_runs];
  std::uint64_t count = 0;
};

struct Output {
  Encoding encoding;
  std::size_t step = 0;
};

/// An index counts through the inputs as a number does through its digits, the last input fastest.
struct Program {
  Input inputs[most_inputs];
  Output outputs[most_outputs];
  Step steps[most_steps];
  std::size_t input_count = 0;
  std::size_t output_count = 0;
  /// With none, the inputs can be counted and not screened.
  std::size_t step_count = 0;
  /// The step that is 0 for an input outside the domain.
  std::size_t condition = 0;
  bool has_condition = false;
  /// The least that any input and output has.
  double budget = 0;
  double floor = 0;
  bool in_ulps = false;
  bool wants_nan = false;
  bool signs_zeros = false;
  /// Those of all steps.
  std::uint8_t open_inputs = 0;
  bool flushes_subnormals = false;
};

}  // namespace ulpgate::screen
