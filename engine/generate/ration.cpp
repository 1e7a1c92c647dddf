// Holds a plan to the time that its effort promises. Most plans fit as they are. Fixed sizes, many axes or a
// costly formula can make even the short calls dear, and then the dearest are thinned the most.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/generate/plan.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

// For each effort, in the operations of a formula.
constexpr std::array<double, 3> rations{0x1p29, 0x1p31, 0x1p34};
constexpr double usual_cases = 24'000;
constexpr double price_of_any_call = 0x1p11;
constexpr double price_of_a_repeated_value = 2;
// No call may take more of a quick ration, as long as sampling its outputs makes it cheaper.
constexpr double dearest_plain_call = 0x1p26;

// A call that cannot be listed whole becomes a large one. Its price is infinite if it cannot be that either.
double fitted_price(const Operation& operation, const std::vector<Region>& regions, bool is_never_small,
                    PlannedCall& call) {
  const double price = price_of_listing(operation, operation.listed_sizes(call.sizes, call.items.size())) +
                       price_of_a_repeated_value * values_in(operation, call.sizes);
  const bool fits =
      !is_never_small && memory_for(operation, call.sizes, call.items.size()) <= most_call_memory;
  if (fits && (price <= dearest_plain_call || !operation.work_of_part)) return price_of_any_call + price;
  const std::optional<Sizes> listed = listing_for(operation, call.sizes, call.allowance = 1.0 / 4);
  if (!listed) return HUGE_VAL;
  call.listed = *listed;
  // Where the count is all that is large, its items are what the call is for.
  if (operation.splits_items() && (!operation.has_sized_shapes() || call.items.size() < call.listed[0]))
    call.listed[0] = call.items.size();
  call.items.resize(operation.views(call.listed));
  call.straddled.reset();
  const auto evaluates = [&](Draw draw) {
    return draw.region < regions.size() && regions[draw.region].evaluates;
  };
  if (price > dearest_plain_call && operation.has_sized_shapes() &&
      (std::ranges::any_of(call.items, evaluates) || (call.shared && evaluates(*call.shared))))
    return HUGE_VAL;
  return price_of_any_call + price_of_large(operation, call.listed, call.allowance) +
         values_in(operation, call.sizes) / 4;
}

// A slow reference must not lose the cases at its own comparisons, which are planned last.
bool is_at_a_branch(const Operation& operation, const std::vector<Region>& regions, const PlannedCall& call) {
  const auto is_steered = [&](Draw draw) {
    return draw.region < regions.size() && regions[draw.region].aims_at_a_derived_value;
  };
  return !operation.branches.empty() && !operation.has_sized_shapes() &&
         std::ranges::any_of(call.items, is_steered);
}

// The most that each octave of prices may spend, if those that need less leave the rest to the others.
double even_share(const std::map<int, double>& octaves, double ration) {
  std::vector<double> needs;
  needs.reserve(octaves.size());
  for (const auto& [octave, need] : octaves) needs.push_back(need);
  std::ranges::sort(needs);
  for (std::size_t i = 0; i < needs.size(); ration -= needs[i++]) {
    if (const double share = ration / static_cast<double>(needs.size() - i); needs[i] > share) return share;
  }
  return HUGE_VAL;
}

}  // namespace

std::vector<PlannedCall> within_ration(const Operation& operation, const std::vector<Region>& regions,
                                       std::vector<PlannedCall> plan, Effort effort) {
  const bool is_never_small = values_in(operation, equal_sizes(operation, 1)) > 4 * most_distinct_values;
  std::vector<double> prices;
  std::map<int, double> octaves;
  // No region that a sweep must reach may lose its cheapest call.
  std::map<std::uint32_t, std::size_t> cheapest;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    if (std::isinf(prices.emplace_back(fitted_price(operation, regions, is_never_small, plan[i])))) continue;
    octaves[std::ilogb(prices[i])] += prices[i];
    const auto note = [&](Draw draw) {
      if (draw.region >= regions.size() || regions[draw.region].optional) return;
      std::size_t& held = cheapest.try_emplace(draw.region, i).first->second;
      if (prices[i] < prices[held]) held = i;
    };
    if (std::ranges::count(plan[i].sizes, 0) > 0) continue;
    std::ranges::for_each(plan[i].items, note);
    if (plan[i].shared) note(*plan[i].shared);
  }
  // A declaration that asks for more cases than usual gets the time for them.
  const double asked =
      operation.work_of_part ? 1 : std::max(1.0, static_cast<double>(operation.cases) / usual_cases);
  const double share = even_share(octaves, asked * rations.at(static_cast<std::size_t>(effort)));
  std::vector<PlannedCall> kept;
  std::map<int, double> credit;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    if (std::isinf(prices[i])) continue;
    const int octave = std::ilogb(prices[i]);
    // A random part of a call ahead, so that the calls that are kept do not fall in step with the plan's
    // turns.
    const double ahead = static_cast<double>(mix(0, i) % 1024) / 1024;
    double& own = credit[octave] += std::min(share / octaves[octave], 1.0);
    const bool is_needed = std::ranges::any_of(cheapest, [i](const auto& one) { return one.second == i; }) ||
                           is_at_a_branch(operation, regions, plan[i]);
    if (own + ahead < 1 && !is_needed) continue;
    own -= 1;
    plan[i].price = is_needed ? 0 : prices[i];
    kept.push_back(std::move(plan[i]));
  }
  std::size_t cases = 0;
  for (PlannedCall& call : kept) call.first_case = std::exchange(cases, cases + call.items.size());
  return kept;
}

}  // namespace ulpgate
