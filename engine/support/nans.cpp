// Works out where a NaN's sign, quiet bit and payload lie from the element's row of the table.
#include <ulpgate/engine/support/numbers.hpp>

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>

namespace ulpgate {
namespace {

// Where the parts of an element's NaN lie.
struct NanFields {
  explicit NanFields(Element element)
      : sign(std::uint64_t{1} << (8 * size_of(element) - 1)),
        quiet(std::uint64_t{1} << (type_of(element).digits - 2)),
        fraction(2 * quiet - 1),
        exponent(sign - 1 - fraction),
        inverted(is_narrow(element) ? quiet - 1 : 0),
        shift(type_of(Element::f64).digits - type_of(element).digits) {}

  /// From an element's fraction to the leading part of a double's, or back.
  std::uint64_t translated(std::uint64_t own) const { return (own & quiet) != 0 ? own ^ inverted : own; }

  std::uint64_t sign;
  std::uint64_t quiet;
  std::uint64_t fraction;
  std::uint64_t exponent;
  std::uint64_t inverted;
  int shift;
};

}  // namespace

double nan_with_bits(Element element, std::uint64_t bits) {
  const NanFields own(element);
  const NanFields wide(Element::f64);
  return std::bit_cast<double>(((bits & own.sign) != 0 ? wide.sign : 0) | wide.exponent |
                               own.translated(bits & own.fraction) << own.shift);
}

std::uint64_t bits_of_nan(Element element, double nan) {
  const NanFields own(element);
  std::uint64_t leading = std::bit_cast<std::uint64_t>(nan) >> own.shift & own.fraction;
  // A fraction of 0 would be infinity, and e4m3 has only one NaN of each sign.
  if (leading == 0 || !type_of(element).has_infinity) leading = own.quiet;
  return (std::signbit(nan) ? own.sign : 0) | own.exponent | own.translated(leading);
}

bool is_signalling(double value) {
  return std::isnan(value) && (std::bit_cast<std::uint64_t>(value) & NanFields(Element::f64).quiet) == 0;
}

std::string nan_text(Element element, double nan) {
  const std::uint64_t fraction = bits_of_nan(element, nan) & NanFields(element).fraction;
  const bool is_plain = fraction == (bits_of_nan(element, NAN) & NanFields(element).fraction);
  return fmt::format("{}nan{}", std::signbit(nan) ? "-" : "",
                     is_plain ? "" : fmt::format("({:#x})", fraction));
}

std::optional<double> parse_nan(Element element, std::string_view text) {
  constexpr std::string_view opening = "nan(0x";
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  if (!is_floating(element) || !text.starts_with(opening) || !text.ends_with(')')) return {};
  const NanFields own(element);
  std::uint64_t fraction = 0;
  const char* end = std::from_chars(text.data() + opening.size(), &text.back(), fraction, 16).ptr;
  const std::uint64_t least = type_of(element).has_infinity ? 1 : own.fraction;
  if (end != &text.back() || fraction < least || fraction > own.fraction) return {};
  return nan_with_bits(element, (is_negative ? own.sign : 0) | fraction);
}

}  // namespace ulpgate
