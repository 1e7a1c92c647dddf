// Declares, draws and repairs children's values, and adds the regions of children and of weights.
#include <ulpgate/properties/phylo/children.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/fixtures/common/eigensystem.hpp>

namespace ulpgate::phylo {
namespace {

std::optional<ArrayId> declare_tips(Operation& operation, Form form) {
  if (form.tips == 0) return {};
  const ArrayId tips = operation.shared("tips", {tip_codes, states});
  operation.explain(form.basis == Basis::state ? "for each code, its four bits"
                                               : "for each code, the sum of EV's rows over its bits");
  return tips;
}

std::span<double> rate_of(std::span<double> site, std::size_t rate) {
  return site.subspan(rate * states, states);
}

bool has_zero_rate(const SiteValues& site) {
  for (std::size_t rate = 0; rate < rates; ++rate) {
    if (zeros_in(Values(site).subspan(rate * states, states)) == states) return zeros_in(site) < site_size;
  }
  return false;
}

}  // namespace

ChildArrays::ChildArrays(Operation& operation, const std::string& name, Form form,
                         std::optional<ArrayId> tips)
    : form_(form), tips_(tips) {
  if (is_tip()) {
    main_ = operation.input(name + "_code", {}, Element::u8);
    operation.explain("a bit mask from 1 to 15, with A = 1, C = 2, G = 4 and T = 8");
    return;
  }
  main_ = operation.input(name, {rates, states});
  operation.explain("[rate][state]");
  if (form.counting == Counting::total) return;
  scale_ = operation.input(name + "_scale", std::vector(form.groups() / rates, rates), Element::i32);
  operation.explain("the count k: a value x stands for x 2^(-256 k)");
}

SiteValues ChildArrays::values(Item item) const {
  SiteValues site{};
  const Values source =
      tips_ ? item[*tips_].subspan(static_cast<std::size_t>(code(item)) % tip_codes * states, states)
            : item[main_];
  for (std::size_t first = 0; first < site_size; first += source.size())
    std::ranges::copy(source, &site[first]);
  return site;
}

double ChildArrays::count(Item item, std::size_t rate) const {
  return scale_ ? item[*scale_][rate % form_.groups()] : 0;
}

Child ChildArrays::bind(const Arguments& arguments) const {
  if (is_tip()) return Child::tip(arguments.get<std::uint8_t>(main_), arguments.get<double>(tips_));
  return Child::inner(arguments.get<double>(main_), arguments.get<std::int32_t>(scale_));
}

bool ChildArrays::obeys_rule(Item item) const {
  if (is_tip()) return all_between(item[main_], 1, 15);
  const std::size_t size = form_.group_size();
  for (std::size_t first = 0; first < site_size; first += size) {
    if (needs_rescaling(item[main_].subspan(first, size))) return false;
  }
  return all_between(item[main_], form_.basis == Basis::state ? 0 : -nearly_one, nearly_one) &&
         (!scale_ || all_between(item[*scale_], 0, 1e6));
}

void ChildArrays::repair(Draft item) const {
  const std::size_t size = form_.group_size();
  for (std::size_t first = 0; first < vector(item).size(); first += size) {
    const std::span<double> group = vector(item).subspan(first, size);
    while (needs_rescaling(group)) multiply_by(group, scaling_factor);
  }
}

void ChildArrays::draw(Random& random, Draft item, double size, double range) const {
  set_code(item, random.chance(0.8) ? 1U << random.below(states) : 1 + random.below(15));
  for (std::size_t rate = 0; rate < rates && !is_tip(); ++rate) {
    const std::span<double> values = rate_of(vector(item), rate);
    for (double& value : values)
      value = size * random.logarithmic(range / 2, 0.5) * (form_.basis == Basis::eigen ? random.sign() : 1);
    values[form_.basis == Basis::eigen ? 0 : random.below(states)] = size * random.uniform(0.5, 1);
  }
}

void ChildArrays::draw_counts(Random& random, Draft item, std::size_t largest) const {
  if (!scale_) return;
  // Rates a few counts apart all matter to a sum. Far apart, only the least does.
  const std::size_t least = random.below(largest + 1);
  const std::size_t apart = random.chance(0.8) ? 2 : largest + 1;
  for (double& count : item[*scale_])
    count = static_cast<double>(std::min(largest, least + random.below(apart)));
}

void ChildArrays::set_code(Draft item, std::uint64_t code) const {
  if (is_tip()) item[main_][0] = static_cast<double>(code);
}

Children::Children(Operation& operation, const std::string& left_name, const std::string& right_name, Form of)
    : form(of),
      tips(declare_tips(operation, of)),
      left(operation, left_name, of, tips),
      right(operation, right_name, of, of.tips == 2 ? tips : std::nullopt) {}

bool Children::in_domain(Item item) const {
  static const TipTable bits = state_tip_table();
  const bool table_fits = !tips || (form.basis == Basis::state ? std::ranges::equal(item[*tips], bits)
                                                               : largest_magnitude(item[*tips]) <= 4);
  return table_fits && left.obeys_rule(item) && right.obeys_rule(item);
}

void Children::repair(Draft item) const {
  left.repair(item);
  right.repair(item);
}

void Children::draw(Random& random, Draft item, double size, double range) const {
  left.draw(random, item, size, range);
  right.draw(random, item, size, range);
}

void Children::write_tips(Draft item, Values ev) const {
  if (tips)
    std::ranges::copy(form.basis == Basis::state ? state_tip_table() : tip_table(ev.data()),
                      item[*tips].begin());
}

void Children::add_regions(Operation& operation) const {
  const Children self = *this;
  // Each starts from ordinary children.
  const auto add = [&](const char* name, const Generator& change, const Predicate& contains) -> Region& {
    const auto generate = [self, change](Random& random, Draft item) {
      self.draw(random, item);
      change(random, item);
    };
    return operation.regions.emplace_back(Region{name, generate, contains});
  };
  const auto any_inner = [self](Random& random, Draft item) {
    return (!self.left.is_tip() && random.chance(0.5) ? self.left : self.right).vector(item);
  };
  const auto either = [self](bool (*holds)(const SiteValues&)) {
    return [self, holds](Item item) {
      return (!self.left.is_tip() && holds(self.left.values(item))) || holds(self.right.values(item));
    };
  };

  add(
      "typical", [](Random&, Draft) {},
      [self](Item item) {
        return self.right.is_tip() || (spread(self.right.values(item)) < 1e5 && self.count(item, 0) == 0);
      });
  if (tips) {
    const auto enumerate = [self](Random& random, Draft item) {
      self.left.set_code(item, 1 + random.index() % 15);
      self.right.set_code(item, 1 + random.index() / 15 % 15);
    };
    add("all tip codes", enumerate, [self](Item item) { return self.left.code(item) > 0; }).least_cases = 225;
  }
  if (right.is_tip()) return;

  add(
      "wide range", [self](Random& random, Draft item) { self.draw(random, item, 1, 0x1p-300); },
      either([](const SiteValues& site) { return spread(site) > 1e20; }));
  add(
      "small values",
      [self](Random& random, Draft item) { self.draw(random, item, random.logarithmic(0x1p-255, 0x1p-100)); },
      either([](const SiteValues& site) { return largest_magnitude(site) < 0x1p-100; }));
  add(
      "rates far apart",
      [self](Random& random, Draft item) {
        for (const ChildArrays& child : {self.left, self.right}) {
          for (std::size_t rate = 0; rate < rates && !child.is_tip(); ++rate) {
            multiply_by(rate_of(child.vector(item), rate), random.logarithmic(0x1p-480, 1));
          }
        }
      },
      either([](const SiteValues& site) { return spread(site) > 1e10; }));
  add(
      "zero entries",
      [=](Random& random, Draft item) {
        const double share = random.uniform(0, 1);
        for (double& value : any_inner(random, item)) value = random.chance(share) ? 0 : value;
      },
      either([](const SiteValues& site) { return zeros_in(site) % site_size > 0; }));
  add(
      "zero categories",
      [=](Random& random, Draft item) {
        self.right.draw_counts(random, item, 8);
        const std::span<double> site = any_inner(random, item);
        for (std::size_t rate = 0; rate < rates; ++rate)
          multiply_by(rate_of(site, rate), random.pick({0, 1}));
      },
      either(has_zero_rate));
  add(
      "zero sites", [=](Random& random, Draft item) { multiply_by(any_inner(random, item), 0); },
      either([](const SiteValues& site) { return zeros_in(site) == site_size; }))
      .alone = operation.sums_items();
  if (form.basis == Basis::eigen) {
    add(
        "mixed signs",
        [=](Random& random, Draft item) {
          self.draw(random, item, 1, 0.1);
          for (double& value : any_inner(random, item)) value *= random.sign();
        },
        either([](const SiteValues& site) {
          return std::min({site[0], site[4], site[8], site[12]}) < 0;
        }));
  }
  if (form.counting == Counting::total) return;

  for (const std::size_t largest : {3, 1'000'000}) {
    const auto count_up = [self, largest](Random& random, Draft item) {
      self.left.draw_counts(random, item, largest);
      self.right.draw_counts(random, item, largest);
    };
    const bool large = largest > 3;
    add(large ? "large counts" : "small counts", count_up, [self, large](Item item) {
      return self.count(item, 0) > 0 && (self.count(item, 0) > 6) == large;
    }).alone = large && operation.sums_items();
  }
}

ArrayId declare_weights(Operation& operation) {
  const ArrayId weights = operation.input("weights", {}, Element::i32);
  operation.explain("how many columns the site stands for, from 0 to 10^6");
  return weights;
}

void add_weight_regions(Operation& operation, ArrayId weights) {
  const auto weighted = [weights](const Generator& generate, double low, double high) {
    return [=](Random& random, Draft item) {
      generate(random, item);
      item[weights][0] = std::floor(random.logarithmic(low, high));
    };
  };
  // A total counts only sites that rescale, so those are where its weights are tried.
  const auto small = std::ranges::find(operation.regions, "small values", &Region::name);
  const bool weighs_rescales = operation.has_item_results() && small != operation.regions.end();
  const Generator base = weighs_rescales ? small->generate : operation.regions.front().generate;
  for (Region& region : operation.regions) {
    if (region.scope == Scope::item) region.generate = weighted(region.generate, 1, 6);
  }
  operation.regions.push_back({"zero weights", base, [weights](Item item) { return item[weights][0] == 0; }});
  operation.regions.push_back({.name = "large weights",
                               .generate = weighted(base, 100, 1e6),
                               .contains = [weights](Item item) { return item[weights][0] >= 100; },
                               .alone = operation.sums_items()});
}

}  // namespace ulpgate::phylo
