// An error is a modulus, so a part counts only beside the whole value, and its zero has no sign to keep.
#include <ulpgate/engine/formula/complex_measure.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <ulpgate/engine/support/numbers.hpp>

namespace ulpgate::derived {
namespace {

// Above this, what two doubles leave out of a part is nothing beside the modulus.
constexpr double least_without_a_rest = 0x1p-1000;

// Calls `visit` with each output's spec, its values in one result, and their positions if they are a sample.
template <class Values, class Visitor>
void for_each_output(const Signature& signature, const Call& call, Values wanted, Visitor visit) {
  while (!wanted.empty()) {
    for (std::size_t output = 0; output < signature.outputs.size(); ++output) {
      const ArrayId id{signature.inputs.size() + output};
      const std::size_t count = call.judged_values(id, signature.outputs[output]);
      visit(signature.outputs[output], wanted.first(count), call.sample_of(id));
      wanted = wanted.subspan(count);
    }
  }
}

void share_scales(std::span<Wanted> row) {
  // One value that overflows, or lies at a pole, must not excuse the others.
  const auto counts = [](const Wanted& one) {
    return one.scale >= 0 && std::isfinite(one.scale) && std::isfinite(one.high) && std::isfinite(one.radius);
  };
  long double squares = 0;
  long double count = 0;
  double widest = 0;
  for (const Wanted& one : row) {
    if (!counts(one)) continue;
    squares += static_cast<long double>(one.scale) * one.scale;
    count += 1;
    widest = std::max(widest, one.scale);
  }
  // A transform leaves the error of a lone spike in a few places, and does not spread it over the row.
  constexpr double share_of_the_widest = 1.0 / 4;
  const double shared =
      std::max(static_cast<double>(std::sqrt(squares / count)), share_of_the_widest * widest);
  for (Wanted& one : row) {
    if (counts(one)) one.scale = std::max(one.scale, shared);
  }
}

}  // namespace

Wanted as_complex_part(Wanted wanted, const formula::Value& value, Element element, bool in_ulps) {
  if (std::isinf(wanted.radius) || wanted.scale == unjudged) return wanted;
  const double largest = type_of(element).largest;
  const double other = std::abs(value.other_part);
  // Beside a part that overflows, nothing is left of a smaller one. Past double, either may be the smaller.
  if (other > largest && (other > std::abs(value.high) || (std::isinf(other) && !in_ulps)))
    return {.high = value.high, .scale = unjudged};
  wanted.has_either_sign = true;
  if (!in_ulps || std::isinf(value.high)) return wanted;
  const double modulus = value.size();
  wanted.scale = std::max(wanted.scale, ulp_of(element, std::min(modulus, largest)));
  if (modulus > least_without_a_rest) wanted.rest = 0;
  return wanted;
}

std::vector<std::vector<Wanted>> answers_near_overflow(const Signature& signature, const Call& call,
                                                       std::span<const Wanted> wanted) {
  constexpr std::array specials{HUGE_VAL, -HUGE_VAL, std::numeric_limits<double>::quiet_NaN()};
  const double most = type_of(signature.compute).largest / complex_headroom;
  std::vector<std::vector<Wanted>> answers;
  for_each_output(signature, call, wanted,
                  [&](const ArraySpec& output, std::span<const Wanted> values, auto) {
                    for (std::size_t i = 0; output.is_complex && i < values.size(); ++i) {
                      const std::size_t other = std::min(i ^ 1U, values.size() - 1);
                      if (!(std::abs(values[i].high) > most || std::abs(values[other].high) > most)) continue;
                      if (answers.empty()) answers.assign(specials.size(), {wanted.begin(), wanted.end()});
                      for (std::size_t k = 0; k < specials.size(); ++k)
                        answers[k][&values[i] - wanted.data()] = {
                            .high = specials[k], .scale = 1, .has_absolute_scale = true};
                    }
                  });
  return answers;
}

void share_scales_along_rows(const Signature& signature, const Call& call, std::span<Wanted> wanted) {
  const auto share = [&](const ArraySpec& output, std::span<Wanted> values,
                         std::span<const std::size_t> sample) {
    const std::size_t length = output.row_length(call.sizes);
    const auto row_of = [&](std::size_t i) { return (sample.empty() ? i : sample[i]) / length; };
    for (std::size_t first = 0, end = 0; first < values.size() && is_floating(output.element); first = end) {
      while (end < values.size() && row_of(end) == row_of(first)) ++end;
      share_scales(values.subspan(first, end - first));
    }
  };
  for_each_output(signature, call, wanted, share);
}

}  // namespace ulpgate::derived
