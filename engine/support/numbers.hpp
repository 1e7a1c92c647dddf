// The engine holds every value as a double. These take it to and from an element's own bits.
#pragma once

#include <cstdint>
#include <span>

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

}  // namespace ulpgate
