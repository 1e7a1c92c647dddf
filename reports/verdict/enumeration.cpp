// Counts add up and ties go to the earlier input, so the order of an enumeration's parts does not matter.
#include <ulpgate/reports/verdict/merge.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ulpgate {
namespace {

// Failures this near each other, as a part of all inputs, are one range.
constexpr std::uint64_t inputs_a_gap = std::uint64_t{1} << 18U;

}  // namespace

bool is_decided(const Enumeration& enumeration) {
  return enumeration.step == 1 && enumeration.tried == enumeration.inputs && enumeration.undecided == 0;
}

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

}  // namespace ulpgate
