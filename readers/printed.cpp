// Works out from a number's digits, and from its neighbours', how far it may have been rounded.
#include <ulpgate/readers/printed.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/readers/text_file.hpp>

namespace ulpgate {

std::optional<Printed> parse_printed(std::string_view text) {
  const std::optional<double> value = parse_real(text);
  if (!value) return {};
  const double rounding = rounding_of(text);
  return std::isfinite(rounding) ? std::optional(Printed{*value, rounding}) : std::nullopt;
}

double rounding_at_digits(double value, double digits) {
  return value == 0 ? 0 : 0.5 * std::pow(10.0, std::floor(std::log10(std::abs(value))) + 1 - digits);
}

void restore_trailing_zeros(std::span<Printed> list) {
  double finest = HUGE_VAL;
  double digits = 1;
  for (const Printed& number : list) {
    finest = std::min(finest, number.rounding);
    if (number.value != 0)
      digits =
          std::max(digits, std::round(std::log10(rounding_at_digits(number.value, 0) / number.rounding)));
  }
  for (Printed& number : list)
    number.rounding = std::min(number.rounding, std::max(finest, rounding_at_digits(number.value, digits)));
}

}  // namespace ulpgate
