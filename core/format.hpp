// The number types, in one table. The enumerations, and all that other rooms know of a type, follow from it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include <ulpgate/core/fields.hpp>

// A row has the type's name, the C type that holds it or its bits, its layout, its name in NumPy or
// ml_dtypes, the compilers' own names for it, and the structs in which CUDA wraps it.
#define ULPGATE_NUMBER_TYPES(ROW)                                                               \
  ROW(f64, double, ieee(11, 52), "float64", "double _Float64 float64_t", "")                    \
  ROW(f32, float, ieee(8, 23), "float32", "float _Float32 float32_t", "")                       \
  ROW(f16, uint16_t, ieee(5, 10), "float16", "_Float16 __fp16 float16_t", "__half half")        \
  ROW(bf16, uint16_t, ieee(8, 7), "bfloat16", "__bf16 bfloat16_t", "__nv_bfloat16 nv_bfloat16") \
  ROW(e4m3, uint8_t, without_infinity(4, 3), "float8_e4m3fn", "", "__nv_fp8_e4m3")              \
  ROW(e5m2, uint8_t, ieee(5, 2), "float8_e5m2", "", "__nv_fp8_e5m2")                            \
  ROW(i8, int8_t, integer, "int8", "int8_t", "")                                                \
  ROW(i16, int16_t, integer, "int16", "int16_t", "")                                            \
  ROW(i32, int32_t, integer, "int32", "int32_t", "")                                            \
  ROW(i64, int64_t, integer, "int64", "int64_t ptrdiff_t ssize_t intptr_t", "")                 \
  ROW(u8, uint8_t, integer, "uint8", "uint8_t", "")                                             \
  ROW(u16, uint16_t, integer, "uint16", "uint16_t", "")                                         \
  ROW(u32, uint32_t, integer, "uint32", "uint32_t", "")                                         \
  ROW(u64, uint64_t, integer, "uint64", "uint64_t size_t uintptr_t", "")

namespace ulpgate {

#define ULPGATE_ENUMERATOR(name, ...) name,
/// The type of one array's elements.
enum class Element { ULPGATE_NUMBER_TYPES(ULPGATE_ENUMERATOR) };
/// The number format that an operation is named by: an element, or q16, which is codes under a norm.
enum class Format { ULPGATE_NUMBER_TYPES(ULPGATE_ENUMERATOR) q16 };
#undef ULPGATE_ENUMERATOR

/// Everything that sets one element type apart from the others.
struct NumberType {
  std::string_view name;
  /// Where C has no such type, the integer that holds its bits.
  std::string_view c_name;
  std::string_view numpy_name;
  /// The row's last two columns, with blanks between the names.
  std::string_view prototype_names;
  std::string_view cuda_structs;
  std::size_t bytes = 0;
  bool floating = false;
  bool has_infinity = false;
  /// The bits of the significand, and the exponent of the smallest normal number. For an integer they are
  /// those of the floating type in which a relative error of it is counted.
  int digits = 0;
  int least_exponent = 0;
  double epsilon = 0;
  double smallest_normal = 0;
  /// The ends of the finite range. A 64-bit integer's upper end is the last one that a double holds.
  double lowest = 0;
  double largest = 0;
};

namespace number_layout {

struct Bits {
  int exponent = 0;
  int fraction = 0;
  bool has_infinity = false;
};

inline constexpr Bits integer;
constexpr Bits ieee(int exponent, int fraction) { return {exponent, fraction, true}; }
/// The top binade holds numbers too, but for its last pattern, which is NaN.
constexpr Bits without_infinity(int exponent, int fraction) { return {exponent, fraction, false}; }

constexpr double two_to_the(int power) {
  double value = 1;
  for (int i = 0; i < std::max(power, -power); ++i) value *= power > 0 ? 2 : 0.5;
  return value;
}

/// Works out the numbers of a type that has only its names.
template <class Stored>
constexpr NumberType completed(NumberType type, Bits bits) {
  type.bytes = sizeof(Stored);
  type.floating = bits.exponent > 0;
  type.has_infinity = bits.has_infinity;
  if (!type.floating) bits = type.bytes == sizeof(double) ? ieee(11, 52) : ieee(8, 23);
  const int bias = (1 << (bits.exponent - 1)) - 1;
  type.digits = bits.fraction + 1;
  type.least_exponent = 1 - bias;
  type.epsilon = two_to_the(-bits.fraction);
  type.smallest_normal = two_to_the(type.least_exponent);
  if (type.floating) {
    type.largest = (type.has_infinity ? 2 - type.epsilon : 4 - 4 * type.epsilon) * two_to_the(bias);
    type.lowest = -type.largest;
  } else {
    const double end = two_to_the(std::numeric_limits<Stored>::digits);
    type.largest = end - std::max(1.0, end * 0x1p-53);
    type.lowest = std::is_signed_v<Stored> ? -end : 0;
  }
  return type;
}

#define ULPGATE_TYPE(name, Stored, bits, ...) completed<Stored>({#name, #Stored, __VA_ARGS__}, bits),
inline constexpr std::array types{ULPGATE_NUMBER_TYPES(ULPGATE_TYPE)};
#undef ULPGATE_TYPE

}  // namespace number_layout

/// In the order of Element.
inline constexpr const auto& number_types = number_layout::types;

constexpr const NumberType& type_of(Element element) {
  return number_types[static_cast<std::size_t>(element)];
}

#define ULPGATE_NAME(name, ...) #name,
constexpr auto enum_names(Element) {
  return std::to_array<std::string_view>({ULPGATE_NUMBER_TYPES(ULPGATE_NAME)});
}
constexpr auto enum_names(Format) {
  return std::to_array<std::string_view>({ULPGATE_NUMBER_TYPES(ULPGATE_NAME) "q16"});
}
#undef ULPGATE_NAME

/// Calls `visitor` with a zero of the C++ type that stores the element.
template <class Visitor>
constexpr void visit_element(Element element, Visitor&& visitor) {
#define ULPGATE_VISIT(name, Stored, ...) \
  if (element == Element::name) visitor(Stored{});
  ULPGATE_NUMBER_TYPES(ULPGATE_VISIT)
#undef ULPGATE_VISIT
}

constexpr std::size_t size_of(Element element) { return type_of(element).bytes; }
constexpr bool is_floating(Element element) { return type_of(element).floating; }
/// A floating type of 16 bits or 8.
constexpr bool is_narrow(Element element) { return is_floating(element) && size_of(element) < sizeof(float); }

/// The element that a format computes in.
constexpr Element working_element(Format format) {
  return format == Format::q16 ? Element::f32 : static_cast<Element>(format);
}

/// The format of the same name.
constexpr Format format_named_for(Element element) { return static_cast<Format>(element); }

constexpr double epsilon(Element element) { return type_of(element).epsilon; }
constexpr double smallest_normal(Element element) { return type_of(element).smallest_normal; }

constexpr double epsilon(Format format) { return epsilon(working_element(format)); }
constexpr double smallest_normal(Format format) { return smallest_normal(working_element(format)); }
constexpr double largest_finite(Format format) { return type_of(working_element(format)).largest; }

template <class Real>
inline constexpr Format format_of = std::is_same_v<Real, double> ? Format::f64 : Format::f32;

}  // namespace ulpgate
