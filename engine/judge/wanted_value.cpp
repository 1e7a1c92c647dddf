// The ends of the range, whole numbers and last places are handled here, for every reference that bounds its
// error.
#include <ulpgate/engine/judge/wanted_value.hpp>

#include <algorithm>

#include <ulpgate/engine/support/numbers.hpp>

namespace ulpgate {
namespace {

constexpr double largest_default_floor = 0x1p-24;
// Below this, the low part of a value loses digits that count.
constexpr double least_with_whole_low = 0x1p-1000;
// Further past the largest double than this many tolerances, only infinity is right.
constexpr double clearly_overflowed = 0x1p20;

}  // namespace

double default_floor(Element compute) {
  return std::min(smallest_normal(compute) / epsilon(compute), largest_default_floor);
}

Wanted wanted_of(const formula::Value& value, Element element, double allowance, WantedStyle style) {
  if (std::isinf(value.radius)) return {.radius = HUGE_VAL};
  const NumberType& type = type_of(element);
  const bool leaves_integer_type =
      !type.floating && !holds_integer(element, std::round(value.high + static_cast<long double>(value.low)));
  if (value.kind == formula::Class::undefined || leaves_integer_type) return {.high = NAN, .scale = unjudged};

  Wanted wanted{.high = value.high,
                .low = value.low,
                .scale = value.bound,
                .allowance = allowance,
                .radius = value.radius,
                .has_absolute_scale = true,
                .has_either_sign = value.either_zero || !style.signs_zeros};
  if (value.kind == formula::Class::finite && std::isinf(value.high) && value.excess < clearly_overflowed &&
      value.excess * value.excess_unit < std::numeric_limits<double>::max()) {
    wanted.high = std::copysign(std::numeric_limits<double>::max(), value.high);
    wanted.low = std::copysign(value.excess * value.excess_unit, value.high);
    wanted.scale = value.excess_unit;
  }
  if (!std::isfinite(wanted.high)) return must_match(value.high);
  if (!type.floating) {
    // Only the nearest whole number lies within half of one.
    wanted.allowance = 0.5;
  } else if (style.in_ulps) {
    // A value just below a power of two rounds up to it, and its ulp is still the smaller one.
    const bool rounded_away = wanted.low != 0 && std::signbit(wanted.low) != std::signbit(wanted.high) &&
                              std::abs(wanted.low) > value.radius;
    wanted.scale = ulp_of(element, rounded_away ? std::nextafter(wanted.high, 0) : wanted.high);
    wanted.rest = element == Element::f64 && std::abs(value.high) < least_with_whole_low ? value.rest : 0;
  } else {
    wanted.allowance += ulp_of(element, wanted.high) / 2;
  }
  // Near underflow a double cannot say how small the radius is.
  if (value.settled() && value.radius < std::numeric_limits<double>::min()) wanted.radius = 0;
  return wanted;
}

}  // namespace ulpgate
