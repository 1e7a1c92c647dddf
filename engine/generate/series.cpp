// Chooses the shapes at which a bias of a fraction of an ulp can show, and makes their calls.
#include <ulpgate/engine/generate/series.hpp>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

// No plan draws these: they lie above those of large calls.
constexpr std::uint32_t first_draw = 15U << 27U;
constexpr std::size_t most_distinct_items = 256;
constexpr std::size_t fewest_distinct_items = 4;
constexpr int octaves_of_a_class = 3;
// In the operations of a formula: what one call should cost, and what makes it a large one.
constexpr double usual_price = 0x1p18;
constexpr double dearest_listed_call = 0x1p24;
constexpr double allowance_if_large = 1.0 / 8;
// For each effort: what a series may cost, with enough calls for this many values.
constexpr std::array dearest_series{0x1p22, 0x1p24, 0x1p26};
constexpr double fewest_values = 32;
constexpr double fewest_calls = 4;
constexpr double enough_values = 1024;

std::size_t distinct_items(const Operation& operation, const Sizes& sizes) {
  std::size_t items = most_distinct_items;
  while (items > fewest_distinct_items &&
         price_of_listing(operation, operation.listed_sizes(sizes, items)) > usual_price)
    items /= 2;
  return items;
}

// For each class, the longest of those that have enough values.
std::set<Sizes> shapes_of_classes(const Sweep& sweep, Effort effort) {
  const Operation& operation = sweep.operation();
  const bool has_summed_size = std::ranges::any_of(
      places_below(operation.sizes.size()), [&](std::size_t size) { return !operation.may_repeat(size); });
  std::map<std::pair<std::size_t, int>, std::pair<std::pair<double, double>, Sizes>> best;
  for (const Sizes& sizes : sweep.planned_shapes()) {
    const Sizes listed = operation.listed_sizes(sizes, distinct_items(operation, sizes));
    const auto values = static_cast<double>(operation.results(listed) * operation.result_size(listed));
    const double price = price_of_listing(operation, listed) + values_in(operation, sizes);
    if (values == 0 || std::ranges::min(sizes) == 0 ||
        price * std::max(fewest_calls, fewest_values / values) >
            dearest_series.at(static_cast<std::size_t>(effort)))
      continue;
    for (std::size_t size = 0; size < sizes.size(); ++size) {
      if (has_summed_size && operation.may_repeat(size)) continue;
      const int length =
          has_summed_size ? static_cast<int>(std::bit_width(sizes[size])) / octaves_of_a_class : 0;
      const double reach = has_summed_size ? static_cast<double>(sizes[size]) : -price;
      auto& held = best[{has_summed_size ? size : 0, length}];
      held = std::max(held, {{std::min(values, enough_values), reach}, sizes});
    }
  }
  std::set<Sizes> shapes;
  for (const auto& [group, held] : best) shapes.insert(held.second);
  return shapes;
}

}  // namespace

bool has_rounding_tests(const Operation& operation, const std::string& backend) {
  return operation.arithmetic.is_tested &&
         std::ranges::none_of(operation.configured_budgets, [&](const auto& budget) {
           return budget.backend.empty() || budget.backend == backend;
         });
}

std::optional<CallSeries> series_of(const Sweep& sweep, const Batch& batch) {
  if (batch.regions.empty()) return {};
  const std::uint32_t region = batch.regions[0];
  const bool is_shared_alike = batch.shared_region == sweep.first_region(Scope::call) ||
                               batch.shared_region == sweep.partner_of(region);
  if (!sweep.regions()[region].rounds_at_random || !is_shared_alike ||
      std::ranges::count(batch.regions, region) != std::ssize(batch.regions) ||
      std::ranges::count(batch.call.strides, 0, &Stride::step) > 0)
    return {};
  return CallSeries{region, batch.call.whole_sizes(), batch.call.strides};
}

std::vector<CallSeries> plan_series(const Sweep& sweep, Effort effort) {
  std::vector<CallSeries> all;
  for (const Sizes& sizes : shapes_of_classes(sweep, effort)) {
    for (std::uint32_t region = 0; region < sweep.regions().size(); ++region) {
      if (sweep.regions()[region].rounds_at_random && sweep.regions()[region].scope == Scope::item)
        all.push_back({region, sizes});
    }
  }
  return all;
}

std::optional<PlannedCall> plan_call_of(const Sweep& sweep, const CallSeries& series, std::uint32_t number) {
  const Operation& operation = sweep.operation();
  const std::size_t distinct = distinct_items(operation, series.sizes);
  const double price = price_of_listing(operation, operation.listed_sizes(series.sizes, distinct));
  const bool fits =
      memory_for(operation, series.sizes, distinct) <= most_call_memory / 4 && price <= dearest_listed_call;
  const bool is_large = !fits && series.strides.empty();
  const std::optional<Sizes> listed =
      is_large ? listing_for(operation, series.sizes, allowance_if_large) : series.sizes;
  if (!listed) return {};
  // The shared arrays follow the pattern in every other call.
  const std::optional<std::uint32_t> shared =
      number % 2 == 0 ? sweep.partner_of(series.region) : std::nullopt;
  PlannedCall call =
      sweep.plan_sample(series.region, *listed, is_large ? most_distinct_items : distinct, number, shared);
  for (Draw& draw : call.items) draw.index += first_draw;
  if (call.shared) call.shared->index += first_draw;
  call.handling.brief = true;
  call.price = price + values_in(operation, series.sizes);
  if (!is_large) return call;
  call.listed = std::exchange(call.sizes, series.sizes);
  call.allowance = allowance_if_large;
  call.price = price_of_large(operation, call.listed, call.allowance) + values_in(operation, series.sizes);
  return call;
}

}  // namespace ulpgate
