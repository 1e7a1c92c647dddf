// Draws each planned call's items, and splits or shortens a call that would not fit in memory.
#include <ulpgate/engine/generate/planner.hpp>

#include <algorithm>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {

Planner::Planner(const Operation& operation, const std::vector<Region>& regions, std::size_t all,
                 std::uint32_t first_draw)
    : drawn(all), random(first_draw), operation_(operation), first_draw_(first_draw) {
  for (std::uint32_t i = 0; i < regions.size(); ++i) {
    if (regions[i].scope == Scope::call) {
      if (!regions[i].only_least_cases || shared_regions.empty()) shared_regions.push_back(i);
    } else if (!regions[i].only_least_cases) {
      item_regions.push_back(i);
      if (!regions[i].alone) mixable_regions.push_back(i);
    }
  }
  if (item_regions.empty())
    item_regions.push_back(static_cast<std::uint32_t>(index_of(regions, Scope::item, &Region::scope)));
  if (mixable_regions.empty()) mixable_regions.push_back(item_regions.front());
}

std::optional<Sizes> Planner::sizes_with(std::size_t index, std::size_t value) {
  Sizes sizes = operation_.sizes.size() > 1 ? usual_sizes(operation_, random) : Sizes(1);
  // A long size leaves room for little else, but one row alone would hide every fault in finding the next.
  for (std::size_t& size : sizes) size = value > last_small_size ? 2 + size % 2 : size;
  sizes[index] = value;
  return valid_sizes_near(operation_, sizes, index);
}

std::span<PlannedCall> Planner::add(const std::optional<Sizes>& sizes, std::size_t distinct,
                                    const RegionAt& region_at, std::optional<std::uint32_t> shared_region) {
  if (!sizes) return {};
  PlannedCall call{*sizes};
  if (!shared_regions.empty())
    call.shared = draw(shared_region ? *shared_region : shared_regions[random.below(shared_regions.size())]);
  // A prime. Only a count that cannot be less is ever longer with all its items different.
  constexpr std::size_t most_distinct_items = 4093;
  const Sizes listed = operation_.listed_sizes(*sizes, operation_.sizes[0].least > most_distinct_items
                                                           ? std::min(distinct, most_distinct_items)
                                                           : distinct);
  const std::size_t draws = operation_.views(listed);
  for (std::size_t i = 0; i < draws; ++i) call.items.push_back(draw(region_at(i)));
  cases += draws;
  work += work_of(operation_, listed);
  const std::size_t first = calls_.size();
  push_within_memory(std::move(call));
  return std::span(calls_).subspan(first);
}

void Planner::push_within_memory(PlannedCall call) {
  std::size_t& count = call.sizes[0];
  // An even number stays in front, so that no pair around a cut-off is parted.
  while (call.items.size() > 2 &&
         values_in(operation_, with_count(call.sizes, call.items.size())) > most_distinct_values) {
    PlannedCall front = call;
    front.items.resize(call.items.size() / 4 * 2 + (call.items.size() < 4 ? 2 : 0));
    front.sizes[0] = front.items.size();
    const bool repeats = count > call.items.size();
    call.items.erase(call.items.begin(), call.items.begin() + std::ssize(front.items));
    if (!repeats) count = call.items.size();
    push_within_memory(std::move(front));
  }
  const std::size_t fewest = std::max<std::size_t>(call.items.size(), 1);
  const auto is_too_large = [&] {
    return memory_for(operation_, call.sizes, call.items.size()) > most_call_memory ||
           (!operation_.splits_items() && operation_.work &&
            work_of(operation_, call.sizes) > most_call_work);
  };
  while (count > fewest && is_too_large()) count = std::max(count / 2 + (count > 2 ? 1 : 0), fewest);
  if (const auto sizes = valid_sizes_near(operation_, call.sizes, 0)) {
    call.sizes = *sizes;
    call.items.resize(std::min(call.items.size(), operation_.views(call.sizes)));
    calls_.push_back(std::move(call));
  }
}

std::span<PlannedCall> Planner::add_mixed(const std::optional<Sizes>& sizes, std::size_t distinct) {
  const std::size_t start = mixed_calls_++;
  return add(sizes, distinct,
             [&](std::size_t i) { return mixable_regions[(start + i) % mixable_regions.size()]; });
}

std::span<PlannedCall> Planner::add_pure(const std::optional<Sizes>& sizes, std::size_t distinct,
                                         std::uint32_t region, std::optional<std::uint32_t> shared_region) {
  return add(
      sizes, distinct, [region](std::size_t) { return region; }, shared_region);
}

std::optional<std::uint32_t> Planner::realistic_shared() const {
  return shared_regions.empty() ? std::nullopt : std::optional(shared_regions.front());
}

void make_brief(std::span<PlannedCall> calls, bool measures_invariance) {
  for (PlannedCall& call : calls) call.handling = {.brief = true, .measures_invariance = measures_invariance};
}

}  // namespace ulpgate
