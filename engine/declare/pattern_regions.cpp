// Chooses which array follows a region's pattern, along which axis, and what the other arrays hold meanwhile.
#include <ulpgate/engine/declare/patterns.hpp>

#include <cmath>

namespace ulpgate {
namespace {

constexpr double share_along_a_sum = 0.8;
// Few calls have a long sum, so a pattern that exposes terms runs along it.
constexpr std::size_t long_sum = 2048;
constexpr std::size_t far_longer = 16;

// A product of two sparse arrays is nearly always zero, so the other factor has no zeros.
constexpr Pattern dense{"no zeros",
                        [](Random& random, Magnitudes, std::span<double> row) {
                          for (double& value : row) value = random.sign() * random.uniform(1, 2);
                        },
                        [](std::span<const double>) { return true; }, true};

// exp(0) is exact, and so is a sum of such terms.
constexpr Pattern zeros{
    "zeros", [](Random&, Magnitudes, std::span<double> row) { std::ranges::fill(row, 0.0); },
    [](std::span<const double> row) { return std::ranges::count(row, 0.0) == std::ssize(row); }, true};

bool is_the_sparse_one(const Pattern& pattern) { return &pattern == &known_patterns().sparse; }

// An empty array shows every pattern.
bool first_line_shows(const Pattern& pattern, const std::vector<std::size_t>& extents,
                      std::span<const double> values) {
  if (values.empty() || extents.empty()) return values.empty() || pattern.shows(values);
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    // A line of one value shows nearly anything.
    if (extents[axis] == 1 && values.size() > 1) continue;
    const std::size_t step = product_of(std::span(extents).subspan(axis + 1));
    std::vector<double> line(extents[axis]);
    for (std::size_t i = 0; i < line.size(); ++i) line[i] = values[i * step];
    if (pattern.shows(line)) return true;
  }
  return false;
}

// Half of the time all arrays but one are Gaussian. Terms are exact only if all follow the pattern.
void fill_case(const PatternedArrays& patterned, const Pattern& pattern, Random& random, Draft item) {
  const std::vector<ArrayId>& arrays = patterned.arrays;
  const ArrayId chosen = arrays.empty() ? ArrayId{} : arrays[random.below(arrays.size())];
  // In a sum of several products, dense ones would hide a sparse one. Long sparse rows meet at their ends.
  const bool has_long_rows = std::ranges::max(item.call().sizes) >= shortest_long_row;
  const Pattern& others = is_the_sparse_one(pattern) && !(has_long_rows && random.index() % 2 == 0) ? dense
                          : pattern.exposes_terms || pattern.walks || random.chance(0.5)            ? pattern
                                                                                         : all_patterns()[0];
  patterned.fill(
      pattern, [&](ArrayId id) -> const Pattern& { return id == chosen ? pattern : others; }, random, item);
}

}  // namespace

void fill_lines(const Pattern& pattern, Magnitudes magnitudes, const std::vector<std::size_t>& extents,
                const std::vector<bool>& is_summed, Random& random, std::span<double> values) {
  std::size_t axis = extents.empty() ? 0 : random.below(extents.size());
  if (std::ranges::count(is_summed, true) > 0 && random.chance(share_along_a_sum)) {
    while (!is_summed[axis]) axis = random.below(extents.size());
  }
  if (pattern.walks) axis = std::ranges::max_element(extents) - extents.begin();
  for (std::size_t other = 0; other < is_summed.size() && pattern.exposes_terms; ++other) {
    if (is_summed[other] && extents[other] >= (is_summed[axis] ? far_longer * extents[axis] : long_sum))
      axis = other;
  }
  if (values.empty()) return;
  const std::size_t step = extents.empty() ? 1 : product_of(std::span(extents).subspan(axis + 1));
  std::vector<double> line(extents.empty() ? 1 : extents[axis]);
  for (std::size_t index = 0; index < values.size() / line.size(); ++index) {
    pattern.fill(random, magnitudes, line);
    const std::size_t first = index / step * step * line.size() + index % step;
    for (std::size_t i = 0; i < line.size(); ++i) {
      values[first + i * step] = std::abs(line[i]) < magnitudes.smallest
                                     ? 0
                                     : std::clamp(line[i], -magnitudes.largest, magnitudes.largest);
    }
  }
}

void add_pattern_regions(const PatternedArrays& arrays, Operation& operation) {
  const auto shared = std::make_shared<const PatternedArrays>(arrays);
  const auto specs = std::make_shared<const std::vector<ArraySpec>>(operation.arrays);
  const auto add = [&](const Pattern& pattern, bool exposes_terms) {
    const bool is_realistic = &pattern == all_patterns().data();
    const Predicate contains = [=, &pattern](Item item) {
      const auto shows = [&](ArrayId id) {
        const ArraySpec& array = (*specs)[static_cast<std::size_t>(id)];
        return first_line_shows(pattern, array.seen_extents(item.call().sizes), item[id]);
      };
      if (is_realistic || shared->arrays.empty()) return std::ranges::all_of(shared->arrays, shows);
      return std::ranges::any_of(shared->arrays, shows);
    };
    operation.regions.push_back(
        {.name = arrays.prefix + pattern.name,
         .generate = [shared, &pattern](Random& random,
                                        Draft item) { fill_case(*shared, pattern, random, item); },
         .contains = is_realistic && arrays.is_realistic ? arrays.is_realistic : contains,
         .scope = arrays.scope,
         .only_least_cases = pattern.walks,
         .optional = !is_realistic,
         .exposes_terms = exposes_terms && arrays.sums,
         .walks = pattern.walks,
         .rounds_at_random = pattern.rounds_at_random});
  };
  // The regions that expose terms come in the same order in both scopes, so a sparse item meets dense shared
  // arrays.
  for (const Pattern& pattern : all_patterns()) {
    const bool yields_to_dense = arrays.scope == Scope::call && is_the_sparse_one(pattern);
    if (is_the_sparse_one(pattern) && arrays.sums_exponentials) add(pattern_of_sparse_logits(), true);
    if (yields_to_dense) add(dense, true);
    add(pattern, (pattern.exposes_terms && !yields_to_dense) ||
                     (arrays.sums_exponentials && &pattern == &known_patterns().outlier));
  }
  if (arrays.scope == Scope::call) return;
  if (arrays.sums_exponentials) add(zeros, true);
  if (arrays.seeks_extremes) add(walking_pattern(), false);
}

void Operation::pattern_regions(const std::vector<ArrayId>& inputs, double smallest, double largest) {
  PatternedArrays patterned{.scope = (*this)[inputs.at(0)].scope, .arrays = inputs};
  for (const ArrayId id : inputs) patterned.prefix += (*this)[id].name + (id == inputs.back() ? ": " : ", ");
  patterned.fill = [=, specs = arrays](const Pattern&, const PatternedArrays::Choice& pattern_of,
                                       Random& random, Draft item) {
    for (const ArrayId id : inputs) {
      const ArraySpec& array = specs[static_cast<std::size_t>(id)];
      fill_lines(pattern_of(id), {smallest, std::min(largest, type_of(array.element).largest)},
                 array.seen_extents(item.call().sizes), {}, random, item[id]);
    }
  };
  add_pattern_regions(patterned, *this);
}

}  // namespace ulpgate
