// An elementwise formula as plain data, which a worker or a GPU can run on billions of inputs. It only sorts
// results into those that surely pass and those that the judge must see.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace ulpgate::formula {
enum class Function : std::uint8_t;
}

namespace ulpgate::screen {

inline constexpr std::size_t most_steps = 64;
inline constexpr std::size_t most_inputs = 4;
inline constexpr std::size_t most_outputs = 4;
inline constexpr std::size_t most_runs = 7;

// clang-format off
enum class Op : std::uint8_t {
  input, constant, negate, abs, same, add, subtract, multiply, divide, max, min, fmax, fmin, less, less_equal, equal, choose,
  /// log(1 + exp(a)), and a row of the formulas' table of functions.
  softplus, function
};
// clang-format on

/// What the screen must know of a step's function, from its row. By default it is monotonic, with no pole.
struct Shape {
  bool takes_two = false;
  bool takes_magnitudes = false;
  /// Its result needs no rounding.
  bool is_exact = false;
  /// It is monotonic only over a short way, since it has waves or poles.
  bool is_wavy = false;
  bool is_bessel_wave = false;
  bool has_gamma_poles = false;
  bool is_trusted_at_any_size = false;
  /// If not 0: past this size, it is taken to be exactly at its limit.
  float saturates_past = 0;
  /// The edges of its domain at which it falls and rises to infinity, or else NaN.
  float falls_at = std::numeric_limits<float>::quiet_NaN();
  float rises_at = std::numeric_limits<float>::quiet_NaN();
};

/// One operation. Its operands are earlier steps.
struct Step {
  Op op = Op::constant;
  std::uint8_t a = 0;
  std::uint8_t b = 0;
  std::uint8_t c = 0;
  formula::Function function{};
  Shape shape;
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

/// The roundings by which an input is moved, to see if a value could keep half of its digits.
inline constexpr double moves_up = 8;
inline constexpr double moves_down = -7;

/// What an output's bound is held to.
struct Limit {
  static constexpr std::size_t inputs = 64;

  /// The most that it may be, as a part of the value or of the typical size. 0 for no limit.
  double share = 0;
  double typical = 0;
  /// For each input: the typical size is multiplied by the larger of these powers of it.
  float least_powers[inputs]{};
  float most_powers[inputs]{};
  /// No exact value lies outside these.
  double lowest = 0;
  double highest = 0;
};

struct Output {
  Encoding encoding;
  std::size_t step = 0;
  Limit limit;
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
  /// Half the epsilon of the compute format.
  double unit = 0;
  bool in_ulps = false;
  bool wants_nan = false;
  bool signs_zeros = false;
  /// Those of all steps.
  std::uint8_t open_inputs = 0;
  bool flushes_subnormals = false;
};

}  // namespace ulpgate::screen
