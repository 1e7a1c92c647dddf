// Chooses the low bits: at random, the same for equal values, or all ones.
#include <ulpgate/engine/declare/low_bits.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace ulpgate {

void fill_low_bits(ArrayId input, Element element, bool keeps_order, const MayMove& may_move, Random& random,
                   Draft item) {
  constexpr double share_left_round = 0.2;
  const std::span<double> values = item[input];
  const auto has_gaps = [](double value) { return std::abs(value) >= 0x1p53; };
  if (random.chance(share_left_round) || std::ranges::none_of(values, has_gaps)) return;
  // Equal doubles become equal integers, which keeps ties and order, or else close neighbours.
  const bool keeps_ties = keeps_order || random.chance(0.5);
  const std::uint64_t salt = random.bits();
  const std::uint64_t forced = random.pick({std::uint64_t{0}, std::uint64_t{0}, ~std::uint64_t{0}});
  Column& column = item.call().column(input);
  const auto first = static_cast<std::size_t>(values.data() - column.values.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!has_gaps(values[i])) continue;
    const std::uint64_t bits =
        keeps_ties ? mix(salt, std::bit_cast<std::uint64_t>(values[i])) : random.bits();
    const auto gap = static_cast<std::uint64_t>(ulp_of(Element::f64, values[i]));
    const long double low = (bits | forced) % gap;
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
  for (const ArrayId input : operation.inputs_in(region.scope)) {
    const ArraySpec& array = operation[input];
    if (!is_wide_integer(array.element) || array.has_own_low_bits) continue;
    // A domain that compares doubles cannot tell that a value has passed its upper end.
    const MayMove toward_zero = [element = array.element](double from, long double to) {
      return std::abs(to) <= std::abs(from) && holds_integer(element, to);
    };
    region.generate = [=, element = array.element, plain = region.generate](Random& random, Draft item) {
      plain(random, item);
      fill_low_bits(input, element, false, toward_zero, random, item);
    };
  }
}

}  // namespace ulpgate
