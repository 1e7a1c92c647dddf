// Compares two declarations by what they state, and then by what their code does on a few cases.
#include <ulpgate/engine/declare/catalog.hpp>

#include <algorithm>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t probed_size = 3;

template <class Function>
bool same_code(const Function& a, const Function& b) {
  return a.target_type() == b.target_type();
}

template <class List, class Key>
bool same_by(const List& a, const List& b, Key key) {
  return std::ranges::equal(a, b, {}, key, key);
}

std::string stated_difference(const Operation& a, const Operation& b) {
  const auto array_key = [](const ArraySpec& array) {
    std::vector<std::optional<std::size_t>> shape;
    for (const Extent& axis : array.axes) shape.push_back(axis.fixed());
    return std::tuple(array.name, shape, array.element, array.scope, array.role, array.stride_type,
                      array.strided_axes, array.updates, array.admitted.size());
  };
  const auto size_key = [](const SizeSpec& size) {
    return std::tie(size.name, size.least, size.most, size.coupling);
  };
  if (!same_by(a.arrays, b.arrays, array_key) || !same_by(a.sizes, b.sizes, size_key))
    return "list of arrays";
  if (a.budget.meaning != b.budget.meaning || a.budget.per_item != b.budget.per_item) return "budget";
  if (a.measure.meaning != b.measure.meaning || !same_code(a.decode, b.decode)) return "measure";
  if (a.domain.meaning != b.domain.meaning) return "domain";
  if (!same_by(a.regions, b.regions, &Region::name) || a.cases != b.cases ||
      a.known_cases.size() != b.known_cases.size())
    return "list of regions";
  if (!same_by(a.cutoffs, b.cutoffs,
               [](const Cutoff& cutoff) { return std::tie(cutoff.quantity, cutoff.value); }))
    return "list of cut-offs";
  if (!same_by(a.rules, b.rules, &Rule::name) || !same_by(a.pools, b.pools, &Pool::budget))
    return "list of rules";
  return a.formula == b.formula ? "" : "formula";
}

// A copy that was then given other code is as different as a new declaration may be.
bool is_copy(const Operation& a, const Operation& b) {
  return a.lineage == b.lineage && same_code(a.domain.contains, b.domain.contains) &&
         same_code(a.budget.of, b.budget.of) &&
         std::ranges::equal(a.references, b.references, same_code<Reference>);
}

Call draw_from(const Operation& operation, std::size_t region) {
  Sizes sizes;
  for (const SizeSpec& size : operation.sizes)
    sizes.push_back(std::clamp(probed_size, size.least, size.most));
  const Region& drawn = operation.regions[region];
  Random random(region);
  if (!operation.splits_items() && drawn.count) sizes[0] = drawn.count(random);
  return realistic_item(operation, sizes, random, &drawn);
}

std::vector<double> reference_on(const Operation& operation, const Call& call) {
  std::vector<double> values;
  for (const Wanted& one : plain_answer(operation, Item(call, 0)))
    values.insert(values.end(), {one.high, one.scale, one.allowance});
  return values;
}

std::string probed_difference(const Operation& a, const Operation& b) {
  const auto same_column = [](const Column& x, const Column& y) {
    return std::ranges::equal(x.values, y.values, same_value);
  };
  for (std::size_t region = 0; region < a.regions.size(); ++region) {
    const Call call = draw_from(a, region);
    const Item item(call, 0);
    if (!std::ranges::equal(call.columns, draw_from(b, region).columns, same_column))
      return "list of regions";
    if (in_domain(a, item) != in_domain(b, item)) return "domain";
    if (!in_domain(a, item) || !sizes_are_valid(a, call.sizes)) continue;
    if (a.budget.of(item) != b.budget.of(item)) return "budget";
    if (!std::ranges::equal(reference_on(a, call), reference_on(b, call), same_value)) return "reference";
  }
  return "";
}

}  // namespace

std::string first_difference(const Operation& a, const Operation& b) {
  const std::string stated = stated_difference(a, b);
  return !stated.empty() || is_copy(a, b) ? stated : probed_difference(a, b);
}

}  // namespace ulpgate
