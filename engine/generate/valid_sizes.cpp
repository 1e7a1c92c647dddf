// Seeks sizes that meet an operation's conditions, as near as may be to those that a plan wants. A size of 0
// meets most conditions and tests the least, so it is a last resort.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

// Up to here each value is tried. Beyond, only multiples are.
constexpr std::size_t farthest_step = 256;
constexpr std::size_t largest_unit = std::size_t{1} << 20U;

// A little more keeps a size past the edge of its block. Much more makes a dear call of a cheap one.
double cost_of_move(std::size_t from, std::size_t to) {
  constexpr double a_little_more = 1.25;
  const double ratio = static_cast<double>(to) / static_cast<double>(std::max<std::size_t>(from, 1));
  if (ratio < 1) return a_little_more / ratio;
  return ratio <= a_little_more ? ratio : ratio * ratio * ratio;
}

// Around the multiples of each unit that lie next to `value`, the best moves first.
std::vector<std::size_t> around_multiples(std::size_t value, const std::vector<std::size_t>& units,
                                          const std::vector<std::size_t>& remainders) {
  std::vector<std::size_t> values;
  for (const std::size_t unit : units) {
    for (const std::size_t multiple : {value / unit * unit, (value / unit + 1) * unit, unit}) {
      values.insert(values.end(), {multiple, multiple + 1, std::max<std::size_t>(multiple, 1) - 1});
      for (const std::size_t remainder : remainders) values.push_back(multiple + remainder);
    }
  }
  std::erase(values, 0);
  std::ranges::sort(values, {},
                    [value](std::size_t other) { return std::pair(cost_of_move(value, other), other); });
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

std::vector<std::size_t> units_of(const SizeSpec& size) {
  std::vector<std::size_t> units = size.landmarks;
  for (std::size_t i = 0; i < size.landmarks.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) units.push_back(std::lcm(size.landmarks[i], size.landmarks[j]));
  }
  return units;
}

std::size_t fitting_alone(const SizeSpec& size, std::size_t wanted) {
  const std::size_t value = std::clamp(wanted, size.least, size.most);
  if (!size.fits || size.fits(value)) return value;
  const std::vector<std::size_t> values = around_multiples(value, units_of(size), size.landmarks);
  const auto found = std::ranges::find_if(values, [&](std::size_t other) {
    return size.least <= other && other <= size.most && size.fits(other);
  });
  return found != values.end() ? *found : value;
}

bool move_one_size(const Operation& operation, Sizes& sizes, std::size_t index) {
  const Sizes start = sizes;
  const auto is_valid_at = [&](std::size_t value) {
    sizes[index] = value;
    return value > 0 && sizes_are_valid(operation, sizes);
  };
  for (std::size_t step = 1; step <= farthest_step; ++step) {
    if (is_valid_at(start[index] + step) || (step <= start[index] && is_valid_at(start[index] - step)))
      return true;
  }
  std::vector<std::size_t> units = units_of(operation.sizes[index]);
  for (std::size_t unit = farthest_step; unit <= largest_unit; unit *= 2)
    units.insert(units.end(), {unit, 3 * unit});
  for (const std::size_t other : start) {
    units.push_back(other);
    for (const std::size_t factor : operation.sizes[index].landmarks)
      units.insert(units.end(), {other * factor, other / factor});
  }
  std::erase(units, 0);
  if (std::ranges::any_of(around_multiples(start[index], units, {}), is_valid_at)) return true;
  sizes = start;
  return false;
}

// Several conditions at once most often ask for multiples, so each round coarsens the sizes that may move.
std::optional<Sizes> valid_sizes_moving(const Operation& operation, Sizes sizes,
                                        const std::vector<std::size_t>& moved) {
  const Sizes start = sizes;
  for (std::size_t unit = 1; unit <= largest_unit; unit *= 2) {
    for (const std::size_t i : moved) sizes[i] = fitting_alone(operation.sizes[i], round_up(sizes[i], unit));
    if (sizes_are_valid(operation, sizes)) return sizes;
    const auto moves = [&](std::size_t i) { return move_one_size(operation, sizes, i); };
    if (unit <= farthest_step && std::ranges::any_of(moved, moves)) return sizes;
  }
  Sizes all_empty = start;
  for (const std::size_t i : moved) {
    sizes = start;
    sizes[i] = all_empty[i] = 0;
    if (sizes_are_valid(operation, sizes)) return sizes;
  }
  return sizes_are_valid(operation, all_empty) ? std::optional(all_empty) : std::nullopt;
}

}  // namespace

std::optional<Sizes> valid_sizes_near(const Operation& operation, const Sizes& sizes, std::size_t kept) {
  Sizes start = sizes;
  for (std::size_t i = 0; i < start.size(); ++i) start[i] = fitting_alone(operation.sizes[i], start[i]);
  if (sizes_are_valid(operation, start)) return start;
  const std::vector<std::size_t> all = places_below(sizes.size());
  std::vector<std::size_t> others = all;
  std::erase(others, kept);
  const std::optional<Sizes> found = valid_sizes_moving(operation, start, others);
  return found ? found : valid_sizes_moving(operation, start, all);
}

Sizes equal_sizes(const Operation& operation, std::size_t value) {
  if (const auto sizes = valid_sizes_near(operation, Sizes(operation.sizes.size(), value), 0)) return *sizes;
  throw InputError("operation " + operation.key(), "no sizes were found that meet its conditions on them");
}

}  // namespace ulpgate
