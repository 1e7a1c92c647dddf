// A value that is out of range keeps its direction where it can, and equal values stay equal.
#include <ulpgate/engine/formula/complex_domain.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include <ulpgate/engine/formula/complex_measure.hpp>
#include <ulpgate/engine/support/numbers.hpp>

namespace ulpgate::derived {
namespace {

constexpr int tries_to_fit = 16;

// The largest modulus is no value of the type, so a range that ends where the type does has no end.
bool holds_modulus(const Range& range, double re, double im) {
  const bool has_end = range.upper < type_of(range.element).largest;
  if (!has_end && range.nearest() == 0) return true;
  const long double modulus =
      std::sqrt(static_cast<long double>(re) * re + static_cast<long double>(im) * im);
  return modulus >= range.lower && (modulus <= range.upper || !has_end);
}

bool holds(const ComplexRange& range, const formula::Also& also, double re, double im) {
  if (!std::isfinite(re) || !std::isfinite(im))
    return (std::isfinite(re) || also.admits(re)) && (std::isfinite(im) || also.admits(im));
  return range.parts[0].holds(re) && range.parts[1].holds(im) && holds_modulus(range.modulus, re, im);
}

}  // namespace

bool are_within(const ComplexRange& range, const formula::Also& also, std::span<const double> values) {
  for (std::size_t i = 0; i < values.size(); i += 2) {
    if (!holds(range, also, values[i], values[i + 1])) return false;
  }
  return true;
}

void bring_within(const ComplexRange& range, const formula::Also& also, std::span<double> values) {
  for (std::size_t i = 0; i < values.size(); i += 2) {
    double& re = values[i];
    double& im = values[i + 1];
    if (holds(range, also, re, im)) continue;
    Random random(mix(std::bit_cast<std::uint64_t>(re), std::bit_cast<std::uint64_t>(im)));
    for (int attempt = 0; attempt < tries_to_fit && !holds(range, also, re, im); ++attempt) {
      re = range.parts[0].fit(re, random);
      im = range.parts[1].fit(im, random);
      if (holds_modulus(range.modulus, re, im)) break;
      const double angle = std::atan2(im, re) + (attempt > 0 ? random.gaussian() : 0);
      const double modulus = range.modulus.fit(range.modulus.nearest() > 0 ? 0 : HUGE_VAL, random);
      re = round_to(range.modulus.element, modulus * std::cos(angle));
      im = round_to(range.modulus.element, modulus * std::sin(angle));
    }
  }
}

bool leaves_room_for_complex_steps(const Signature& signature, Item item) {
  const NumberType& type = type_of(signature.compute);
  for (std::size_t input = 0; input < signature.inputs.size(); ++input) {
    if (!signature.inputs[input].is_complex || signature.declared(input).also.extreme) continue;
    const std::span<const double> values = item[ArrayId{input}];
    for (std::size_t i = 0; i < values.size(); i += 2) {
      const double larger = std::max(std::abs(values[i]), std::abs(values[i + 1]));
      const bool is_at_an_end = larger < type.smallest_normal || larger > type.largest / complex_headroom;
      if (is_at_an_end && larger != 0 && std::isfinite(larger)) return false;
    }
  }
  return true;
}

}  // namespace ulpgate::derived
