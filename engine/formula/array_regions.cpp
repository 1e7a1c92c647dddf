// The regions of a formula with axes: one for each pattern of values, laid mostly along an axis that is
// reduced, and one for each family of structured matrices.
#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/patterns.hpp>
#include <ulpgate/engine/formula/codes.hpp>
#include <ulpgate/engine/formula/matrix_draws.hpp>
#include <ulpgate/engine/formula/regions.hpp>

namespace ulpgate::derived {
namespace {

constexpr std::size_t least_cases_of_a_family = 64;

// All but integers and oblong triangles, which keep their patterns.
bool has_families(const formula::Array& array) {
  return is_structured(array) && !array.integer && !array.indexes &&
         (array.has(formula::Structure::unitary) ||
          array.axes.back().extent == array.axes[array.axes.size() - 2].extent);
}

class DomainFiller {
 public:
  DomainFiller(SharedDomain domain, Scope scope)
      : domain_(std::move(domain)), scope_(scope), inputs_(signature().inputs_in(scope)) {}

  void operator()(const Pattern& pattern, const PatternedArrays::Choice& pattern_of, Random& random,
                  Draft item, std::optional<MatrixFamily::Way> way = {}) const {
    domain_->with_ranges(item.call(), [&](const std::vector<Range>& ranges) {
      for (const std::size_t i : inputs_) {
        if (signature().declared(i).indexes) {
          fill_indices(pattern, ranges[i], random, item[ArrayId{i}]);
        } else if (signature().declared(i).axes.empty()) {
          const std::span<double> parts = item[ArrayId{i}];
          for (double& part : parts)
            part = kept_in(ranges[i], number_for(pattern, ranges[i], random), random);
          const bool may_have_its_own_path = parts[0] == 0 || std::abs(parts[0]) == 1;
          if (parts.size() == 2 && may_have_its_own_path && random.chance(0.5)) parts[1] = 0;
        } else {
          fill_array(pattern_of(ArrayId{i}), i, ranges[i], random, item);
          if (is_structured(signature().declared(i)))
            shape_matrices(pattern_of(ArrayId{i}), way, i, ranges[i], random, item);
        }
      }
      for (const std::size_t i : inputs_) {
        if (way && signature().declared(i).is_solved_with && random.chance(0.5))
          multiply_right_sides(i, ranges, random, item);
      }
    });
    domain_->repair(item, scope_);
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
  const Signature& signature() const { return domain_->signature; }

  static double kept_in(const Range& range, double value, Random& random) {
    const double kept = range.fit(value, random);
    return kept != 0 && std::abs(kept) < range.swept.smallest
               ? range.fit(std::copysign(2 * range.swept.smallest, kept), random)
               : kept;
  }

  // Kernels have paths of their own for a factor of 0 or 1.
  static double number_for(const Pattern& pattern, const Range& range, Random& random) {
    if (&pattern == all_patterns().data() || range.code) return range.realistic(random);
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
    const bool is_realistic = &pattern == all_patterns().data();
    if (is_realistic && !range.code) {
      for (double& value : values) value = kept_in(range, range.realistic(random), random);
      return;
    }
    std::vector<std::size_t> extents = signature().inputs[input].seen_extents(item.call().sizes);
    std::vector<bool> is_summed;
    for (const formula::Axis& axis : std::span(signature().declared(input).axes)
                                         .last(extents.size() + 1 - signature().inputs[input].parts()))
      is_summed.push_back(axis.reduced);
    is_summed.resize(extents.size());
    // Bits that are no codes may be plain numbers too.
    if (range.code || (range.holds_bits && random.chance(0.5))) {
      if (extents.empty()) extents = {1};
      is_summed.resize(extents.size());
      extents.back() =
          static_cast<std::size_t>(std::ceil(static_cast<double>(extents.back()) * codes_in_a_word(range)));
      std::vector<double> numbers(product_of(extents));
      fill_lines(pattern, {0x1p-30, 0x1p15}, extents, is_summed, random, numbers);
      return encode(range, numbers, random, values);
    }
    const double least =
        is_floating(range.element) ? smallest_normal(range.element) * epsilon(range.element) : 1;
    fill_lines(pattern, {std::max(range.swept.smallest, least), std::max(range.swept.largest, least)},
               extents, is_summed, random, values);
    for (double& value : values) value = kept_in(range, value, random);
  }

  // Few patterns make a regular matrix, so such a one comes of any family while the other arrays follow
  // theirs.
  void shape_matrices(const Pattern& pattern, std::optional<MatrixFamily::Way> way, std::size_t input,
                      const Range& range, Random& random, Draft item) const {
    const Matrices matrices = domain_->matrices(input, item.call());
    if (!has_families(signature().declared(input))) return;
    if (!way && (&pattern == all_patterns().data() || !matrices.must_be_regular()))
      way = MatrixFamily::Way::realistic;
    if (!way) way = matrix_families()[random.below(matrix_families().size())].way;
    draw_matrices(matrices, *way, range, random, item[ArrayId{input}]);
  }

  // Any other right side has a huge solution if the matrix is nearly singular, and that hides an unstable
  // method.
  void multiply_right_sides(std::size_t matrix, const std::vector<Range>& ranges, Random& random,
                            Draft item) const {
    const formula::Array& a = signature().declared(matrix);
    const std::size_t leading = a.axes.size() - 1;
    for (const std::size_t i : inputs_) {
      const formula::Array& b = signature().declared(i);
      const bool is_right_side =
          !is_structured(b) && !b.integer && !b.indexes && b.axes.size() >= leading &&
          signature().inputs[i].parts() == signature().inputs[matrix].parts() &&
          std::ranges::equal(std::span(a.axes).first(leading), std::span(b.axes).first(leading), {},
                             &formula::Axis::extent, &formula::Axis::extent);
      if (!is_right_side) continue;
      multiply_by(domain_->matrices(matrix, item.call()), item[ArrayId{matrix}], item[ArrayId{i}]);
      for (double& value : item[ArrayId{i}]) value = kept_in(ranges[i], value, random);
    }
  }

  SharedDomain domain_;
  Scope scope_;
  std::vector<std::size_t> inputs_;
};

void add_families(const SharedDomain& domain, Scope scope, const std::vector<std::size_t>& inputs,
                  Operation& operation) {
  const DomainFiller filler(domain, scope);
  for (const auto& [way, name] : matrix_families()) {
    const auto is_unitary = [&](std::size_t i) {
      return domain->signature.declared(i).has(formula::Structure::unitary);
    };
    const auto is_regular = [&](std::size_t i) { return must_be_regular(domain->signature.declared(i)); };
    if ((way != MatrixFamily::Way::sparse && std::ranges::all_of(inputs, is_unitary)) ||
        (way == MatrixFamily::Way::patterned && std::ranges::none_of(inputs, is_regular)))
      continue;
    const auto generate = [filler, own = way](Random& random, Draft item) {
      const bool follows_pattern =
          own == MatrixFamily::Way::patterned || (own == MatrixFamily::Way::sparse && random.chance(0.5));
      const Pattern& pattern = all_patterns()[follows_pattern ? random.below(all_patterns().size()) : 0];
      filler(
          pattern, [&](ArrayId) -> const Pattern& { return pattern; }, random, item, own);
    };
    const auto contains = [domain, inputs, own = way](Item item) {
      return std::ranges::any_of(inputs, [&](std::size_t i) {
        return shows(domain->matrices(i, item.call()), own, item[ArrayId{i}]);
      });
    };
    operation.regions.push_back({.name = region_prefix(domain->signature, scope) + name,
                                 .generate = generate,
                                 .contains = contains,
                                 .scope = scope,
                                 .least_cases = scope == Scope::item ? least_cases_of_a_family : 0,
                                 .optional = true});
  }
}

void add_scope(const SharedDomain& domain, Scope scope, Operation& operation) {
  const Signature& signature = domain->signature;
  if (signature.inputs_in(scope).empty() && scope == Scope::call) return;
  const DomainFiller filler(domain, scope);
  PatternedArrays patterned{.prefix = region_prefix(signature, scope),
                            .scope = scope,
                            .fill = filler,
                            .is_realistic = [filler](Item item) { return filler.is_realistic(item); },
                            .sums = signature.formula.has_reduction(),
                            .sums_exponentials = signature.formula.exponentiates(),
                            .seeks_extremes = signature.formula.seeks_extremes()};
  std::vector<std::size_t> matrices;
  for (const std::size_t i : signature.inputs_in(scope)) {
    const formula::Array& array = signature.declared(i);
    if (has_families(array)) matrices.push_back(i);
    if (!array.axes.empty() && !array.indexes && !array.holds_bits && !must_be_regular(array))
      patterned.arrays.push_back(ArrayId{i});
  }
  const std::size_t first = operation.regions.size();
  add_pattern_regions(patterned, operation);
  if (matrices.empty()) return;
  // With no array to show a pattern, only the realistic region is left of them.
  if (patterned.arrays.empty()) operation.regions.resize(first + 1);
  add_families(domain, scope, matrices, operation);
}

}  // namespace

std::string region_prefix(const Signature& signature, Scope scope) {
  std::string names;
  for (const std::size_t i : signature.inputs_in(scope))
    names += (names.empty() ? "" : ", ") + signature.inputs[i].name;
  return scope == Scope::call ? names + ": " : "";
}

void add_array_regions(const SharedDomain& domain, Operation& operation) {
  for (const Scope scope : {Scope::item, Scope::call}) add_scope(domain, scope, operation);
}

}  // namespace ulpgate::derived
