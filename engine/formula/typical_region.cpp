// The region that `typical` describes. It takes the Gaussian one's place as the realistic region.
#include <algorithm>
#include <cmath>

#include <ulpgate/engine/formula/regions.hpp>

namespace ulpgate::derived {
namespace {

// The first and the last quantile lie so many deviations from the median.
constexpr double farthest_deviation = 4;

double draw_from(const std::vector<double>& quantiles, const Range& range, Random& random) {
  const auto last = static_cast<double>(quantiles.size() - 1);
  const double place = std::clamp((random.gaussian() / farthest_deviation + 1) / 2, 0.0, 1.0) * last;
  const auto below = static_cast<std::size_t>(std::min(place, last - 1));
  const double value = range.fit(
      std::lerp(quantiles[below], quantiles[below + 1], place - static_cast<double>(below)), random);
  return range.side_of_swept(value) < 0 ? range.nearest_to(std::copysign(2 * range.swept.smallest, value))
                                        : value;
}

// Where `require` cuts the quantiles off, values are moved, and may come to lie anywhere.
bool lie_within(const std::vector<double>& quantiles, const Range& range, std::span<const double> values) {
  if (!range.holds(quantiles.front()) || !range.holds(quantiles.back())) return true;
  const double lowest = round_to(range.element, quantiles.front()) - 2 * range.swept.smallest;
  const double highest = round_to(range.element, quantiles.back()) + 2 * range.swept.smallest;
  return std::ranges::all_of(values, [&](double value) { return lowest <= value && value <= highest; });
}

void add_region(const SharedDomain& domain, Scope scope, Operation& operation) {
  const Signature& signature = domain->signature;
  std::vector<std::size_t> inputs = signature.inputs_in(scope);
  const bool has_others = std::erase_if(inputs, [&](std::size_t i) {
                            return signature.declared(i).typical.empty() || signature.declared(i).indexes;
                          }) > 0;
  if (inputs.empty()) return;
  const auto gaussian = std::ranges::find(operation.regions, scope, &Region::scope);
  if (gaussian == operation.regions.end()) return;
  Region region = *gaussian;
  gaussian->optional = true;
  region.name.replace(region.name.rfind(' ') + 1, std::string::npos, "typical");
  region.generate = [=, others = gaussian->generate](Random& random, Draft item) {
    if (has_others) others(random, item);
    domain->with_ranges(item.call(), [&](const std::vector<Range>& ranges) {
      for (const std::size_t i : inputs) {
        const std::vector<double>& quantiles = domain->signature.declared(i).typical;
        for (double& value : item[ArrayId{i}]) value = draw_from(quantiles, ranges[i], random);
      }
    });
    domain->repair(item, scope);
  };
  region.contains = [=](Item item) {
    return domain->with_ranges(item.call(), [&](const std::vector<Range>& ranges) {
      return std::ranges::all_of(inputs, [&](std::size_t i) {
        const bool is_moved = domain->signature.formula.has_pins(domain->signature.formula.inputs()[i]);
        return is_moved || lie_within(domain->signature.declared(i).typical, ranges[i], item[ArrayId{i}]);
      });
    });
  };
  operation.regions.insert(gaussian, std::move(region));
}

}  // namespace

void add_typical_regions(const SharedDomain& domain, Operation& operation) {
  for (const Scope scope : {Scope::item, Scope::call}) add_region(domain, scope, operation);
}

}  // namespace ulpgate::derived
