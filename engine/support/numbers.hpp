// The engine holds every value as a double. These take it to and from an element's own bits.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <ulpgate/core/format.hpp>

namespace ulpgate {

/// The nearest value that the element holds, with ties to even. Integers saturate, and e4m3, which has no
/// infinity, overflows to NaN.
double round_to(Element element, double value);

/// Numbers the values of an element in ascending order, with 0 for zero.
std::int64_t to_ordinal(Element element, double value);
double from_ordinal(Element element, std::int64_t ordinal);

/// The distance between the element's values around `value`.
double ulp_of(Element element, double value);

bool is_subnormal(Element element, double value);

void store_elements(Element element, std::span<const double> values, void* destination);
void load_elements(Element element, const void* source, std::span<double> values);

/// Whether the element has values that no double holds.
constexpr bool is_wide_integer(Element element) {
  return !is_floating(element) && size_of(element) == sizeof(double);
}

/// Whether an integer element holds this number.
bool holds_integer(Element element, long double value);

/// Adds to the wide integers that `store_elements` has written what their doubles lacked.
void store_remainders(std::span<const double> remainders, void* destination);
/// For a wide integer: what `load_elements` rounded off each value.
void load_remainders(Element element, const void* source, std::span<double> remainders);

// The engine holds an element's NaN as a double's NaN with the same sign and payload. A processor's own
// conversions would make a signalling one quiet, so these move the bits.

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
