// The members of Operation that add regions and cut-offs for single-number inputs.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate {
namespace {

// Enough draws to meet each of the few dozen special values.
constexpr int special_draws = 4096;
// A cut-off's quantity is plotted from this many times below it to as many above.
constexpr double plotted_reach = 1e4;

// Fills the other inputs of a scope from its first region, once there is one.
Generator background(const Operation& operation, Scope scope) {
  const Region* first = operation.first_region(scope);
  return first != nullptr ? first->generate : [](Random&, Draft) {};
}

void add_drawn_region(Operation& operation, std::string name, ArrayId array,
                      const std::function<double(Random&)>& draw, const std::function<bool(double)>& holds) {
  const Scope scope = operation[array].scope;
  const auto generate = [=, others = background(operation, scope)](Random& random, Draft item) {
    others(random, item);
    for (double& value : item[array]) value = draw(random);
  };
  operation.regions.push_back({.name = std::move(name),
                               .generate = generate,
                               .contains = [=](Item item) { return std::ranges::all_of(item[array], holds); },
                               .scope = scope});
}

std::function<bool(double)> between(double low, double high) {
  return [=](double value) { return low <= value && value <= high; };
}

// In a row, the value takes one place, a run at either end, or half of the places, as masks do.
void scatter(Random& random, double value, std::span<double> row) {
  if (row.empty()) return;
  const std::size_t at = random.below(row.size());
  row[at] = value;
  const std::size_t way = random.below(4);
  for (std::size_t i = 0; i < row.size(); ++i) {
    if ((way == 1 && i < at) || (way == 2 && i > at) || (way == 3 && random.chance(0.5))) row[i] = value;
  }
}

}  // namespace

void Operation::uniform_region(std::string region, ArrayId array, double low, double high) {
  add_drawn_region(
      *this, std::move(region), array, [=](Random& random) { return random.uniform(low, high); },
      between(low, high));
}

void Operation::logarithmic_region(std::string region, ArrayId array, double low, double high) {
  const auto draw = [=](Random& random) {
    const double sign = random.sign();
    return sign * random.logarithmic(low, high);
  };
  add_drawn_region(*this, std::move(region), array, draw,
                   [inside = between(low, high)](double value) { return inside(std::abs(value)); });
}

void Operation::bit_pattern_region(std::string region, ArrayId array, double low, double high) {
  add_drawn_region(
      *this, std::move(region), array,
      [=, in = array_format(array)](Random& random) { return random.bit_pattern(in, low, high); },
      between(low, high));
}

void Operation::special_values_region(std::string region, ArrayId array) {
  const Element element = (*this)[array].element;
  const Format in = is_floating(element) ? array_format(array) : format_named_for(element);
  std::set<double> values;
  Random sampler(0);
  for (int i = 0; i < special_draws; ++i) values.insert(sampler.special(in));
  add_drawn_region(
      *this, std::move(region), array, [in](Random& random) { return random.special(in); },
      [values](double value) { return !std::isnan(value) && values.contains(value); });
  if (std::ranges::count(special_inputs, array) == 0) special_inputs.push_back(array);
}

void Operation::admit(ArrayId array, const std::vector<double>& values) {
  ArraySpec& spec = arrays.at(static_cast<std::size_t>(array));
  for (const double value : values) {
    if (!std::isfinite(value)) spec.admitted.push_back(value);
    const auto generate = [=, others = background(*this, spec.scope)](Random& random, Draft item) {
      others(random, item);
      scatter(random, value, item[array]);
    };
    const auto contains = [=](Item item) {
      return std::ranges::any_of(item[array], [value](double held) { return same_value(held, value); });
    };
    // In a sum it would hide the other terms.
    regions.push_back({.name = fmt::format("{}: {}", spec.name, value),
                       .generate = generate,
                       .contains = contains,
                       .scope = spec.scope,
                       .alone = sums_items()});
  }
}

void Operation::cutoff(ArrayId array, double value) {
  const ArraySpec& spec = (*this)[array];
  const double reach = value == 0 ? 1 : std::abs(value);
  if (find_quantity(spec.name) == nullptr) {
    quantities.push_back({spec.name, [array](Item item) { return item[array][0]; }, reach / plotted_reach,
                          reach * plotted_reach});
  }
  const auto path = [=, others = background(*this, spec.scope)](Random& random) {
    return Path{value - reach, value + reach, [=, choices = Random(random.bits())](double at, Draft item) {
                  Random same_choices = choices;
                  others(same_choices, item);
                  item[array][0] = at;
                }};
  };
  cutoffs.push_back({.quantity = spec.name,
                     .value = value,
                     .path = path,
                     .scope = spec.scope,
                     .format = array_format(array)});
}

}  // namespace ulpgate
