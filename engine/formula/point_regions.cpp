// The regions of a pointwise formula: one for each kind of number, and one of inputs that are alike.

#include <algorithm>
#include <cmath>
#include <numbers>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/formula/regions.hpp>

namespace ulpgate::derived {
namespace {

// Cut-offs have three regions each, and must not crowd out those that look everywhere.
constexpr std::size_t least_wide_cases = 6'000;
constexpr int draws_to_find_room = 64;

/// A kind of number. The range then takes each as it is, or gives another.
struct NumberKind {
  const char* name;
  double (*draw)(Random&, const Range&);
  bool (*holds)(double, Element);
  std::size_t least_cases = 0;
};

double largest_of(Element element) { return type_of(element).largest; }
double tiny_limit(Element element) { return smallest_normal(element) / epsilon(element); }
double huge_limit(Element element) { return largest_of(element) * std::sqrt(epsilon(element)); }

double any_size(Random& random, const Range& range) {
  if (!is_floating(range.element))
    return random.sign() * std::floor(random.logarithmic(1, std::max(range.swept.largest, 1.0) + 1));
  return random.bit_pattern(format_named_for(range.element), range.lower, range.upper);
}

// On it, a few steps from it, or at any smaller distance than its own size.
double near(Random& random, Element element, double centre) {
  const double size = std::max(std::abs(centre), 0.5);
  const double steps =
      random.pick({0.0, 1.0, 2.0, std::floor(random.logarithmic(1, 1 / epsilon(element) / 16 + 1))});
  return centre + random.sign() * steps * ulp_of(element, std::abs(centre) > 0 ? centre : size) /
                      random.pick({1.0, 1.0, 2.0});
}

bool is_near_multiple(double value, double unit) {
  return std::abs(std::remainder(value, unit)) <= std::abs(value) / 8;
}

constexpr NumberKind moderate{
    "moderate",
    [](Random& random, const Range&) { return random.sign() * random.logarithmic(0x1p-10, 0x1p10); },
    [](double value, Element) { return std::abs(value) >= 0x1p-10 && std::abs(value) <= 0x1p10; },
    least_wide_cases};
constexpr NumberKind special{"special values",
                             [](Random& random, const Range& range) {
                               return random.chance(0.2) ? random.pick({range.lower, range.upper})
                                                         : random.special(format_named_for(range.element));
                             },
                             [](double, Element) { return true; }};
constexpr NumberKind anything{"any size", any_size, [](double, Element) { return true; }, least_wide_cases};
constexpr NumberKind angles{
    "near multiples of pi / 2",
    [](Random& random, const Range& range) {
      const std::vector<double>& hard = hard_angles(range.element);
      const double multiple = std::floor(random.logarithmic(1, 0x1p24)) * std::numbers::pi / 2;
      return random.sign() *
             (random.chance(0.5) ? hard[random.below(hard.size())] : near(random, range.element, multiple));
    },
    [](double value, Element) { return is_near_multiple(value, std::numbers::pi / 2); }, least_wide_cases};

// From the narrowest to the widest, since a user's own input counts in the first that holds it.
constexpr std::array<NumberKind, 8> kinds{{
    {"tiny",
     [](Random& random, const Range& range) {
       const double least = smallest_normal(range.element) * epsilon(range.element);
       return random.sign() * random.logarithmic(least, tiny_limit(range.element));
     },
     [](double value, Element element) {
       return is_floating(element) && std::abs(value) <= tiny_limit(element);
     }},
    {"huge",
     [](Random& random, const Range& range) {
       return random.sign() * random.logarithmic(huge_limit(range.element), largest_of(range.element));
     },
     [](double value, Element element) { return std::abs(value) >= huge_limit(element); }},
    moderate,
    {"near whole numbers and halves",
     [](Random& random, const Range& range) {
       const double most = random.chance(0.7) ? 256 : 8 / epsilon(range.element);
       return near(random, range.element, random.sign() * std::floor(random.logarithmic(1, most)) / 2);
     },
     [](double value, Element) { return is_near_multiple(value, 0.5); }, least_wide_cases},
    {"near powers of two",
     [](Random& random, const Range& range) {
       const double reach = random.pick({1.0, 8.0, 64.0, std::log2(largest_of(range.element))});
       return near(random, range.element,
                   random.sign() * std::exp2(std::round(random.uniform(-reach, reach))));
     },
     [](double value, Element) { return std::abs(std::remainder(std::log2(std::abs(value)), 1.0)) <= 0.25; }},
    {"wide", [](Random& random, const Range&) { return random.sign() * random.logarithmic(0x1p-64, 0x1p64); },
     [](double value, Element) { return std::abs(value) >= 0x1p-64 && std::abs(value) <= 0x1p64; },
     least_wide_cases},
    anything,
    special,
}};

/// Draws one value for each input of a scope.
using PointMaker = std::function<void(Random&, const std::vector<Range>&, std::span<double> point)>;

template <class Visitor>
auto with_component_ranges(const FormulaDomain& domain, const Call& call, Visitor visitor) {
  return domain.signature.has_complex_input() ? visitor(domain.component_ranges(call))
                                              : domain.with_ranges(call, visitor);
}

/// A kind of place in the complex plane, given a number of some kind.
struct PlaceKind {
  const char* name;
  std::array<double, 2> (*draw)(Random&, Element, double number);
};

double far_smaller(Random& random, Element element, double size) {
  const double least = smallest_normal(element) * epsilon(element);
  return random.sign() *
         std::max(least, size * random.logarithmic(random.pick({least, epsilon(element) / 16}), 0x1p-4));
}

// The branch cuts of C's functions lie on the axes, and end at 0 or on the unit circle.
constexpr std::array<PlaceKind, 5> places_in_the_plane{{
    {"on the real axis",
     [](Random& random, Element, double number) {
       return std::array{number, random.sign() * 0.0};
     }},
    {"on the imaginary axis",
     [](Random& random, Element, double number) {
       return std::array{random.sign() * 0.0, number};
     }},
    {"beside an axis",
     [](Random& random, Element element, double number) {
       const double other = far_smaller(random, element, std::abs(number));
       return random.chance(0.5) ? std::array{number, other} : std::array{other, number};
     }},
    {"near the unit circle",
     [](Random& random, Element element, double) {
       const double angle = random.sign() * random.uniform(0, std::numbers::pi);
       const double modulus = near(random, element, 1);
       return std::array{modulus * std::cos(angle), modulus * std::sin(angle)};
     }},
    {"near 1, -1, i or -i",
     [](Random& random, Element element, double) {
       const double one = near(random, element, random.sign());
       const double other = random.chance(0.2) ? random.sign() * 0.0 : far_smaller(random, element, 1);
       return random.chance(0.5) ? std::array{one, other} : std::array{other, one};
     }},
}};

class PointRegions {
 public:
  PointRegions(const SharedDomain& domain, Operation& operation, Scope scope)
      : domain_(domain),
        operation_(operation),
        scope_(scope),
        inputs_(places_below(domain->signature.formula.components().size())) {
    std::erase_if(inputs_, [&](std::size_t i) { return domain->signature.input_of(i).scope != scope; });
  }

  void add_all() {
    if (inputs_.empty() && scope_ == Scope::call) return;
    add_realistic();
    if (inputs_.empty()) return;
    if (scope_ == Scope::call) {
      add_kind({"0, 1 or -1",
                [](Random& random, const Range&) {
                  return random.pick({0.0, 1.0, -1.0});
                },
                [](double value, Element) { return value == 0 || std::abs(value) == 1; }});
      for (const NumberKind& kind : {moderate, anything, special}) add_kind(kind);
      return;
    }
    for (const NumberKind& kind : kinds) add_kind(kind);
    const formula::Formula& formula = domain_->signature.formula;
    if (formula.calls("sin") || formula.calls("cos") || formula.calls("tan")) add_kind(angles);
    if (inputs_.size() > 1) add_pairs();
    if (inputs_.back() < domain_->signature.inputs.size()) return;
    for (const PlaceKind& kind : places_in_the_plane) add_places(kind);
  }

 private:
  void add(const std::string& name, PointMaker make, Predicate contains, std::size_t least_cases) {
    const auto generate = [domain = domain_, inputs = inputs_, make = std::move(make)](Random& random,
                                                                                       Draft item) {
      if (inputs.empty()) return;
      const Signature& signature = domain->signature;
      const std::vector<std::size_t>& places = signature.formula.components();
      const std::size_t values = item[ArrayId{inputs[0]}].size() / signature.inputs[inputs[0]].parts();
      with_component_ranges(*domain, item.call(), [&](const std::vector<Range>& ranges) {
        std::array<double, formula::limits::arrays> point{};
        for (std::size_t at = 0; at < values; ++at) {
          make(random, ranges, point);
          for (const std::size_t i : inputs) {
            item[ArrayId{places[i]}][at * signature.input_of(i).parts() + signature.part_of(i)] =
                signature.declared(places[i]).also.admits(point[i]) ? point[i]
                                                                    : ranges[i].fit(point[i], random);
          }
        }
      });
      if (signature.has_complex_input()) domain->repair(item, signature.inputs[inputs[0]].scope);
    };
    const bool is_realistic = std::ranges::count(operation_.regions, scope_, &Region::scope) == 0;
    operation_.regions.push_back(
        {.name = (scope_ == Scope::call ? "numbers: " : "") + name,
         .generate = generate,
         .contains = std::move(contains),
         .scope = scope_,
         .least_cases = scope_ == Scope::call || operation_.has_sized_shapes() ? 0 : least_cases,
         .optional = !is_realistic,
         .rounds_at_random = is_realistic});
  }

  // A row is known by its first value.
  template <class Test>
  Predicate some_input(Test test) const {
    return [domain = domain_, inputs = inputs_, test](Item item) {
      const Signature& signature = domain->signature;
      return std::ranges::any_of(inputs, [&](std::size_t i) {
        return item[ArrayId{signature.formula.components()[i]}].empty() ||
               test(i, signature.first_of(item, i), item);
      });
    };
  }

  void add_realistic() {
    const bool has_condition = domain_->signature.formula.has_general_requirement();
    const auto make = [=, inputs = inputs_](Random& random, const std::vector<Range>& ranges,
                                            std::span<double> point) {
      // A condition such as x + y > 100 may hold only at another scale.
      const double scale = has_condition && random.chance(0.5) ? random.logarithmic(0x1p-10, 0x1p10) : 1;
      for (const std::size_t i : inputs) point[i] = scale * ranges[i].realistic(random);
    };
    const auto is_odd = [domain = domain_, has_condition](std::size_t i, double value, Item item) {
      return !has_condition && !with_component_ranges(*domain, item.call(), [&](const auto& ranges) {
        return ranges[i].is_realistic(value);
      });
    };
    const Predicate contains = [has_odd = some_input(is_odd), inputs = inputs_](Item item) {
      return inputs.empty() || item[ArrayId{inputs[0]}].empty() || !has_odd(item);
    };
    add("Gaussian", make, contains, least_wide_cases);
  }

  bool has_room_for(const NumberKind& kind) const {
    const std::vector<Range> ranges = domain_->component_ranges({Sizes(operation_.sizes.size(), 1)});
    Random random(0);
    for (int draw = 0; draw < draws_to_find_room; ++draw) {
      for (const std::size_t i : inputs_) {
        if (kind.holds(ranges[i].fit(kind.draw(random, ranges[i]), random), ranges[i].element)) return true;
      }
    }
    return false;
  }

  // One input is of the kind. Each of the others is so too, or is ordinary, so that not every result
  // overflows.
  void add_kind(const NumberKind& kind) {
    if (!has_room_for(kind)) return;
    std::vector<std::vector<double>> admitted(domain_->signature.formula.components().size());
    for (const std::size_t i : inputs_)
      admitted[i] = kind.draw == special.draw
                        ? domain_->special_values(domain_->signature.formula.components()[i])
                        : std::vector<double>();
    const auto make = [=, inputs = inputs_](Random& random, const std::vector<Range>& ranges,
                                            std::span<double> point) {
      const std::size_t chosen = inputs[random.below(inputs.size())];
      for (const std::size_t i : inputs) {
        if (!admitted[i].empty() && random.chance(0.3)) {
          point[i] = admitted[i][random.below(admitted[i].size())];
        } else if (i == chosen || random.chance(0.5)) {
          point[i] = kind.draw(random, ranges[i]);
        } else {
          point[i] = random.chance(0.5) ? ranges[i].realistic(random)
                                        : kinds[random.below(kinds.size())].draw(random, ranges[i]);
        }
      }
    };
    add(kind.name, make, some_input([kind, domain = domain_](std::size_t i, double value, Item) {
          return kind.holds(value, domain->signature.input_of(i).element);
        }),
        kind.least_cases);
  }

  // One complex input lies there, and each of the others does so too, or is ordinary.
  void add_places(const PlaceKind& kind) {
    const Signature& signature = domain_->signature;
    std::vector<std::array<std::size_t, 2>> pairs;
    for (const std::size_t i : inputs_) {
      if (signature.part_of(i) == 1) pairs.push_back({signature.formula.components()[i], i});
    }
    const auto make = [=, inputs = inputs_](Random& random, const std::vector<Range>& ranges,
                                            std::span<double> point) {
      for (const std::size_t i : inputs) point[i] = ranges[i].realistic(random);
      const std::size_t chosen = random.below(pairs.size());
      for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
        if (pair != chosen && random.chance(0.5)) continue;
        const auto [re, im] = pairs[pair];
        const double number = random.chance(0.5) ? 2 * random.gaussian()
                                                 : kinds[random.below(kinds.size())].draw(random, ranges[re]);
        const std::array<double, 2> place = kind.draw(random, ranges[re].element, number);
        point[re] = place[0];
        point[im] = place[1];
      }
    };
    add(
        kind.name, make, [](Item) { return true; }, least_wide_cases / 2);
  }

  void add_pairs() {
    const auto make = [inputs = inputs_](Random& random, const std::vector<Range>& ranges,
                                         std::span<double> point) {
      const NumberKind& kind = kinds[random.below(kinds.size())];
      const double size = kind.draw(random, ranges[inputs[random.below(inputs.size())]]);
      const bool is_close = random.chance(0.5);
      for (const std::size_t i : inputs) {
        point[i] = random.sign() * (is_close ? near(random, ranges[i].element, size)
                                             : size * random.logarithmic(0x1p-4, 0x1p4));
        if (inputs.size() > 2 && random.chance(0.3)) point[i] = ranges[i].realistic(random);
      }
    };
    add(
        "alike in size", make, [](Item) { return true; }, least_wide_cases);
  }

  SharedDomain domain_;
  Operation& operation_;
  Scope scope_;
  std::vector<std::size_t> inputs_;
};

}  // namespace

void add_point_regions(const SharedDomain& domain, Operation& operation) {
  for (const Scope scope : {Scope::item, Scope::call}) PointRegions(domain, operation, scope).add_all();
}

}  // namespace ulpgate::derived
