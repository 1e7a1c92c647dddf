// Crosses special values, and searches for items whose terms are exact or zero.
#include <ulpgate/engine/generate/added_regions.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/summands.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t most_crossings = 4096;
constexpr std::size_t least_sum_cases = 64;
// A lost term must be this many times the tolerance. A realistic term may be far below the mean.
constexpr double margin_for_equal_terms = 4;
constexpr double margin_for_realistic_terms = 256;

bool has_only_numbers(const Operation& operation) {
  const auto is_number = [](const ArraySpec& array) {
    return array.role == Role::output || array.scope == Scope::call || array.size() == 1;
  };
  return operation.has_item_results() && !operation.has_sized_shapes() &&
         std::ranges::all_of(operation.arrays, is_number) &&
         sizes_are_valid(operation, {most_unplanned_items});
}

std::vector<double> values_to_cross(const Operation& operation, ArrayId array) {
  const Element element = operation[array].element;
  std::vector<double> values = operation[array].admitted;
  const double tiny = smallest_normal(element);
  for (const double size : {0.0, 1.0, 2.0, 0.5, tiny * epsilon(element), tiny, type_of(element).largest})
    values.insert(values.end(), {size, -size});
  return values;
}

// Counts through every combination, with the first input's values as the lowest digit.
Region crossed_specials(const Operation& operation, const std::vector<ArrayId>& inputs) {
  std::vector<std::vector<double>> values;
  double crossings = 1;
  for (const ArrayId array : inputs)
    crossings *= static_cast<double>(values.emplace_back(values_to_cross(operation, array)).size());
  const auto generate = [=, others = operation.first_region(Scope::item)->generate](Random& random,
                                                                                    Draft item) {
    others(random, item);
    std::uint64_t digits = crossings > most_crossings ? random.bits() : random.index();
    for (std::size_t i = 0; i < inputs.size(); digits /= values[i++].size())
      std::ranges::fill(item[inputs[i]], values[i][digits % values[i].size()]);
  };
  return {.name = AddedRegions::crossed_name,
          .generate = generate,
          .contains = [](Item) { return true; },
          .alone = operation.sums_items(),
          .least_cases = static_cast<std::size_t>(std::min<double>(crossings, most_crossings)),
          .optional = true};
}

// Tries items of plain numbers, and keeps one whose terms are zero and some whose terms lie on a coarse grid.
class TermSearch {
 public:
  explicit TermSearch(const Operation& operation)
      : operation_(operation), inputs_(operation.inputs_in(Scope::item)) {
    Random random(0);
    realistic_ = realistic_item(operation, equal_sizes(operation, 1), random);
    if (!in_domain(operation, Item(realistic_, 0))) return;
    budget = operation.budget.of(Item(realistic_, 0));
    // A kernel may take for granted what its realistic inputs have in common, so those are preferred.
    for (const bool only_realistic : {true, false}) {
      if (!exact_items.empty()) break;
      for (const double value : {1.0, 0.5, 0.75, 2.0, 3.0, 4.0, 16.0, 256.0, 1024.0, -1.0, -0.5})
        try_exact(filled(inputs_, value), only_realistic);
    }
    for (const double value : {0.0, 1.0}) {
      try_zero(filled(inputs_, value));
      for (const ArrayId array : inputs_) try_zero(filled({array}, value));
    }
  }

  double budget = 0;
  std::vector<Call> exact_items;
  std::optional<Call> zero_item;

 private:
  Call filled(const std::vector<ArrayId>& arrays, double value) const {
    Call call = realistic_;
    for (const ArrayId array : arrays) std::ranges::fill(call[array], value);
    return call;
  }

  std::vector<Wanted> terms_of(Call& call) const {
    return settle_call(operation_, call) ? plain_answer(operation_, Item(call, 0)) : std::vector<Wanted>();
  }

  void try_zero(Call call) {
    if (zero_item) return;
    const std::vector<Wanted> terms = terms_of(call);
    const auto is_zero = [](const Wanted& term) { return term.high == 0 && term.scale == 0; };
    if (!terms.empty() && std::ranges::all_of(terms, is_zero)) zero_item = std::move(call);
  }

  // All of one sign, since a relative measure leaves no room where terms cancel.
  void try_exact(Call call, bool only_realistic) {
    const std::vector<Wanted> terms = terms_of(call);
    if (terms.empty() || terms[0].high == 0 ||
        (!exact_items.empty() && std::signbit(terms[0].high) != negative_))
      return;
    if (only_realistic && !operation_.first_region(Scope::item)->contains(Item(call, 0))) return;
    Summands together = summands_;
    for (const Wanted& term : terms) together.add(term.high, term.low == 0, std::size_t{1} << top_octave);
    if (!together.is_exact(accumulator_roundoff(operation_))) return;
    summands_ = together;
    negative_ = std::signbit(terms[0].high);
    exact_items.push_back(std::move(call));
  }

  const Operation& operation_;
  Call realistic_;
  std::vector<ArrayId> inputs_;
  Summands summands_;
  bool negative_ = false;
};

// Where shapes vary, a stored item's first value stands for its whole array.
void copy_item(const Operation& operation, const Call& from, Draft item) {
  for (const ArrayId array : operation.inputs_in(Scope::item)) {
    if (from[array].empty()) continue;
    const std::span<double> values = item[array];
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = from[array][i % from[array].size()];
  }
}

// The most equal terms of which one is still `margin` times the tolerance of their sum.
std::size_t most_terms_within(const Operation& operation, double budget, double per_item, double margin) {
  const double room = 1 / (margin * epsilon(operation.format));
  const double terms = 2 * room / (budget + std::sqrt(budget * budget + 4 * per_item * room));
  return static_cast<std::size_t>(std::clamp(terms, 1.0, 0x1p32));
}

}  // namespace

AddedRegions::AddedRegions(const Operation& operation) {
  std::vector<ArrayId> crossed = operation.special_inputs;
  for (const ArrayId array : operation.arrays_of(Role::input)) {
    if (!operation[array].admitted.empty() && std::ranges::count(crossed, array) == 0)
      crossed.push_back(array);
  }
  std::erase_if(crossed, [&](ArrayId array) { return operation[array].scope == Scope::call; });
  if (crossed.size() > 1 && !operation.has_sized_shapes())
    regions.push_back(crossed_specials(operation, crossed));
  const auto add = [&](const char* name, const Generator& generate, std::size_t least_cases) {
    regions.push_back({.name = name,
                       .generate = generate,
                       .contains = [](Item) { return true; },
                       .least_cases = least_cases,
                       .optional = true});
    return regions.size() - 1;
  };
  if (const auto ends = operation.measure.strict ? find_range_ends(operation) : std::nullopt)
    add(range_ends_name, ends->generate, ends->cases);

  // No plan has calls of these two. What a kernel does decides them.
  if (has_only_numbers(operation) || (operation.has_sized_shapes() && !operation.formula.empty()))
    add(found_region, operation.first_region(Scope::item)->generate, 0);
  if (operation.input_space) add(enumerated_region, operation.first_region(Scope::item)->generate, 0);
  if (!operation.sums_items() || operation.references.empty()) return;

  const TermSearch search(operation);
  const double per_item = operation.budget.per_item;
  sums.longest_dense = most_terms_within(operation, search.budget, per_item, margin_for_realistic_terms);
  sums.most_terms = most_terms_within(operation, search.budget, per_item, margin_for_equal_terms);
  sums.longest_exact = most_terms_within(
      operation, exact_sum_budget(search.budget, per_item, 1U << top_octave), 0, margin_for_equal_terms);
  if (sums.longest_dense > std::size_t{2} << top_octave) return;

  if (!search.exact_items.empty()) {
    const auto exact = [&operation, items = search.exact_items](Random& random, Draft item) {
      copy_item(operation, items[random.below(items.size())], item);
    };
    sums.exact = add(exact_name, exact, least_sum_cases);
  }
  if (search.zero_item) {
    const auto sparse = [&operation, zero = *search.zero_item](Random& random, Draft item) {
      random.index() == SumProbes::zero_term ? copy_item(operation, zero, item)
                                             : operation.first_region(Scope::item)->generate(random, item);
    };
    sums.sparse = add(sparse_name, sparse, least_sum_cases);
  }
}

}  // namespace ulpgate
