// Meets the requirements that are no plain bounds. Drawing inputs until they happen to fit would never find
// the -100 of `0 <= label < cols or label == -100`, nor a long row in which x < y everywhere.
#include <algorithm>
#include <map>

#include <ulpgate/engine/formula/regions.hpp>

namespace ulpgate::derived {
namespace {

constexpr std::size_t least_cases_of_a_side = 256;
constexpr double share_of_mixed_items = 0.5;

std::vector<bool> where_met(const Signature& signature, std::size_t condition, Item item) {
  return signature.formula.where_met(condition, signature.view_sizes(item.call()),
                                     signature.view_inputs(item));
}

/// A region's generator within one part of the domain.
struct PartGenerator {
  SharedDomain part;
  Generator generate;
};

// The next from `first` on whose sides the call's sizes leave open, if there is any.
const Generator& next_that_fits(const std::vector<PartGenerator>& generators, std::size_t first,
                                const Call& call) {
  for (std::size_t i = 0; i < generators.size(); ++i) {
    const PartGenerator& one = generators[(first + i) % generators.size()];
    const Signature& signature = one.part->signature;
    const auto is_open = [&](std::size_t side) {
      return signature.formula.admits_side(side, signature.view_sizes(call));
    };
    if (std::ranges::all_of(one.part->sides(), is_open)) return one.generate;
  }
  return generators[first].generate;
}

// An item takes one generator's values, or at some positions another's. The positions are the same in all
// arrays, since a side may tie several of them together.
Generator mixture_of(const SharedDomain& domain, Scope scope, Generator one, Generator another) {
  return [domain, scope, one = std::move(one), another = std::move(another),
          inputs = domain->signature.inputs_in(scope)](Random& random, Draft item) {
    one(random, item);
    const auto is_long = [&](std::size_t i) { return item[ArrayId{i}].size() > 1; };
    if (std::ranges::none_of(inputs, is_long) || !random.chance(share_of_mixed_items)) return;
    std::vector<std::vector<double>> first;
    first.reserve(inputs.size());
    for (const std::size_t i : inputs) first.emplace_back(item[ArrayId{i}].begin(), item[ArrayId{i}].end());
    another(random, item);
    const Random positions(random.bits());
    const double share = random.pick({0.05, 0.5, 0.95});
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      Random own = positions;
      for (std::size_t at = 0; at < first[i].size(); ++at) {
        if (own.chance(share)) item[ArrayId{inputs[i]}][at] = first[i][at];
      }
    }
    domain->repair(item, scope);
  };
}

Generator mixture_of(const SharedDomain& domain, Scope scope, std::vector<PartGenerator> generators) {
  const Generator any = [generators = std::move(generators)](Random& random, Draft item) {
    next_that_fits(generators, random.below(generators.size()), item.call())(random, item);
  };
  return mixture_of(domain, scope, any, any);
}

// A value such as -100 is the exception. With it in most calls, its faults would seem to come of the sizes.
Generator realistic_of(const SharedDomain& domain, Scope scope, const std::vector<PartGenerator>& generators,
                       const Generator& mixture) {
  return [=](Random& random, Draft item) {
    next_that_fits(generators, 0, item.call())(random, item);
    if (scope == Scope::item && !domain->contains(item)) mixture(random, item);
  };
}

// Regions of one name in several parts of the domain become one.
std::vector<Region> united_by_name(const SharedDomain& domain,
                                   const std::vector<std::vector<Region>>& parts) {
  std::vector<Region> regions;
  std::map<std::string, std::vector<Region>> namesakes;
  std::map<std::string, std::vector<PartGenerator>> generators;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const Region& region : parts[part]) {
      if (namesakes[region.name].empty()) regions.push_back(region);
      namesakes[region.name].push_back(region);
      generators[region.name].push_back({domain->parts()[part], region.generate});
    }
  }
  for (Region& region : regions) {
    region.generate = mixture_of(domain, region.scope, generators[region.name]);
    region.contains = [all = namesakes[region.name]](Item item) {
      return std::ranges::any_of(all, [&](const Region& one) { return one.contains(item); });
    };
    if (!region.optional)
      region.generate = realistic_of(domain, region.scope, generators[region.name], region.generate);
  }
  return regions;
}

// A side that the sweep cannot reach leaves it incomplete.
void add_side_region(const SharedDomain& domain, std::size_t side,
                     const std::vector<std::vector<Region>>& parts, Operation& operation) {
  const formula::Condition& condition = domain->signature.formula.conditions()[side];
  const Scope scope = domain->signature.scope_of(condition.inputs);
  std::vector<Generator> generators;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (std::ranges::count(domain->parts()[part]->sides(), side) == 0) continue;
    for (const Region& region : parts[part]) {
      if (region.scope == scope && !region.only_least_cases) generators.push_back(region.generate);
    }
  }
  const std::string name = "where " + condition.text;
  if (generators.empty() || condition.inputs.empty() ||
      std::ranges::count(operation.regions, name, &Region::name) > 0)
    return;
  Generator generate = [generators](Random& random, Draft item) {
    generators[random.chance(0.5) ? 0 : random.below(generators.size())](random, item);
  };
  // A mean over the labels that count has no value where all are -100.
  const auto has_axes = [&](ArrayId id) { return !operation[id].axes.empty(); };
  const auto usual = std::ranges::find(parts[0], scope, &Region::scope);
  if (usual != parts[0].end() && !std::ranges::all_of(operation.arrays_of(Role::output), has_axes))
    generate = mixture_of(domain, scope, generate, usual->generate);
  operation.regions.push_back({.name = name,
                               .generate = generate,
                               .contains =
                                   [domain, side](Item item) {
                                     const std::vector<bool> met = where_met(domain->signature, side, item);
                                     return std::ranges::find(met, true) != met.end();
                                   },
                               .scope = scope,
                               .least_cases = scope == Scope::item ? least_cases_of_a_side : 0});
}

// Where a requirement on each position fails at some, those take the values of one at which it holds.
void mend(const Signature& signature, std::size_t requirement, Random& random, Draft item) {
  const std::vector<std::size_t>& inputs = signature.formula.conditions()[requirement].inputs;
  if (std::ranges::none_of(inputs, [&](std::size_t i) { return item[ArrayId{i}].size() > 1; })) return;
  const std::vector<bool> met = where_met(signature, requirement, item);
  std::vector<std::size_t> sound;
  for (std::size_t at = 0; at < met.size(); ++at) {
    if (met[at]) sound.push_back(at);
  }
  for (std::size_t at = 0; at < met.size() && !sound.empty(); ++at) {
    if (met[at]) continue;
    const std::size_t source = sound[random.below(sound.size())];
    for (const std::size_t i : inputs) {
      const std::size_t parts = signature.inputs[i].parts();
      const std::span<double> values = item[ArrayId{i}];
      if (values.size() == parts * met.size())
        std::copy_n(&values[parts * source], parts, &values[parts * at]);
    }
  }
}

}  // namespace

void add_regions_within_conditions(const SharedDomain& domain, Operation& operation,
                                   RegionMaker add_regions) {
  const std::vector<formula::Condition>& conditions = domain->signature.formula.conditions();
  if (domain->parts().empty()) {
    add_regions(domain, operation);
  } else {
    std::vector<std::vector<Region>> parts;
    for (const SharedDomain& part : domain->parts()) {
      Operation within = operation;
      add_regions(part, within);
      parts.push_back(std::move(within.regions));
    }
    operation.regions = united_by_name(domain, parts);
    for (std::size_t side = 0; side < conditions.size(); ++side) {
      if (conditions[side].side_of) add_side_region(domain, side, parts, operation);
    }
  }
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    for (Region& region : operation.regions) {
      if (conditions[i].side_of || region.scope != domain->signature.scope_of(conditions[i].inputs)) continue;
      region.generate = [domain, i, plain = region.generate](Random& random, Draft item) {
        plain(random, item);
        mend(domain->signature, i, random, item);
      };
    }
  }
}

}  // namespace ulpgate::derived
