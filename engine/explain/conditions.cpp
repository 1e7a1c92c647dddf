// Bisects the ends of a failing interval, and chooses the plainest number for each.
#include <ulpgate/engine/explain/value_causes.hpp>

#include <fmt/format.h>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/support/bisect.hpp>
#include <ulpgate/reports/record/number_text.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

struct End {
  double failing = 0;
  double passing = 0;
};

End bisected(End end, const Observation& failure, const Feature& feature, const Census& census,
             Runner& runner) {
  const Operation& operation = census.sweep.operation();
  if (!feature.input || !std::isfinite(end.failing) || !std::isfinite(end.passing)) return end;
  const ArrayId input = *feature.input;
  const Element element = operation[input].element;
  const Call base = census.call_of(failure);
  const double sign = feature.sort == Feature::Sort::magnitude ? std::copysign(1.0, base[input][0]) : 1;
  Prober prober(operation, runner, 1);
  const auto fails_at = [&](double value) -> std::optional<bool> {
    Call call = base;
    std::ranges::fill(call[input], sign * value);
    if (!settle_call(operation, call) || call[input][0] != sign * value) return {};
    std::optional<bool> fails;
    prober.run(call, [&](const Trial& trial) {
      fails = std::ranges::count(symptoms_in(trial), failure.symptom) > 0;
    });
    return fails;
  };
  // With this failure's other inputs, the edge may lie elsewhere.
  if (fails_at(end.passing).value_or(true)) return end;
  const auto [failing, passing] = bisect(end.failing, end.passing, fails_at, halfway_in(element));
  return {failing, passing};
}

struct Bound {
  std::string text;
  /// The number itself passes.
  bool is_open = false;
};

Bound bound_at(End end, const Feature& feature, const Operation& operation) {
  const Element element = feature.input ? operation[*feature.input].element : Element::f64;
  const auto lies_between = [&](double value) {
    return std::min(end.failing, end.passing) <= value && value <= std::max(end.failing, end.passing);
  };
  for (const Cutoff& cutoff : operation.cutoffs) {
    const double value = round_to(element, cutoff.value);
    if (cutoff.quantity == feature.name && !cutoff.is_derived && lies_between(value))
      return {cutoff.label.empty() ? number_text(cutoff.value, 6) : cutoff.label, value == end.passing};
  }
  if (!is_floating(element)) return {fmt::format("{:.0f}", end.failing)};
  if (lies_between(0)) return {"0", end.failing != 0};
  for (int digits = 2; digits < std::numeric_limits<double>::max_digits10; ++digits) {
    const double number = rounded_toward(end.failing, end.passing, digits);
    for (const double plain : {number, rounded_to_digits(end.failing, digits)}) {
      if (const double held = round_to(element, plain); lies_between(held))
        return {number_text(plain), held == end.passing};
    }
  }
  return {number_text(end.failing)};
}

}  // namespace

std::string condition_of(const Interval& interval, const Census& census, Runner& runner) {
  const Feature& feature = census.features[interval.feature];
  const auto bound_beside = [&](const Observation& failure,
                                double passing) -> std::pair<End, std::optional<Bound>> {
    End end{failure.values[interval.feature], passing};
    // A result that overflows is right at last for the largest numbers, which is no end of the fault.
    const bool is_at_the_top = std::abs(end.failing) > largest_finite(census.sweep.operation().format) / 2 &&
                               std::abs(passing) > std::abs(end.failing);
    if (std::isnan(passing) || is_at_the_top) return {end, {}};
    // Where the error creeps past its budget, no one number is the edge.
    if (failure.used > gross_error) end = bisected(end, failure, feature, census, runner);
    return {end, bound_at(end, feature, census.sweep.operation())};
  };
  const auto [low_end, low] = bound_beside(*interval.failures.front(), interval.below);
  const auto [high_end, high] = bound_beside(*interval.failures.back(), interval.above);
  if (feature.sort == Feature::Sort::flag)
    return low_end.failing != 0 ? feature.name : "it is not so that " + feature.name;
  if (low_end.failing == high_end.failing || (!low && !high)) {
    const bool is_narrow_input =
        feature.input && census.sweep.operation()[*feature.input].element != Element::f64;
    // Both zeros lie here, and a flag tells of one alone.
    const double value = low_end.failing == 0 ? 0 : low_end.failing;
    return feature.name + " = " +
           (is_narrow_input ? number_text(static_cast<float>(value)) : number_text(value));
  }
  if (!high) return fmt::format("{} {} {}", feature.name, low->is_open ? ">" : ">=", low->text);
  const bool spares_plus_zero =
      high_end.failing == 0 && std::ranges::all_of(interval.failures, [&](const Observation* one) {
        return std::signbit(one->values[interval.feature]);
      });
  const std::string upper =
      fmt::format("{} {} {}", feature.name, high->is_open ? "<" : "<=", spares_plus_zero ? "-0" : high->text);
  return low ? fmt::format("{} {} {}", low->text, low->is_open ? "<" : "<=", upper) : upper;
}

}  // namespace ulpgate
