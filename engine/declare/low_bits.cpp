// Chooses the low bits: at random, the same for equal values, only the last, or all ones.
#include <ulpgate/engine/declare/inputs.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace ulpgate {
namespace {

bool has_gaps(double value) { return std::abs(value) >= 0x1p53; }

// Large values that only their low bits will tell apart, as a comparison through doubles cannot.
void bring_together(const std::vector<ArrayId>& inputs, Random& random, Draft item) {
  double centre = 0;
  for (const ArrayId input : inputs) {
    for (double& value : item[input]) {
      if (centre != 0 && random.chance(0.75)) value = centre;
      if (centre == 0 && has_gaps(value)) centre = value;
    }
  }
}

/// What a domain makes of an item whose large values have each moved on to the next double.
struct DomainAnswer {
  bool holds = true;
  bool reads_doubles = false;
};

DomainAnswer ask_domain(const Operation& operation, const std::vector<ArrayId>& inputs, Item item,
                        bool outward) {
  Call moved =
      operation.splits_items() ? select_items(operation, item.call(), std::array{item.index()}) : item.call();
  for (const ArrayId input : inputs) {
    Column& column = moved.column(input);
    column.remainders.assign(column.values.size(), 1);
    for (double& value : column.values) {
      if (has_gaps(value))
        value = round_to(operation[input].element, std::nextafter(value, outward ? 2 * value : 0));
    }
  }
  DomainAnswer answer;
  answer.holds = operation.domain.contains(Item(moved, 0, &answer.reads_doubles));
  return answer;
}

}  // namespace

void fill_low_bits(ArrayId input, Element element, bool keeps_order, const MayMove& may_move, Random& random,
                   Draft item) {
  constexpr double share_left_round = 0.2;
  const std::span<double> values = item[input];
  if (random.chance(share_left_round) || std::ranges::none_of(values, has_gaps)) return;
  // Equal doubles become equal integers, which keeps ties and order, or else close neighbours.
  const bool keeps_ties = keeps_order || random.chance(0.5);
  const std::uint64_t salt = random.bits();
  const std::uint64_t forced = random.pick({std::uint64_t{0}, std::uint64_t{0}, ~std::uint64_t{0}});
  const std::uint64_t kept = forced == 0 && random.chance(0.25) ? 1 : ~std::uint64_t{0};
  Column& column = item.call().column(input);
  const auto first = static_cast<std::size_t>(values.data() - column.values.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!has_gaps(values[i])) continue;
    const std::uint64_t bits =
        keeps_ties ? mix(salt, std::bit_cast<std::uint64_t>(values[i])) : random.bits();
    const auto gap = static_cast<std::uint64_t>(ulp_of(Element::f64, values[i]));
    const long double low = ((bits | forced) & kept) % gap;
    // Away from zero, or else toward it, where the range ends.
    for (const long double moved :
         {values[i] + std::copysign(low, values[i]), values[i] - std::copysign(low, values[i])}) {
      if (!may_move(values[i], moved)) continue;
      column.set_exact(element, first + i, moved);
      break;
    }
  }
}

void add_low_bits(const Operation& operation, Region& region) {
  std::vector<ArrayId> inputs = operation.inputs_in(region.scope);
  std::erase_if(inputs, [&](ArrayId id) {
    return !is_wide_integer(operation[id].element) || operation[id].has_own_low_bits;
  });
  if (inputs.empty()) return;
  region.generate = [&operation, inputs, scope = region.scope, plain = region.generate](Random& random,
                                                                                        Draft item) {
    plain(random, item);
    if (random.chance(0.25)) bring_together(inputs, random, item);
    settle_inputs(operation, item, scope);
    const bool outward = random.chance(0.5);
    // A domain that reads doubles cannot tell when low bits take a value past its end, or out of order.
    const DomainAnswer domain =
        scope == Scope::item ? ask_domain(operation, inputs, item, outward) : DomainAnswer();
    if (domain.reads_doubles && !domain.holds) return;
    const Random same_for_all(random.bits());
    for (const ArrayId input : inputs) {
      const Element element = operation[input].element;
      const auto may_move = [&](double from, long double to) {
        return (std::abs(to) > std::abs(from)) == outward && holds_integer(element, to);
      };
      Random same = same_for_all;
      fill_low_bits(input, element, domain.reads_doubles, may_move, domain.reads_doubles ? same : random,
                    item);
    }
  };
}

}  // namespace ulpgate
