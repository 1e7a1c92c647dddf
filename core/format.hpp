#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

namespace ulpgate {

/// The number format that an operation is named by.
enum class Format { f64, f32, q16, u32 };

/// The type of one array's elements. A double holds each of them exactly.
enum class Element { f64, f32, i16, i32, u32, u8 };

constexpr std::array<std::string_view, 4> enum_names(Format) { return {"f64", "f32", "q16", "u32"}; }
constexpr std::array<std::string_view, 6> enum_names(Element) {
  return {"f64", "f32", "i16", "i32", "u32", "u8"};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return enum_names(value)[static_cast<std::size_t>(value)];
}

/// Calls `visitor` with a zero of the element's C++ type.
template <class Visitor>
constexpr decltype(auto) visit_element(Element element, Visitor&& visitor) {
  switch (element) {
    case Element::f64: return visitor(double{});
    case Element::f32: return visitor(float{});
    case Element::i16: return visitor(std::int16_t{});
    case Element::i32: return visitor(std::int32_t{});
    case Element::u32: return visitor(std::uint32_t{});
    case Element::u8: break;
  }
  return visitor(std::uint8_t{});
}

constexpr std::size_t size_of(Element element) {
  return visit_element(element, [](auto zero) { return sizeof(zero); });
}

constexpr bool is_floating(Element element) { return element == Element::f64 || element == Element::f32; }

/// The element that a format computes in.
constexpr Element working_element(Format format) {
  if (format == Format::u32) return Element::u32;
  return format == Format::f64 ? Element::f64 : Element::f32;
}

constexpr double epsilon(Format format) { return format == Format::f64 ? 0x1p-52 : 0x1p-23; }
constexpr double smallest_normal(Format format) { return format == Format::f64 ? 0x1p-1022 : 0x1p-126; }
constexpr double largest_finite(Format format) {
  return format == Format::f64 ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
}

template <class Real>
inline constexpr Format format_of = std::is_same_v<Real, double> ? Format::f64 : Format::f32;

}  // namespace ulpgate
