// Finds the bits of the inputs at an index, and the number that an element's bits stand for, on the host and
// the GPU alike.
#pragma once

#include <bit>
#include <cmath>

#include <ulpgate/core/portable.hpp>
#include <ulpgate/engine/declare/screen_program.hpp>

namespace ulpgate::screen {

ULPGATE_PORTABLE std::uint32_t bits_at(const Input& input, std::uint64_t place) {
  std::size_t run = 0;
  while (place >= input.runs[run].count) place -= input.runs[run++].count;
  return static_cast<std::uint32_t>(input.runs[run].descends ? input.runs[run].first - place
                                                             : input.runs[run].first + place);
}

/// The bits of each input at an index.
ULPGATE_PORTABLE void inputs_at(const Program& program, std::uint64_t index, std::uint32_t* bits) {
  for (std::size_t i = program.input_count; i-- > 1; index /= program.inputs[i].count)
    bits[i] = bits_at(program.inputs[i], index % program.inputs[i].count);
  bits[0] = bits_at(program.inputs[0], index);
}

ULPGATE_PORTABLE double decoded(const Encoding& encoding, std::uint32_t bits) {
  const std::uint32_t sign_bit = 1U << (8 * encoding.bytes - 1);
  if (encoding.fraction_bits == 0)
    return encoding.is_signed && (bits & sign_bit) != 0 ? bits - 2.0 * sign_bit : bits;
  if (encoding.bytes == sizeof(float)) return std::bit_cast<float>(bits);
  const std::uint32_t exponent = (bits & (sign_bit - 1)) >> encoding.fraction_bits;
  const std::uint32_t fraction = bits & ((1U << encoding.fraction_bits) - 1);
  const auto scale = std::bit_cast<double>(std::uint64_t{exponent == 0 ? 1023 : 1022 + exponent} << 52U);
  const double size =
      ((exponent == 0 ? 0 : 1) + fraction * encoding.epsilon) * encoding.smallest_normal * scale;
  const double value = size <= encoding.largest                 ? size
                       : encoding.has_infinity && fraction == 0 ? HUGE_VAL
                                                                : NAN;
  return (bits & sign_bit) != 0 ? -value : value;
}

ULPGATE_PORTABLE bool is_signalling_nan(const Encoding& encoding, std::uint32_t bits) {
  return encoding.has_infinity && (bits >> (encoding.fraction_bits - 1) & 1U) == 0 &&
         std::isnan(decoded(encoding, bits));
}

}  // namespace ulpgate::screen
