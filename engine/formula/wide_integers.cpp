// Tries all bits of wide integers. Regions draw doubles, which have 53, so a 64-bit input is given its
// other 11. A further region has large integers that differ in only one bit, which no narrower type tells
// apart. Another has words whose fields are all at one end, which overflow a narrow sum or count.
#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/formula/regions.hpp>

namespace ulpgate::derived {
namespace {

constexpr std::size_t least_shared_draws = 64;

// The integer inputs of a scope that index nothing, and are too wide for a float.
std::vector<std::size_t> wide_inputs(const Signature& signature, Scope scope) {
  std::vector<std::size_t> inputs = signature.inputs_in(scope);
  std::erase_if(inputs, [&](std::size_t i) {
    return is_floating(signature.inputs[i].element) || size_of(signature.inputs[i].element) < sizeof(float) ||
           signature.declared(i).indexes || signature.declared(i).code;
  });
  return inputs;
}

// An item keeps near a value that the call shares, if there is one.
long double centre_for(const FormulaDomain& domain, Scope scope, const Range& range, Random& random,
                       Item item) {
  const std::vector<std::size_t> shared = wide_inputs(domain.signature, Scope::call);
  if (scope == Scope::item && !shared.empty()) {
    const Column& column = item.call().columns[shared[random.below(shared.size())]];
    if (!column.values.empty()) return column.exact(random.below(column.values.size()));
  }
  const double farthest = std::max(range.farthest(), 2.0);
  const double least = random.pick({1.0, std::max(farthest * 0x1p-12, 1.0)});
  return range.fit(random.sign() * random.logarithmic(least, farthest), random);
}

void fill_alike(const FormulaDomain& domain, Scope scope, Random& random, Draft item) {
  const std::vector<std::size_t> inputs = wide_inputs(domain.signature, scope);
  const std::vector<Range> ranges = domain.ranges(item.call());
  const long double centre = centre_for(domain, scope, ranges[inputs[0]], random, item);
  for (const std::size_t input : inputs) {
    const std::span<double> values = item[ArrayId{input}];
    std::vector<long double> exact(values.begin(), values.end());
    for (long double& value : exact) {
      const auto bit = static_cast<int>(random.below(8 * size_of(ranges[input].element)));
      const long double moved = centre + random.sign() * random.pick({0.0, 1.0, std::ldexp(1.0, bit)});
      if (ranges[input].holds_exactly(moved)) value = moved;
    }
    Column& column = item.call().columns[input];
    const std::size_t row =
        domain.signature.declared(input).sorted ? domain.row_length(input, item.call()) : 0;
    for (std::size_t first = 0; row > 0 && first < exact.size(); first += row)
      std::ranges::sort(std::span(exact).subspan(first, row));
    for (std::size_t i = 0; i < exact.size(); ++i)
      column.set_exact(ranges[input].element,
                       static_cast<std::size_t>(values.data() - column.values.data()) + i, exact[i]);
  }
}

void add_alike_region(const SharedDomain& domain, Scope scope, Operation& operation) {
  if (wide_inputs(domain->signature, scope).empty()) return;
  const Generator realistic = operation.first_region(scope)->generate;
  operation.regions.push_back({.name = region_prefix(domain->signature, scope) + "close integers",
                               .generate =
                                   [=](Random& random, Draft item) {
                                     realistic(random, item);
                                     fill_alike(*domain, scope, random, item);
                                   },
                               .contains = [](Item) { return true; },
                               .scope = scope,
                               .least_cases = scope == Scope::call ? least_shared_draws : 0,
                               .optional = true});
}

// As fields of 1, 2, 4 or 8 bits, signed or not, these are all least or all greatest.
long double extreme_word(Element element, Random& random) {
  constexpr std::array<std::uint64_t, 10> bytes{0, 0xff, 0, 0xff, 0x88, 0x77, 0x80, 0x7f, 0xaa, 0x55};
  constexpr std::uint64_t in_every_byte = 0x0101010101010101;
  const std::uint64_t bits = bytes[random.below(bytes.size())] * in_every_byte;
  const std::size_t unused = 64 - 8 * size_of(element);
  return type_of(element).lowest < 0 ? static_cast<long double>(static_cast<std::int64_t>(bits) >> unused)
                                     : static_cast<long double>(bits >> unused);
}

void fill_extreme_words(const FormulaDomain& domain, const std::vector<std::size_t>& inputs, Random& random,
                        Draft item) {
  const std::vector<Range> ranges = domain.ranges(item.call());
  for (const std::size_t input : inputs) {
    const Range& range = ranges[input];
    long double word = range.holds_bits ? extreme_word(range.element, random)
                                        : range.nearest_to(random.sign() * range.swept.largest);
    if (!range.holds_exactly(word)) word = range.nearest_to(static_cast<double>(word));
    const std::span<double> values = item[ArrayId{input}];
    Column& column = item.call().columns[input];
    for (std::size_t i = 0; i < values.size(); ++i)
      column.set_exact(range.element, static_cast<std::size_t>(values.data() - column.values.data()) + i,
                       word);
  }
}

void add_extreme_words(const SharedDomain& domain, Scope scope, Operation& operation) {
  const Signature& signature = domain->signature;
  if (std::ranges::none_of(signature.formula.inputs(),
                           [&](auto input) { return signature.formula.arrays()[input].holds_bits; }))
    return;
  std::vector<std::size_t> inputs = signature.inputs_in(scope);
  std::erase_if(inputs, [&](std::size_t i) {
    const formula::Array& array = signature.declared(i);
    return !array.integer || array.indexes || array.distinct || (array.code && array.code->bits() % 8 == 0);
  });
  if (inputs.empty()) return;
  operation.regions.push_back(
      {.name = region_prefix(signature, scope) + "extreme words",
       .generate =
           [=, realistic = operation.first_region(scope)->generate](Random& random, Draft item) {
             realistic(random, item);
             fill_extreme_words(*domain, inputs, random, item);
             domain->repair(item, scope);
           },
       .contains = [](Item) { return true; },
       .scope = scope,
       .least_cases = scope == Scope::call ? least_shared_draws : 0,
       .optional = true});
}

}  // namespace

void fill_wide_integers(const SharedDomain& domain, Operation& operation) {
  const Signature& signature = domain->signature;
  for (std::size_t input = 0; input < signature.inputs.size(); ++input) {
    if (!is_wide_integer(signature.inputs[input].element)) continue;
    operation.arrays[input].has_own_low_bits = true;
    for (Region& region : operation.regions) {
      if (region.scope != signature.inputs[input].scope) continue;
      region.generate = [domain, input, plain = region.generate](Random& random, Draft item) {
        plain(random, item);
        const Range range =
            domain->with_ranges(item.call(), [&](const std::vector<Range>& all) { return all[input]; });
        fill_low_bits(
            ArrayId{input}, range.element, domain->signature.declared(input).sorted,
            [&](double, long double to) { return range.holds_exactly(to); }, random, item);
      };
    }
  }
  for (const Scope scope : {Scope::item, Scope::call}) {
    add_alike_region(domain, scope, operation);
    add_extreme_words(domain, scope, operation);
  }
}

}  // namespace ulpgate::derived
