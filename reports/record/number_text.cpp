// Takes fmt's shortest digits, and chooses where the point goes and how the exponent is spelt.
#include <ulpgate/reports/record/number_text.hpp>

#include <fmt/format.h>

#include <cmath>

#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Below this, a number's zeros can be counted at a glance.
constexpr double least_with_an_exponent = 1e5;

// fmt gives an exponent below 1e-4 and from 1e16 on, so a number without one fits TOML's integers.
std::string compacted(const std::string& text, double value) {
  if (const std::size_t mark = text.find('e'); mark != std::string::npos)
    return fmt::format("{}e{}", text.substr(0, mark), std::stoi(text.substr(mark + 1)));
  if (std::abs(value) < least_with_an_exponent || !text.ends_with('0')) return text;
  const std::size_t first = value < 0 ? 1 : 0;
  std::string digits = text.substr(0, text.find_last_not_of('0') + 1);
  if (digits.size() > first + 1) digits.insert(first + 1, ".");
  return fmt::format("{}e{}", digits, text.size() - first - 1);
}

}  // namespace

std::string number_text(double value) { return compacted(fmt::to_string(value), value); }

std::string number_text(float value) { return compacted(fmt::to_string(value), value); }

std::string number_text(double value, int digits) {
  const double rounded = rounded_to_digits(value, digits);
  if (std::isfinite(rounded)) return number_text(rounded);
  // The largest doubles round up past the last one.
  return compacted(fmt::format("{:.{}g}", value, digits), value);
}

}  // namespace ulpgate
