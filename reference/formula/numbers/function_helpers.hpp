// What the rows of function_table.inc name where one call of Arb or of the C library is not enough.
#pragma once

#include <array>

#include <ulpgate/reference/formula/numbers/ball.hpp>

namespace ulpgate::formula {

/// Arb's series lose bits to cancellation for some arguments, and are then run again with twice as many.
template <class Compute>
Ball with_enough_bits(int wanted, bool is_of_exact_numbers, Compute compute) {
  constexpr int most_attempts = 4;
  constexpr int guard_bits = 16;
  for (int attempt = 1, bits = wanted + guard_bits;; ++attempt, bits *= 2) {
    Ball result = compute(bits);
    if (!is_of_exact_numbers || attempt == most_attempts || arb_rel_accuracy_bits(result.get()) >= wanted)
      return result;
  }
}
/// By the row's `arb`.
Ball accurately(Function function, const Ball& x);
/// The value on an edge of the domain or outside it, if x is not certainly inside.
std::optional<Ball> at_edges(const FunctionFacts& facts, const Ball& x);

/// For `arb`, in ball_functions.cpp.
void logarithm(arb_ptr result, const Ball& x, ulong base, int bits);
void log_gamma(arb_ptr result, const Ball& x, int bits);

/// For `ball`, in ball_functions.cpp.
Ball by_symmetry(Function function, const Ball& x);
Ball arc_tangent(Function function, const Ball& x);
Ball modified_bessel(Function function, const Ball& x);
Ball exponent_of(Function function, const Ball& x);
/// Floor, ceil, trunc, round or rint of an ordinary ball. A zero has the sign of x.
Ball to_integer(Function function, const Ball& x);

/// For `ball_of_two`, in ball_pairs.cpp.
Ball power(Function function, const Ball& x, const Ball& y, int bits);
Ball angle(Function function, const Ball& y, const Ball& x, int bits);
Ball hypotenuse(Function function, const Ball& x, const Ball& y, int bits);
Ball left_over(Function function, const Ball& x, const Ball& y, int bits);
Ball with_sign(Function function, const Ball& x, const Ball& sign, int bits);

/// For the rows on integers, in integers.cpp. popcount's second argument is the width of a negative number.
Ball decoded(Function function, const Ball& x);
Ball bitwise(Function function, const Ball& a, const Ball& b, int bits);
std::optional<Fast> fast_bitwise(Function function, const Fast& a, const Fast& b);

/// For `fast` and `fast_of_two`, in fast_functions.cpp. Each gives nothing for arguments that it leaves.
std::optional<Fast> fast_sqrt(const Fast& x);
std::optional<Fast> fast_exp(const Fast& x);
std::optional<Fast> fast_pow(const Fast& x, const Fast& y);
std::optional<Fast> fast_atan2(const Fast& y, const Fast& x);
std::optional<Fast> fast_hypot(const Fast& x, const Fast& y);

/// 2^(i / entries), and what else `fast_exp` shares with its form for vectors.
struct ExpTable {
  static constexpr int entries = 256;
  static constexpr DoubleDouble ln2_per_entry{0x1.62e42fefa39efp-9, 0x1.abc9e3b39803fp-64};
  static constexpr double largest_argument = 0x1p40;
  /// Of the result, relative to it.
  static constexpr double error = 0x1p-68;

  std::array<double, entries> high, low;
};
const ExpTable& exp_table();

/// The fast level bounds a function's slope only in a ball this small.
inline constexpr long double small_radius = 0x1p-20L;

}  // namespace ulpgate::formula
