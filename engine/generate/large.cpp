// Seeks the longest periods and the densest sample that a fixed amount of work allows. The choice depends on
// the sizes alone, so a case file need not hold it.
#include <ulpgate/engine/generate/large.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <utility>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

// Odd primes, so that no tile or wrapped offset lands on equal values. The last two are a last resort.
constexpr std::array<std::size_t, 12> periods{67, 61, 59, 31, 29, 13, 11, 7, 5, 3, 2, 1};
constexpr std::size_t shortest_fair_period = 3;

// A call gets these as a rule, and the most where nothing less will do.
constexpr double usual_inputs = 0x1p20;
constexpr double usual_outputs = 0x1p18;
constexpr double usual_operations = 0x1p25;
constexpr double many_inputs = 0x1p24;
constexpr double most_inputs = 0x1.1p25;
constexpr double most_operations = 0x1p28;
// A backward pass sums over the rows, so that none of the shape that a user names can repeat.
constexpr double more_inputs_if_named = 4;
constexpr double more_operations_if_named = 8;
// A reference in code cannot be sampled, so a few calls get more time.
constexpr double more_work_if_whole = 8;
constexpr std::size_t fewest_sampled = 4;
// Where no output can be sampled. That admits three matrices of 1,024 rows.
constexpr double most_whole_outputs = 0x1.9p21;
constexpr double most_whole_operations = 0x1p33;

constexpr double operations_of_an_mpfr_term = 8;
constexpr double operations_of_an_mpfr_value = 64;
constexpr double operations_to_draw = 8;
constexpr double operations_to_judge = 24;

double values_of(const Operation& operation, Role role, const Sizes& sizes) {
  double values = 0;
  for (const ArrayId id : operation.arrays_of(role)) values += operation[id].values(sizes);
  return values;
}

Counts all_positions(const Operation& operation, const Sizes& listed) {
  return mapped(operation.arrays_of(Role::output), [&](ArrayId id) { return operation[id].extents(listed); });
}

double values_of(const Counts& counts) {
  double values = 0;
  for (const std::vector<std::size_t>& axes : counts) values += static_cast<double>(product_of(axes));
  return values;
}

double operations_for(const Operation& operation, const Sizes& listed, const Counts& counts) {
  if (operation.work_of_part) return operation.work_of_part(listed, counts);
  return (operation.work ? operations_of_an_mpfr_term : operations_of_an_mpfr_value) *
         work_of(operation, listed);
}

// Halves the densest axis in turn. A long axis has more edges, and so keeps more positions.
Counts sampled_positions(const Operation& operation, const Sizes& listed, double allowance) {
  Counts all = all_positions(operation, listed);
  if (!operation.work_of_part || operation.has_graded_rule()) return all;
  std::vector<Counts> ever_sparser{all};
  const std::vector<ArrayId> outputs = operation.arrays_of(Role::output);
  for (Counts counts = all;; ever_sparser.push_back(counts)) {
    std::pair<double, std::size_t*> densest{};
    for (std::size_t output = 0; output < all.size(); ++output) {
      for (std::size_t axis = operation[outputs[output]].is_split ? 1 : 0; axis < all[output].size();
           ++axis) {
        std::size_t& count = counts[output][axis];
        const double density = static_cast<double>(count) / std::pow(std::bit_width(all[output][axis]), 2);
        if (count > 2 * fewest_sampled - 1 && density > densest.first) densest = {density, &count};
      }
    }
    if (densest.second == nullptr) break;
    *densest.second /= 2;
  }
  // What all outputs share, such as a row's sum, is spent whatever the sample.
  const double affordable =
      std::max(allowance * usual_operations, 1.5 * operations_for(operation, listed, ever_sparser.back()));
  const auto found = std::ranges::find_if(ever_sparser, [&](const Counts& counts) {
    return values_of(counts) <= std::min(allowance, 1.0) * usual_outputs &&
           operations_for(operation, listed, counts) <= affordable;
  });
  return found != ever_sparser.end() ? *found : ever_sparser.back();
}

// The ends, both sides of the larger powers of two, and then one anywhere in each of equal blocks.
std::set<std::size_t> positions_along(std::size_t extent, std::size_t count) {
  std::set<std::size_t> positions;
  if (count < extent) positions = {0, extent - 1};
  for (std::size_t power = std::bit_floor(extent - 1); count < extent && power > 1; power /= 2) {
    if (positions.size() + 2 <= count / 2 + 1) positions.insert({power - 1, power});
  }
  const std::size_t blocks = count - positions.size();
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t first = block * extent / blocks;
    positions.insert(first + mix(extent, block) % ((block + 1) * extent / blocks - first));
  }
  return positions;
}

std::vector<std::size_t> offsets_of(std::span<const std::size_t> extents,
                                    std::span<const std::size_t> counts) {
  std::vector<std::size_t> offsets{0};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    const std::set<std::size_t> positions = positions_along(extents[axis], counts[axis]);
    for (const std::size_t outer : std::exchange(offsets, {})) {
      for (const std::size_t position : positions) offsets.push_back(outer * extents[axis] + position);
    }
  }
  return offsets;
}

// Shortens the longest period, if one is longer than `least`. No two sizes share a long one.
bool shorten_a_period(const Operation& operation, std::size_t least, Sizes& listed) {
  std::size_t* longest = nullptr;
  for (std::size_t size = 0; size < listed.size(); ++size) {
    if (operation.may_repeat(size) && listed[size] > (longest != nullptr ? *longest : least))
      longest = &listed[size];
  }
  if (longest == nullptr) return false;
  *longest = *std::ranges::find_if(periods, [&](std::size_t period) {
    return period < *longest && (period <= shortest_fair_period || std::ranges::count(listed, period) == 0);
  });
  return true;
}

}  // namespace

std::optional<Sizes> listing_for(const Operation& operation, const Sizes& whole, double allowance) {
  Sizes listed = whole;
  while (shorten_a_period(operation, periods.front(), listed)) {
  }
  const auto inputs = [&] { return values_of(operation, Role::input, listed); };
  const auto is_usual = [&] {
    return inputs() <= allowance * usual_inputs &&
           values_of(operation, Role::output, listed) <= std::min(allowance, 1.0) * usual_outputs &&
           operations_for(operation, listed, all_positions(operation, listed)) <=
               allowance * usual_operations;
  };
  while (!is_usual() && shorten_a_period(operation, shortest_fair_period, listed)) {
  }
  const auto is_possible = [&](bool is_named) {
    if (!operation.work_of_part)
      return values_in(operation, listed) <= most_distinct_values &&
             work_of(operation, listed) <=
                 most_call_work * (operation.runs_reference_whole
                                       ? more_work_if_whole *
                                             (is_named ? more_operations_if_named : std::min(allowance, 1.0))
                                       : 1);
    if (operation.has_graded_rule())
      return inputs() <= most_inputs && values_of(operation, Role::output, listed) <= most_whole_outputs &&
             operations_in(operation, listed) <=
                 (allowance < 1 ? allowance * most_operations : most_whole_operations);
    return inputs() <= most_inputs * (is_named ? more_inputs_if_named : 1) &&
           operations_for(operation, listed, sampled_positions(operation, listed, 0)) <=
               most_operations * (is_named ? more_operations_if_named : 1);
  };
  while ((inputs() > many_inputs || !is_possible(false)) && shorten_a_period(operation, 1, listed)) {
  }
  return is_possible(allowance >= allowance_of_a_named_shape) ? std::optional(listed) : std::nullopt;
}

void enlarge(const Operation& operation, Call& call, const Sizes& whole, double allowance) {
  Enlargement large{whole, std::vector<std::vector<std::size_t>>(operation.arrays.size())};
  const Counts counts = sampled_positions(operation, call.sizes, allowance);
  const std::vector<ArrayId> outputs = operation.arrays_of(Role::output);
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    const std::vector<std::size_t> extents = operation[outputs[output]].seen_extents(call.sizes);
    const auto own = std::span(counts[output]).last(extents.size());
    if (product_of(own) < product_of(extents))
      large.samples[static_cast<std::size_t>(outputs[output])] = offsets_of(extents, own);
  }
  call.large = std::make_shared<const Enlargement>(std::move(large));
}

void watch(Call& call, const Place& place) {
  Enlargement large = *call.large;
  std::vector<std::size_t>& sample = large.samples[static_cast<std::size_t>(place.array)];
  if (sample.empty()) return;
  if (const auto next = std::ranges::lower_bound(sample, place.index);
      next == sample.end() || *next != place.index)
    sample.insert(next, place.index);
  large.watched = place;
  call.large = std::make_shared<const Enlargement>(std::move(large));
}

Call resized(const Operation& operation, const Call& call, const Sizes& whole) {
  Sizes listed = call.sizes;
  for (std::size_t size = 0; size < listed.size(); ++size) listed[size] = std::min(listed[size], whole[size]);
  Call smaller = crop(operation, call, listed, KeptEnd::front);
  enlarge(operation, smaller, whole);
  return smaller;
}

// Each value of the longer arrays is the listed one at its position, modulo the listed extents.
std::optional<Call> unfolded(const Operation& operation, const Call& call, double share) {
  const Sizes& whole = call.whole_sizes();
  if (static_cast<double>(memory_for(operation, whole, call.count())) > share * most_call_memory ||
      work_of(operation, operation.listed_sizes(whole, call.count())) > share * most_call_work)
    return {};
  Call plain = blank_call(operation, operation.listed_sizes(whole, call.count()));
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    const std::vector<std::size_t> from = operation[id].extents(call.sizes);
    const std::vector<std::size_t> to = operation[id].extents(plain.sizes);
    const Column& listed = call.column(id);
    Column& column = plain.column(id);
    if (!listed.remainders.empty()) column.remainders.resize(column.values.size());
    for (std::size_t i = 0; i < column.values.size(); ++i) {
      std::size_t source = 0;
      for (std::size_t axis = to.size(), rest = i, step = 1; axis-- > 0; rest /= to[axis], step *= from[axis])
        source += rest % to[axis] % from[axis] * step;
      column.values[i] = listed.values[source];
      if (!listed.remainders.empty()) column.remainders[i] = listed.remainders[source];
    }
  }
  return plain.count() < whole[0] ? repeat_items(operation, plain, whole[0]) : plain;
}

double price_of_listing(const Operation& operation, const Sizes& listed) {
  return operations_to_draw * values_of(operation, Role::input, listed) +
         operations_to_judge * values_of(operation, Role::output, listed) +
         operations_for(operation, listed, all_positions(operation, listed));
}

double price_of_large(const Operation& operation, const Sizes& listed, double allowance) {
  const Counts counts = sampled_positions(operation, listed, allowance);
  return operations_to_draw * values_of(operation, Role::input, listed) +
         operations_to_judge * values_of(counts) + operations_for(operation, listed, counts);
}

std::size_t memory_of_large(const Operation& operation, const Sizes& listed) {
  constexpr double bytes_of_an_input = 16;
  constexpr double bytes_of_an_output = 160;
  return static_cast<std::size_t>(
      bytes_of_an_input * values_of(operation, Role::input, listed) +
      bytes_of_an_output * std::min(values_of(operation, Role::output, listed),
                                    operation.has_graded_rule() ? most_whole_outputs : 2 * usual_outputs));
}

double operations_in(const Operation& operation, const Sizes& sizes) {
  return operation.work_of_part ? operation.work_of_part(sizes, all_positions(operation, sizes))
                                : work_of(operation, sizes);
}

double work_of_kernel(const Operation& operation, const Sizes& sizes) {
  return 1 + operations_in(operation, sizes) + values_in(operation, sizes);
}

double longest_array(const Operation& operation, const Sizes& sizes) {
  return std::ranges::max(
      mapped(operation.arrays, [&](const ArraySpec& array) { return array.values(sizes); }));
}

}  // namespace ulpgate
