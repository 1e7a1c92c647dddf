// Turns a number with no limit on its exponent into doubles, without losing what lies outside their range.
#include <ulpgate/reference/formula/evaluate/level.hpp>

namespace ulpgate::formula {
namespace {

constexpr double largest_double = std::numeric_limits<double>::max();
constexpr double largest_ulp = 0x1p971;
constexpr int smallest_exponent = -1074;

float to_float(double x) {
  return x > std::numeric_limits<float>::max() ? std::numeric_limits<float>::infinity()
                                               : static_cast<float>(x);
}

void describe_overflow(const Fast& x, Rough bound, Value& value) {
  const Fast past = (x.negative() ? -x : x) - Fast::of(largest_double);
  // The difference is unknown only if the exponent is vast, and then it is the value itself.
  const Rough excess = past.known() ? past.rough() : abs(x.rough());
  const Rough scale = std::max(bound, Rough::of(largest_ulp));
  const Rough radius = Rough::of(x.radius, x.exponent);
  constexpr Rough clearly{16};
  value.low = value.bound = 0;
  value.radius = radius * clearly < excess ? 0 : infinity;
  value.excess = to_float((excess / scale).to_double());
  value.excess_unit = scale.to_double();
}

void describe_underflow(const Fast& x, Value& value) {
  // Both differences are exact, since they are what rounding took away.
  const double left = (x.high - scaled(value.high, -x.exponent)) + (x.low - scaled(value.low, -x.exponent));
  value.rest = static_cast<float>(scaled(left, x.exponent - smallest_exponent));
  value.below_range = value.high == 0 && !x.straddles();
  // A radius that rounds to 0 could still be half an ulp.
  constexpr double negligible_ulps = 0x1p-6;
  if (value.radius == 0 && scaled(x.radius, x.exponent - smallest_exponent) > negligible_ulps) {
    value.radius = std::numeric_limits<double>::denorm_min();
  }
}

}  // namespace

Value to_value(const Fast& x, Rough bound, bool either_zero, bool admits_nan) {
  Value value;
  if (!x.known()) {
    value.radius = infinity;
    return value;
  }
  value.high = scaled(x.high, x.exponent);
  if (x.is_nan()) {
    value.kind = admits_nan ? Class::nan : Class::undefined;
  } else if (x.is_infinite()) {
    value.kind = x.negative() ? Class::negative_infinity : Class::positive_infinity;
  } else {
    value.low = scaled(x.low, x.exponent);
    value.radius = scaled(x.radius, x.exponent);
    value.bound = bound.to_double();
    value.either_zero = x.is_zero() ? either_zero : value.high == 0 && x.straddles();
    if (std::isinf(value.high)) describe_overflow(x, bound, value);
    if (x.exponent < 0) describe_underflow(x, value);
  }
  return value;
}

bool Value::settled() const {
  constexpr double share = 1.0 / 16;
  constexpr double ulp = std::numeric_limits<double>::epsilon();
  return radius == 0 || (radius < infinity && radius <= share * std::max(bound, ulp * std::abs(high)));
}

}  // namespace ulpgate::formula
