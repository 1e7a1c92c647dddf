// Fits ranges and rules of remainders to the sizes and places that failed.
#include <ulpgate/engine/explain/size_scan.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

namespace ulpgate {
namespace {

constexpr std::size_t moduli[] = {2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, 512, 1024, 2048, 4096};
constexpr std::size_t vector_widths[] = {4, 8, 16};
constexpr std::size_t most_ranges = 2;
// Any two sizes share some rule of places.
constexpr std::size_t least_sizes_for_places = 3;

bool fits(const SizeOutcomes& outcomes, const std::function<bool(std::size_t)>& rule) {
  return std::ranges::all_of(outcomes, [&](const auto& one) { return rule(one.first) == one.second; });
}

std::string range_in_words(const std::string& name, std::size_t first, std::size_t last, bool from_the_least,
                           bool to_the_most) {
  if (first == last && !(to_the_most && !from_the_least)) return fmt::format("{} = {}", name, first);
  if (to_the_most) return fmt::format("{} >= {}", name, first);
  return from_the_least ? fmt::format("{} <= {}", name, last)
                        : fmt::format("{} <= {} <= {}", first, name, last);
}

std::string remainders_in_words(const std::string& name, std::size_t modulus, std::size_t low,
                                std::size_t high) {
  if (modulus == 2) return name + (low == 0 ? " is even" : " is odd");
  if (low == 1 && high + 1 == modulus) return fmt::format("{} is no multiple of {}", name, modulus);
  if (high == 0) return fmt::format("{} is a multiple of {}", name, modulus);
  return range_in_words(fmt::format("{} mod {}", name, modulus), low, high, false, false);
}

// The remainders may matter only from some size on, or only up to one.
std::optional<std::string> rule_of_remainders(const std::string& name, const SizeOutcomes& outcomes,
                                              const std::vector<std::size_t>& failing) {
  for (const std::size_t last : {SIZE_MAX, failing.back()}) {
    for (const std::size_t modulus : moduli) {
      // A period must be seen to come round twice.
      if (failing.back() - failing.front() < 2 * modulus) break;
      const auto [least, most] =
          std::ranges::minmax(failing, {}, [&](std::size_t size) { return size % modulus; });
      const std::size_t low = least % modulus;
      std::size_t high = most % modulus;
      const auto fits_from = [&](std::size_t first, std::size_t highest) {
        return fits(outcomes, [&](std::size_t size) {
          return first <= size && size <= last && low <= size % modulus && size % modulus <= highest;
        });
      };
      if (!fits_from(failing[0], high)) continue;
      if (low == 1 && fits_from(failing[0], modulus - 1)) high = modulus - 1;
      const std::string rule = remainders_in_words(name, modulus, low, high);
      const bool is_from_the_least = fits_from(0, high);
      if (is_from_the_least && last == SIZE_MAX) return rule;
      return fmt::format("{} and {}",
                         range_in_words(name, failing[0], last, is_from_the_least, last == SIZE_MAX), rule);
    }
  }
  return {};
}

}  // namespace

std::vector<SizeRule> rules_of_sizes(const std::string& name, SizeOutcomes outcomes) {
  // An empty call has nothing to get wrong, and so speaks against no rule.
  if (outcomes.contains(0) && !outcomes[0]) outcomes.erase(0);
  std::vector<SizeRule> ranges;
  std::vector<std::size_t> failing;
  const auto has_failed = [](const auto& one) { return one.second; };
  for (auto first = std::ranges::find_if(outcomes, has_failed); first != outcomes.end();) {
    const auto past = std::find_if_not(first, outcomes.end(), has_failed);
    const bool from_the_least = first == outcomes.begin();
    const bool to_the_most = past == outcomes.end();
    ranges.push_back({first->first, from_the_least && to_the_most
                                        ? ""
                                        : range_in_words(name, first->first, std::prev(past)->first,
                                                         from_the_least, to_the_most)});
    for (; first != past; ++first) failing.push_back(first->first);
    first = std::find_if(past, outcomes.end(), has_failed);
  }
  if (ranges.size() <= most_ranges) return ranges;
  const std::optional<std::string> rule = rule_of_remainders(name, outcomes, failing);
  return rule ? std::vector{SizeRule{failing[0], *rule}} : std::vector<SizeRule>();
}

std::string rule_of_places(const std::string& name, const std::string& noun, const FailingPlaces& places) {
  using PlaceRule = std::function<bool(std::size_t size, std::size_t place)>;
  // A wrong value may be right by chance, so a few places that the rule names may pass.
  const auto holds = [&](const PlaceRule& rule) {
    std::size_t named = 0;
    std::size_t failed = 0;
    for (const auto& [size, own] : places) {
      if (!std::ranges::all_of(own, [&, n = size](std::size_t place) { return rule(n, place); }))
        return false;
      for (std::size_t place = 0; place < size; ++place) named += rule(size, place) ? 1 : 0;
      failed += own.size();
    }
    return 10 * failed >= 9 * named;
  };
  if (places.size() < least_sizes_for_places || holds([](std::size_t, std::size_t) { return true; }))
    return "";
  if (holds([](std::size_t n, std::size_t i) { return i + 1 == n; }))
    return fmt::format("only the last {}", noun);
  if (holds([](std::size_t, std::size_t i) { return i == 0; })) return fmt::format("only the first {}", noun);
  std::size_t first = SIZE_MAX;
  for (const auto& [size, own] : places) first = std::min(first, own.at(0));
  for (const std::size_t m : moduli) {
    if (m >= places.rbegin()->first) break;
    if (holds([m](std::size_t n, std::size_t i) { return i >= n - n % m; }))
      return fmt::format("only the last {} mod {} {}s", name, m, noun);
    if (holds([m](std::size_t n, std::size_t i) { return i < n - n % m; }) && first == 0)
      return fmt::format("all but the last {} mod {} {}s", name, m, noun);
    if (holds([&](std::size_t, std::size_t i) { return i >= first && i % m == first % m; }))
      return fmt::format("only the {}s at {}, {}, {} and so on", noun, first, first + m, first + 2 * m);
  }
  if (holds([&](std::size_t, std::size_t i) { return i == first; }))
    return fmt::format("only the {} at {}", noun, first);
  if (first > 0 && holds([&](std::size_t, std::size_t i) { return i >= first; }))
    return fmt::format("only the {}s from {} on", noun, first);
  for (const std::size_t width : vector_widths) {
    std::set<std::size_t> lanes;
    for (const auto& [size, own] : places) {
      for (const std::size_t place : own) lanes.insert(place % width);
    }
    if (2 * width < places.rbegin()->first && lanes.size() < width &&
        holds([&](std::size_t, std::size_t i) { return lanes.contains(i % width); }))
      return fmt::format("only the {}s in lanes {} of every {}", noun, fmt::join(lanes, ", "), width);
  }
  return "";
}

}  // namespace ulpgate
