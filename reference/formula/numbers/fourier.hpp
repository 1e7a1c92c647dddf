// The discrete Fourier transform of any length, in double-double and in Arb's balls.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <ulpgate/core/double_double.hpp>

namespace ulpgate::formula {

class Ball;

/// The real part, and then the imaginary one.
using ComplexPair = std::array<DoubleDouble, 2>;

/// The length of the transforms by halves that one of `length` is made of: itself, or else Bluestein's.
std::size_t padded_length(std::size_t length);

/// No value of `fourier` is off by more than this part of the root of the sum of the inputs' squares.
inline constexpr double fourier_error = 0x1p-70;

/// Replaces x by the sums of x[j] exp(-2 pi i j k / n). No input may be far above 1.
void fourier(std::vector<ComplexPair>& values);

/// The same in balls, with the parts of each number side by side: one value, or all of them.
std::array<Ball, 2> fourier_at(std::span<const Ball> parts, std::size_t frequency, int bits);
std::vector<Ball> fourier(std::span<const Ball> parts, int bits);

}  // namespace ulpgate::formula
