// Regions draw doubles, which have 53 bits. This gives a 64-bit integer input its other 11.
#include <algorithm>
#include <bit>
#include <cmath>

#include <ulpgate/properties/formula/regions.hpp>

namespace ulpgate::derived {
namespace {

constexpr double least_with_gaps = 0x1p53;
constexpr double share_left_round = 0.2;

void fill_low_bits(const FormulaDomain& domain, std::size_t input, Random& random, Draft item) {
  const std::span<double> values = item[ArrayId{input}];
  const auto has_gaps = [](double value) { return std::abs(value) >= least_with_gaps; };
  if (random.chance(share_left_round) || std::ranges::none_of(values, has_gaps)) return;
  const Range range =
      domain.with_ranges(item.call(), [&](const std::vector<Range>& all) { return all[input]; });
  // Equal doubles become equal integers, which keeps ties and order, or else close neighbours.
  const bool keeps_ties = domain.layout.declared(input).sorted || random.chance(0.5);
  const std::uint64_t salt = random.bits();
  const std::uint64_t forced = random.pick({std::uint64_t{0}, std::uint64_t{0}, ~std::uint64_t{0}});
  Column& column = item.call().column(ArrayId{input});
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
      if (!range.holds_exactly(moved)) continue;
      column.set_exact(range.element, first + i, moved);
      break;
    }
  }
}

}  // namespace

void fill_wide_integers(const SharedDomain& domain, Operation& operation) {
  const Layout& layout = domain->layout;
  for (std::size_t input = 0; input < layout.inputs.size(); ++input) {
    if (!is_wide_integer(layout.inputs[input].element)) continue;
    for (Region& region : operation.regions) {
      if (region.scope != layout.inputs[input].scope) continue;
      region.generate = [domain, input, plain = region.generate](Random& random, Draft item) {
        plain(random, item);
        fill_low_bits(*domain, input, random, item);
      };
    }
  }
}

}  // namespace ulpgate::derived
