// Gathers items inside a configured domain, and makes cases by mixing, scaling and joining them.
#include <ulpgate/engine/generate/domain_search.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t searched_size = 8;
constexpr std::uint32_t draws_a_region = 512;
constexpr std::size_t most_kept_a_region = 32;
// One region may lie wholly outside, and still show its trait when it is scaled into the domain.
constexpr double widest_scaling = 0x1p40;

// From 1 to 2, so that the steps are even.
Path line_between(const Operation& operation, const Call& from, const Call& to) {
  return {1, 2, [&operation, &from, &to](double at, Draft item) {
            for (const ArrayId array : operation.inputs_in(Scope::item)) {
              std::ranges::transform(from[array], to[array], item[array].begin(),
                                     [at](double a, double b) { return std::lerp(a, b, at - 1); });
            }
          }};
}

}  // namespace

Sizes searched_sizes(const Operation& operation) { return equal_sizes(operation, searched_size); }

DomainSearch::DomainSearch(const Operation& operation, const std::vector<Region>& regions, std::uint64_t seed)
    : operation_(operation), regions_(regions), members_(regions.size()), crossings_(regions.size()) {
  gather(seed);
  for (std::size_t region = 0; region < regions.size(); ++region) {
    for (std::size_t i = 0; i < inside_.size() && regions[region].scope == Scope::item; ++i) {
      if (regions[region].contains(Item(inside_[i], 0))) members_[region].push_back(i);
    }
  }
  for (std::size_t cutoff = 0; cutoff < operation.cutoffs.size(); ++cutoff) find_crossing(cutoff);
}

void DomainSearch::gather(std::uint64_t seed) {
  Call call = blank_call(operation_, operation_.sizes_of_one_item(searched_sizes(operation_)));
  const Draft item(call, 0);
  if (const auto shared = std::ranges::find(regions_, Scope::call, &Region::scope);
      shared != regions_.end()) {
    Random random(seed);
    shared->generate(random, item);
    settle_inputs(operation_, item, Scope::call);
  }
  for (const Region& region : regions_) {
    if (region.scope == Scope::call || region.count || region.only_least_cases) continue;
    const std::size_t enough = inside_.size() + most_kept_a_region;
    for (std::uint32_t draw = 0; draw < draws_a_region && inside_.size() < enough; ++draw) {
      Random random(mix(seed, region.name), draw);
      clear_inputs(operation_, item, Scope::item);
      region.generate(random, item);
      settle_inputs(operation_, item, Scope::item);
      if (is_allowed(operation_, item)) inside_.push_back(call);
    }
  }
}

void DomainSearch::find_crossing(std::size_t cutoff) {
  const std::vector<std::size_t>& below = members_[side_region(operation_, cutoff, Side::below)];
  const std::vector<std::size_t>& above = members_[side_region(operation_, cutoff, Side::above)];
  if (below.empty() || above.empty()) return;
  Cutoff within = operation_.cutoffs[cutoff];
  within.path = [this, &below, &above](Random& random) {
    const Call& from = inside_[below[random.below(below.size())]];
    return line_between(operation_, from, inside_[above[random.below(above.size())]]);
  };
  for (const Side side : all_sides)
    crossings_[side_region(operation_, cutoff, side)] = cutoff_region(operation_, within, side).generate;
}

void DomainSearch::generate(std::uint32_t region, Random& random, Draft item) const {
  if (const std::optional<Generator>& crossing = crossings_[region]) return (*crossing)(random, item);
  if (!regions_[region].count) regions_[region].generate(random, item);
  if (inside_.empty()) return;
  const std::vector<std::size_t>& members = members_[region];
  const bool takes_a_member = !members.empty() && random.chance(0.5);
  const Call& other =
      inside_[takes_a_member ? members[random.below(members.size())] : random.below(inside_.size())];
  const double factor =
      std::exp2(std::round(std::log2(random.logarithmic(1 / widest_scaling, widest_scaling))));
  const bool scales = random.chance(0.5);
  for (const ArrayId array : operation_.inputs_in(Scope::item)) {
    if (takes_a_member || (!scales && random.chance(0.5))) {
      std::ranges::copy(other[array], item[array].begin());
    } else if (scales) {
      for (double& value : item[array]) value *= factor;
    }
  }
}

}  // namespace ulpgate
