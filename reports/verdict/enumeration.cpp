#include <ulpgate/reports/verdict/enumeration.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Failures this near each other, as a part of all inputs, are one range.
constexpr std::uint64_t inputs_a_gap = std::uint64_t{1} << 18U;

// Rounded down, so that 100 % means all.
std::string percentage(std::uint64_t part, std::uint64_t whole) {
  constexpr double places = 1e4;
  return fmt::format(
      "{:g} %", std::floor(100 * places * static_cast<double>(part) / static_cast<double>(whole)) / places);
}

bool is_decided(const Enumeration& enumeration) {
  return enumeration.step == 1 && enumeration.tried == enumeration.inputs && enumeration.undecided == 0;
}

std::string remark_on_proof(const Enumeration& enumeration) {
  if (!is_decided(enumeration)) {
    return fmt::format("no proof: {} of {} inputs were decided",
                       grouped(enumeration.tried - enumeration.undecided), grouped(enumeration.inputs));
  }
  const std::uint64_t inside = enumeration.tried - enumeration.outside;
  const std::string tried = fmt::format("all {} were tried", grouped(inside));
  if (enumeration.proved && is_judged_throughout(enumeration)) {
    return enumeration.long_calls_only ? "proved for all inputs, in long calls only: " + tried +
                                             ", but not each in a vector's tail or with a stride"
                                       : "proved for all inputs: " + tried;
  }
  std::vector<std::string> gaps;
  if (enumeration.unbounded > 0)
    gaps.push_back(fmt::format("the bound admits any finite result on {}", grouped(enumeration.unbounded)));
  if (const std::uint64_t defined = enumeration.judged + enumeration.unbounded;
      defined < inside && enumeration.failures == 0)
    gaps.push_back(fmt::format("the result is undefined on {}", grouped(inside - defined)));
  if (gaps.empty()) return "no proof: " + tried;
  return fmt::format("no proof: {}, but only {} were judged, since {}", tried, grouped(enumeration.judged),
                     fmt::join(gaps, ", and "));
}

}  // namespace

bool is_judged_throughout(const Enumeration& enumeration) {
  return is_decided(enumeration) && enumeration.judged == enumeration.tried - enumeration.outside;
}

void note_worst(Enumeration& enumeration, double error, std::uint64_t index) {
  const bool is_first = enumeration.worst_input.empty();
  if (!is_first && std::pair(error, ~index) <= std::pair(enumeration.worst_error, ~enumeration.worst_index))
    return;
  enumeration.worst_error = error;
  enumeration.worst_index = index;
  enumeration.worst_input = fmt::format("input {}", index);
}

void merge_into(Enumeration& enumeration, const Enumeration& other) {
  for (const auto count :
       {&Enumeration::tried, &Enumeration::judged, &Enumeration::undecided, &Enumeration::outside,
        &Enumeration::correctly_rounded, &Enumeration::failures, &Enumeration::unbounded})
    enumeration.*count += other.*count;
  enumeration.long_calls_only |= other.long_calls_only;
  if (!other.worst_input.empty()) {
    note_worst(enumeration, other.worst_error, other.worst_index);
    if (enumeration.worst_index == other.worst_index) enumeration.worst_input = other.worst_input;
  }
  enumeration.failing.insert(enumeration.failing.end(), other.failing.begin(), other.failing.end());
  for (std::size_t bin = 0; bin < std::min(enumeration.errors.size(), other.errors.size()); ++bin)
    enumeration.errors[bin] = std::max(enumeration.errors[bin], other.errors[bin]);
}

void join_ranges(Enumeration& enumeration, std::size_t most) {
  std::ranges::sort(enumeration.failing, {}, &FailingRange::first);
  std::uint64_t gap = std::max<std::uint64_t>(enumeration.inputs / inputs_a_gap, 1) *
                      std::max<std::uint64_t>(enumeration.step, 1);
  do {
    std::vector<FailingRange> joined;
    for (FailingRange& range : enumeration.failing) {
      if (joined.empty() || range.first - std::min(range.first, joined.back().last) > gap) {
        joined.push_back(std::move(range));
        continue;
      }
      joined.back().failures += range.failures;
      if (range.last > joined.back().last)
        std::tie(joined.back().last, joined.back().to) = std::tie(range.last, range.to);
    }
    enumeration.failing = std::move(joined);
    gap = std::max(gap, 2 * gap);
  } while (enumeration.failing.size() > most && gap < enumeration.inputs);
}

std::vector<std::string> remarks_on(const Enumeration& enumeration) {
  std::vector<std::string> remarks;
  if (enumeration.step == 1 && enumeration.tried > 0) {
    remarks.push_back(remark_on_proof(enumeration));
    if (enumeration.judged > 0) {
      remarks.push_back(
          fmt::format("the worst error is {:.5g}, at {}; {} of the results are correctly rounded",
                      enumeration.worst_error, enumeration.worst_input,
                      percentage(enumeration.correctly_rounded, enumeration.judged)));
    }
  }
  for (const FailingRange& range : enumeration.failing) {
    const std::string of_sample = enumeration.step > 1 ? fmt::format(" of one in {}", enumeration.step) : "";
    remarks.push_back(range.first == range.last
                          ? "it fails at " + range.from
                          : fmt::format("{} inputs{} fail from {} to {}", grouped(range.failures), of_sample,
                                        range.from, range.to));
  }
  return remarks;
}

}  // namespace ulpgate
