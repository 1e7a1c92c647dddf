// The measures' scales, and the one place where IEEE 754's corners decide an error.
#include <ulpgate/engine/declare/measures.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/support/numbers.hpp>

namespace ulpgate {
namespace {

template <class ScaleOf>
void scale_each(std::span<Wanted> result, ScaleOf scale_of) {
  for (Wanted& wanted : result) {
    if (wanted.scale != unjudged) wanted.scale = scale_of(std::abs(wanted.high));
  }
}

double binade_of(double size) { return ulp_of(Element::f64, size) / epsilon(Element::f64); }

// The difference, for a `got` that overflowed. IEEE 754 rounds to infinity from half a step past the largest
// number, so infinity is exactly right from there on, and below it is off by the way that was left to go.
double difference_of_overflow(Element element, double got, const Wanted& wanted) {
  const double sign = std::copysign(1.0, got);
  const double largest = type_of(element).largest;
  const double left = (largest - sign * wanted.high) - sign * wanted.low + ulp_of(element, largest) / 2;
  // From the lower half of the range, infinity is no rounding error however wide the tolerance is.
  return left > largest / 2 ? HUGE_VAL : sign * std::max(left, 0.0);
}

// Hardware converts to the 8-bit formats with or without saturation, of infinities too, and both are right.
bool may_saturate(Element element) { return is_floating(element) && size_of(element) == 1; }

double difference_of(Element element, double got, const Wanted& wanted) {
  if (std::isnan(wanted.high)) return std::isnan(got) ? 0 : HUGE_VAL;
  const NumberType& type = type_of(element);
  if (may_saturate(element) && std::abs(wanted.high) > type.largest &&
      got == std::copysign(type.largest, wanted.high))
    return 0;
  // e4m3 has no infinity, and overflows to NaN.
  if (type.floating && !type.has_infinity && std::isnan(got)) got = std::copysign(HUGE_VAL, wanted.high);
  return std::isinf(got) ? difference_of_overflow(element, got, wanted) : (got - wanted.high) - wanted.low;
}

}  // namespace

Measure ulps() {
  const auto set_scales = [](Format format, std::span<Wanted> result) {
    scale_each(result, [format](double size) { return binade_of(std::max(size, smallest_normal(format))); });
  };
  return {.meaning = "units in the last place of each exact value",
          .set_scales = set_scales,
          .in_last_place = true};
}

Measure strict_ulps() {
  Measure measure = ulps();
  measure.meaning += ", subnormal ones too; zeros have signs";
  measure.strict = true;
  return measure;
}

Measure relative() {
  return {"epsilons of each exact value",
          [](Format, std::span<Wanted> result) { scale_each(result, [](double size) { return size; }); }};
}

Measure norm_wise() {
  return {"epsilons of the result's largest exact value", [](Format, std::span<Wanted> result) {
            double largest = 0;
            for (const Wanted& wanted : result) {
              // One value that overflows must not excuse the others.
              if (wanted.scale != unjudged && std::isfinite(wanted.high))
                largest = std::max(largest, std::abs(wanted.high));
            }
            scale_each(result, [largest](double) { return largest; });
          }};
}

Measure exact() {
  return {"any difference from the exact value", [](Format, std::span<Wanted> result) {
            scale_each(result, [](double) { return 0.0; });
            for (Wanted& wanted : result) wanted.allowance = 0;
          }};
}

Measure relative_to(const std::string& scale) {
  return {"epsilons of " + scale, [](Format, std::span<Wanted>) {}};
}

Measure of_complex_numbers(Measure measure) {
  measure.meaning = "the modulus of each difference, in " + measure.meaning;
  measure.complex = true;
  return measure;
}

// In f16 and the 8-bit formats, subnormal numbers are everyday values, so only their rounding is free.
double free_error(Format format) {
  const bool has_short_range = smallest_normal(format) > smallest_normal(Format::f32);
  return has_short_range ? smallest_normal(format) * epsilon(format) / 2 : smallest_normal(format);
}

double signed_error(Format format, double got, const Wanted& wanted) {
  if (wanted.scale == unjudged) return 0;
  double difference = (got - wanted.high) - wanted.low;
  const Element element = working_element(format);
  if (!std::isfinite(difference) || may_saturate(element)) {
    difference = difference_of(element, got, wanted);
    if (!std::isfinite(difference)) return HUGE_VAL;
  }
  if (constexpr double least = std::numeric_limits<double>::denorm_min();
      wanted.rest != 0 && wanted.allowance == 0)
    return (difference / least - wanted.rest) / (error_unit(format, wanted) / least);
  const double excess = std::abs(difference) - wanted.allowance;
  if (excess <= 0) return 0;
  return std::copysign(excess / wanted.scale / (wanted.has_absolute_scale ? 1 : epsilon(element)),
                       difference);
}

}  // namespace ulpgate
