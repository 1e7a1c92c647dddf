// The engine holds an element's NaN as a double's NaN with the same sign and payload. A processor's own
// conversions would make a signalling one quiet, so these move the bits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <ulpgate/core/format.hpp>

namespace ulpgate {

/// For the bits of a NaN. C's `NAN` stands for the quiet NaN with no payload, and in the 8- and 16-bit
/// formats for the one with every bit set.
double nan_with_bits(Element element, std::uint64_t bits);
std::uint64_t bits_of_nan(Element element, double nan);

bool is_signalling(double value);

/// "nan" for `NAN`, and otherwise with the element's fraction field, as in "-nan(0x1)".
std::string nan_text(Element element, double nan);
/// Reads the second form. Empty for any other text, and for a fraction that is no NaN of the element.
std::optional<double> parse_nan(Element element, std::string_view text);

}  // namespace ulpgate
