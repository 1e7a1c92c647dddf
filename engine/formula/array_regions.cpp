// The regions of a formula with axes: one for each pattern of values, laid mostly along an axis that is
// reduced.
#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/walk.hpp>
#include <ulpgate/engine/formula/regions.hpp>

namespace ulpgate::derived {
namespace {

constexpr double share_along_a_reduction = 0.8;

const Pattern& pattern_named(std::string_view name) {
  return *std::ranges::find(all_patterns(), name, &Pattern::name);
}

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

// The axes of what one item sees of an input.
std::vector<std::size_t> view_axes(const ArraySpec& array, const Call& call) {
  std::vector<std::size_t> axes = array.axes(call.sizes());
  if (array.has_items()) axes.erase(axes.begin());
  return axes;
}

class PatternFiller {
 public:
  PatternFiller(SharedDomain domain, Scope scope)
      : domain_(std::move(domain)), scope_(scope), inputs_(layout().inputs_in(scope)) {
    for (const std::size_t i : inputs_) {
      if (!layout().declared(i).axes.empty() && !layout().declared(i).indexes) patterned_.push_back(i);
    }
  }

  const std::vector<std::size_t>& inputs() const { return inputs_; }

  // Half of the time all arrays but one are Gaussian. Terms are exact only if all follow the pattern.
  void fill(const Pattern& pattern, Random& random, Draft item) const {
    const std::size_t chosen = patterned_.empty() ? 0 : patterned_[random.below(patterned_.size())];
    const bool is_sparse = &pattern == &pattern_named("sparse");
    const Pattern& others = is_sparse ? dense
                            : pattern.exposes_terms || pattern.walks || random.chance(0.5)
                                ? pattern
                                : all_patterns()[0];
    domain_->with_ranges(item.call(), [&](const std::vector<Range>& ranges) {
      for (const std::size_t i : inputs_) {
        if (layout().declared(i).indexes) {
          fill_indices(pattern, ranges[i], random, item[ArrayId{i}]);
        } else if (layout().declared(i).axes.empty()) {
          item[ArrayId{i}][0] = kept_in(ranges[i], number_for(pattern, ranges[i], random), random);
        } else {
          fill_array(i == chosen ? pattern : others, i, ranges[i], random, item);
        }
      }
    });
    domain_->repair(item, scope_);
  }

  bool shows(const Pattern& pattern, Item item) const {
    return patterned_.empty() || std::ranges::any_of(patterned_, [&](std::size_t i) {
             return shows_along_an_axis(pattern, view_axes(layout().inputs[i], item.call()),
                                        item[ArrayId{i}]);
           });
  }

  bool is_realistic(Item item) const {
    return domain_->with_ranges(item.call(), [&](const std::vector<Range>& ranges) {
      return std::ranges::all_of(inputs_, [&](std::size_t i) {
        return std::ranges::all_of(item[ArrayId{i}],
                                   [&](double value) { return ranges[i].is_realistic(value); });
      });
    });
  }

 private:
  const Layout& layout() const { return domain_->layout; }

  static double kept_in(const Range& range, double value, Random& random) {
    const double kept = range.fit(value, random);
    return kept != 0 && std::abs(kept) < range.swept.smallest
               ? range.fit(std::copysign(2 * range.swept.smallest, kept), random)
               : kept;
  }

  // Kernels have paths of their own for a factor of 0 or 1.
  static double number_for(const Pattern& pattern, const Range& range, Random& random) {
    if (&pattern == all_patterns().data()) return range.realistic(random);
    if (pattern.exposes_terms) return random.sign();
    const double wide = random.logarithmic(std::max(range.swept.smallest, smallest_normal(range.element)),
                                           std::max(range.swept.largest, 1.0));
    return random.pick(
        {0.0, 0.0, 1.0, -1.0, range.realistic(random), range.realistic(random), random.sign() * wide});
  }

  // Anywhere, at the ends of their range, or among a few values, which gives ties.
  static void fill_indices(const Pattern& pattern, const Range& range, Random& random,
                           std::span<double> values) {
    const auto any = [&] {
      return std::min(std::floor(random.uniform(range.lower, range.upper + 1)), range.upper);
    };
    const std::array few{range.lower, range.upper, any(), any()};
    const std::size_t choices = &pattern == all_patterns().data() ? 0 : random.below(few.size() + 1);
    for (double& value : values) value = choices == 0 ? any() : few[few.size() - 1 - random.below(choices)];
  }

  void fill_array(const Pattern& pattern, std::size_t input, const Range& range, Random& random,
                  Draft item) const {
    const std::span<double> values = item[ArrayId{input}];
    if (&pattern == all_patterns().data()) {
      for (double& value : values) value = kept_in(range, range.realistic(random), random);
      return;
    }
    const std::vector<std::size_t> axes = view_axes(layout().inputs[input], item.call());
    const std::span<const formula::Axis> declared =
        std::span(layout().declared(input).axes).last(axes.size());
    std::size_t axis = axes.empty() ? 0 : random.below(axes.size());
    if (std::ranges::any_of(declared, &formula::Axis::reduced) && random.chance(share_along_a_reduction)) {
      while (!declared[axis].reduced) axis = random.below(axes.size());
    }
    if (pattern.walks) axis = longest_axis(axes);
    const double least =
        is_floating(range.element) ? smallest_normal(range.element) * epsilon(range.element) : 1;
    fill_along(pattern, random, {std::max(range.swept.smallest, least), std::max(range.swept.largest, least)},
               axes, axis, values);
    for (double& value : values) value = kept_in(range, value, random);
  }

  SharedDomain domain_;
  Scope scope_;
  std::vector<std::size_t> inputs_;
  std::vector<std::size_t> patterned_;
};

void add_scope(const SharedDomain& domain, Scope scope, Operation& operation) {
  const auto filler = std::make_shared<const PatternFiller>(domain, scope);
  if (filler->inputs().empty() && scope == Scope::call) return;
  const std::string prefix = region_prefix(domain->layout, scope);

  const bool sums_exponentials = domain->layout.formula.exponentiates();
  const auto add = [&](const Pattern& pattern, bool exposes_terms) {
    const bool is_realistic = &pattern == all_patterns().data();
    operation.regions.push_back(
        {.name = prefix + pattern.name,
         .generate = [filler, &pattern](Random& random, Draft item) { filler->fill(pattern, random, item); },
         .contains =
             [=, &pattern](Item item) {
               return is_realistic ? filler->is_realistic(item) : filler->shows(pattern, item);
             },
         .scope = scope,
         .only_least_cases = pattern.walks,
         .optional = !is_realistic,
         .exposes_terms = exposes_terms && domain->layout.formula.has_reduction(),
         .walks = pattern.walks});
  };
  // The regions that expose terms come in the same order in both scopes, so a sparse item meets dense shared
  // arrays.
  for (const Pattern& pattern : all_patterns()) {
    const bool yields_to_dense = scope == Scope::call && &pattern == &pattern_named("sparse");
    if (yields_to_dense) add(dense, true);
    add(pattern, (pattern.exposes_terms && !yields_to_dense) ||
                     (sums_exponentials && &pattern == &pattern_named("one outlier")));
  }
  if (sums_exponentials && scope == Scope::item) add(zeros, true);
  if (domain->layout.formula.seeks_extremes() && scope == Scope::item) add(walking_pattern(), false);
}

}  // namespace

std::string region_prefix(const Layout& layout, Scope scope) {
  std::string names;
  for (const std::size_t i : layout.inputs_in(scope))
    names += (names.empty() ? "" : ", ") + layout.inputs[i].name;
  return scope == Scope::call ? names + ": " : "";
}

void add_array_regions(const SharedDomain& domain, Operation& operation) {
  for (const Scope scope : {Scope::item, Scope::call}) add_scope(domain, scope, operation);
}

}  // namespace ulpgate::derived
