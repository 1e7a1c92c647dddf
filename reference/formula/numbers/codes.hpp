// The floating-point codes that integers may hold, as packed and block-scaled arrays do.
#pragma once

#include <cstdint>

namespace ulpgate::formula {

struct Code {
  enum class Kind : std::uint8_t {
    /// Every code is a number.
    finite,
    /// The top exponent is for infinities and NaN.
    ieee,
    /// All ones, with either sign, is NaN.
    top_is_nan,
    /// The place of -0 is NaN, and the bias is one more.
    no_negative_zero,
    /// A power of two, with no sign and no zero. All ones is NaN.
    scale
  };

  int exponent_bits = 0;
  int fraction_bits = 0;
  Kind kind = Kind::finite;

  constexpr int bits() const { return exponent_bits + fraction_bits + (kind == Kind::scale ? 0 : 1); }
  /// Of the lowest `bits()` of a word.
  double value(std::uint64_t word) const;
  /// The code of a finite value that is near x.
  std::uint64_t near(double x) const;
  double largest() const;
};

}  // namespace ulpgate::formula
