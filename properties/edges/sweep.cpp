// The regions of edges.find: sorted arrays with chosen blocks and gaps, and with ends in awkward places.
#include <algorithm>
#include <bit>
#include <cmath>

#include <ulpgate/properties/common/values.hpp>
#include <ulpgate/properties/edges/family.hpp>

namespace ulpgate::edges {
namespace {

// Where each of the gaps and blocks begins, and where the last ends.
constexpr std::array<double, 12> class_starts{0, 11, 46, 50, 91, 92, 800, 802, 818, 839, 900, 0x1p32};
constexpr std::size_t classes = class_starts.size() - 1;
constexpr unsigned blocks_only = 0b10101011010;

std::size_t class_of(double value) {
  return static_cast<std::size_t>(std::ranges::upper_bound(class_starts, value) - class_starts.begin()) - 1;
}

double any_member(Random& random, std::size_t which) {
  return std::floor(random.uniform(class_starts[which], std::min(class_starts[which + 1], 1000.0)));
}
double any_end(Random& random, std::size_t which) {
  return random.chance(0.5) ? class_starts[which] : class_starts[which + 1] - 1;
}

// Gives each class of the subset a share of the items, in whole multiples of `unit` but for the last.
void fill_classes(Random& random, std::span<double> rxn, unsigned subset, std::size_t unit,
                  double (*draw)(Random&, std::size_t)) {
  for (; subset != 0 && !rxn.empty(); subset &= subset - 1) {
    const auto later = static_cast<std::size_t>(std::popcount(subset)) - 1;
    const std::size_t spare = rxn.size() / unit - std::min(rxn.size() / unit, later + 1);
    const std::size_t units = 1 + random.below(2 * spare / (later + 2) + 1);
    const std::span<double> share = rxn.first(later == 0 ? rxn.size() : std::min(rxn.size(), units * unit));
    // A few values in order, so that a long array needs no sorting.
    std::array<double, 4> values{};
    for (double& value : values) value = draw(random, static_cast<std::size_t>(std::countr_zero(subset)));
    std::ranges::sort(values);
    for (std::size_t i = 0; i < share.size(); ++i) share[i] = values[i * values.size() / share.size()];
    rxn = rxn.subspan(share.size());
  }
}

unsigned any_subset(Random& random) { return static_cast<unsigned>(1 + random.below(subsets)); }

bool has_boundary_on(Values rxn, std::size_t unit, std::size_t from) {
  for (std::size_t at = from; at < rxn.size(); at += unit) {
    if (class_of(rxn[at - 1]) != class_of(rxn[at])) return true;
  }
  return false;
}

}  // namespace

void add_sweep(Operation& op, ArrayId rxn) {
  const auto add = [&](const std::string& name, const std::function<void(Random&, std::span<double>)>& fill,
                       const std::function<bool(Values)>& holds) -> Region& {
    return op.regions.emplace_back(Region{name, [=](Random& random, Draft item) { fill(random, item[rxn]); },
                                          [=](Item item) { return holds(item[rxn]); }});
  };
  add(
      "blocks without gaps",
      [](Random& random, std::span<double> all) { fill_classes(random, all, blocks_only, 1, any_member); },
      [](Values all) {
        return std::ranges::all_of(all,
                                   [](double value) { return (blocks_only >> class_of(value) & 1U) != 0; });
      });

  Region& every = add(
      "every subset of blocks and gaps",
      [](Random& random, std::span<double> all) {
        fill_classes(random, all, static_cast<unsigned>(1 + random.index() % subsets), 1, any_member);
      },
      [](Values all) { return !all.empty(); });
  every.count = [](Random& random) { return classes + random.below(60); };
  every.least_cases = subsets;

  add(
      "ends of ranges",
      [](Random& random, std::span<double> all) {
        fill_classes(random, all, any_subset(random), 1, any_end);
      },
      [](Values all) {
        return std::ranges::all_of(all, [](double v) {
          return v == class_starts[class_of(v)] || v + 1 == class_starts[class_of(v) + 1];
        });
      });
  add(
      "values past 2^31",
      [](Random& random, std::span<double> all) {
        fill_classes(random, all, any_subset(random), 1, any_member);
        for (double& value : all.last(all.empty() ? 0 : 1 + random.below(all.size())))
          value = random.pick({0x1p31, 0x1p32 - 1, 0x1p31 + value});
      },
      [](Values all) { return !all.empty() && all.back() >= 0x1p31; });
  add(
      "small values in the low bits",
      [](Random& random, std::span<double> all) {
        fill_classes(random, all, any_subset(random), 1, any_member);
        for (double& value : all)
          value += random.chance(0.3) ? random.pick({0x1p8, 0x1p10, 0x1p16, 0x1p24}) : 0;
      },
      [](Values all) { return !all.empty() && all.back() >= 0x1p16; });
  add(
      "blocks of one item",
      [](Random& random, std::span<double> all) {
        for (double& value : all) value = any_member(random, random.below(classes));
      },
      [](Values all) { return !all.empty() && all.size() <= classes; })
      .count = [](Random& random) { return 1 + random.below(classes); };

  for (const std::size_t unit : {32, 256, 1024, 65'536}) {
    // A third of the cases have their ends one item later.
    const auto fill = [unit](Random& random, std::span<double> all) {
      const std::size_t shift = random.pick({0, 0, 1});
      fill_classes(random, all.subspan(shift),
                   random.chance(0.5) ? blocks_only & any_subset(random) : any_subset(random), unit,
                   any_member);
      all[0] = all[shift];
    };
    Region& region = add("block ends on multiples of " + std::to_string(unit), fill, [unit](Values all) {
      return has_boundary_on(all, unit, unit) || has_boundary_on(all, unit, unit + 1);
    });
    region.count = [unit](Random& random) {
      return unit * (2 + random.below(unit > 1024 ? 1 : 5)) + random.pick({0, 0, 1, 7});
    };
    region.only_least_cases = unit > 32;
    region.least_cases = unit > 1024 ? 0 : 128;
  }
  op.quantities.push_back({"n", [](Item item) { return static_cast<double>(item.call().count()); }, 1, 1e6});
  op.cases = 28'000;
}

}  // namespace ulpgate::edges
