// Says what failures have in common, from what the kernel gave and what was wanted.
#include <ulpgate/engine/explain/value_causes.hpp>

#include <algorithm>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/reports/record/number_text.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Two values within this part of each other are the same but for rounding, in any format.
constexpr double alike = 0.01;

std::string result_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (value == 0) return "0";
  const auto narrow = static_cast<float>(value);
  return narrow == value ? number_text(narrow) : number_text(value);
}

}  // namespace

bool has_only_the_wrong_sign(const Observation* failure) {
  const double got = failure->got;
  const double wanted = failure->wanted;
  if (failure->kind == fault_kind::sign) return true;
  if (std::isnan(got) || wanted == 0 || std::signbit(got) == std::signbit(wanted)) return false;
  if (std::isinf(got)) return failure->overflows;
  return std::abs(got + wanted) <= alike * std::abs(got);
}

std::string what_goes_wrong(const Observations& failures) {
  const auto always = [&](auto holds) { return std::ranges::all_of(failures, holds); };
  const Observation& first = *failures[0];
  if (always(has_only_the_wrong_sign)) return symptom_of(fault_kind::sign);
  if (always([](const Observation* one) { return std::isnan(one->got); })) return "NaN";
  if (always([](const Observation* one) { return std::isinf(one->got); })) return "infinite";
  const bool gets_one_value =
      always([&](const Observation* one) { return one->got == first.got && one->got != one->wanted; });
  if (!std::isfinite(first.wanted) && (gets_one_value || std::isnan(first.wanted)) &&
      always([&](const Observation* one) { return same_value(one->wanted, first.wanted); }))
    return (gets_one_value ? result_text(first.got) : "a number") + " in place of " +
           result_text(first.wanted);
  // Any one failure has one value, so a clamp shows only where the right ones differ.
  const bool should_vary = !always([&](const Observation* one) {
    return std::abs(std::abs(one->wanted) - std::abs(first.wanted)) <= alike * std::abs(first.got);
  });
  if (gets_one_value && (first.got == 0 || should_vary))
    return result_text(first.got) + " in place of the result";
  if (should_vary && first.got != 0 &&
      always([&](const Observation* one) { return std::abs(one->got) == std::abs(first.got); }))
    return "a magnitude of " + result_text(std::abs(first.got)) + " in place of the result";
  const auto is_finite = [](const Observation* one) { return one->overflows && std::isfinite(one->got); };
  if (first.symptom == fault_kind::not_finite && std::ranges::any_of(failures, is_finite))
    return always(is_finite) ? "finite in place of an overflow" : "NaN, or wrongly finite or infinite,";
  return symptom_of(always([&](const Observation* one) { return one->kind == first.kind; }) ? first.kind
                                                                                            : first.symptom);
}

}  // namespace ulpgate
