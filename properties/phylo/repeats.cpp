// partials over site repeats. The children's entries are shared by the call, and an item picks one of each.
#include <ulpgate/properties/phylo/family.hpp>

#include <ulpgate/properties/phylo/arrays.hpp>
#include <ulpgate/properties/phylo/branches.hpp>
#include <ulpgate/properties/phylo/scaling.hpp>

namespace ulpgate::phylo {
namespace {

constexpr double largest_entry_count = 1e6;

bool repeats_contain(const RepeatArrays& a, Item item) {
  for (const RepeatArrays::Child& child : {a.left, a.right}) {
    if (!all_between(item[child.entry_of], 0, static_cast<double>(child.entries(item)) - 1)) return false;
    for (std::size_t rate = 0; rate < rates; ++rate) {
      const Values values = item[child.vector].subspan(child.entry(item) * site_size + rate * states, states);
      const double count = child.count(item, rate);
      if (!all_between(values, 0, nearly_one) || needs_rescaling(values) || count < 0 ||
          count > largest_entry_count)
        return false;
    }
  }
  return all_between(item[a.p], 0, nearly_one) && escapes_underflow(a.product<long double>(item), states);
}

double rescales_in(const RepeatArrays& a, Item input, Item output, std::size_t rate) {
  return output[a.scale][rate] - a.left.count(input, rate) - a.right.count(input, rate);
}

// Writes one rate of one entry, whose largest value is 1, and returns its count.
using RateWriter = std::function<double(Random&, std::span<double>)>;

void add_entry_region(Operation& op, const RepeatArrays& a, const char* name,
                      const std::function<RateMatrices(Random&)>& branch, const RateWriter& change) {
  const auto generate = [=](Random& random, Draft item) {
    std::ranges::copy(branch(random), item[a.p].begin());
    for (const RepeatArrays::Child& child : {a.left, a.right}) {
      for (std::size_t i = 0; i < item[child.scale].size(); ++i) {
        const std::span<double> rate = item[child.vector].subspan(i * states, states);
        random.fill_uniform(rate, 0.01, 1);
        rate[random.below(states)] = 1;
        item[child.scale][i] = change(random, rate);
      }
    }
  };
  op.regions.push_back({name, generate, [](Item) { return true; }, Scope::call});
}

void add_entry_regions(Operation& op, const RepeatArrays& a) {
  const auto along = [](Model (*model)(Random&), double shortest, double longest) {
    return [=](Random& random) {
      const Eigensystem system(model(random));
      return system.transition(longest == 0 ? 0 : random.logarithmic(shortest, longest));
    };
  };
  const auto times = [](double least, double most, std::size_t largest_count) {
    return [=](Random& random, std::span<double> rate) {
      multiply_by(rate, random.logarithmic(least, most));
      return static_cast<double>(random.below(largest_count + 1));
    };
  };
  const auto typical = along(typical_model, 1e-3, 1);
  const auto no_length = along(typical_model, 0, 0);
  add_entry_region(op, a, "typical entries", typical, times(1e-20, 1, 0));
  add_entry_region(op, a, "short branches", along(typical_model, 1e-16, 1e-4), times(1e-20, 1, 3));
  add_entry_region(op, a, "skewed models", along(skewed_model, 1e-4, 100), times(1e-20, 1, 3));
  add_entry_region(op, a, "rates far apart", typical, times(0x1p-255, 1, 3));
  add_entry_region(op, a, "two rescales", typical, times(0x1p-255, 0x1p-254, 3));
  add_entry_region(op, a, "large counts", typical, times(0x1p-255, 1, std::size_t{1'000'000}));
  add_entry_region(op, a, "zero entries", no_length, [](Random& random, std::span<double> rate) {
    for (double& value : rate) value = random.chance(0.5) ? 0 : std::ldexp(value, -random.pick({0, 200}));
    return 0.0;
  });
  add_entry_region(op, a, "products at the threshold", no_length, [](Random& random, std::span<double> rate) {
    const double root = 0x1p-128 * (1 + 0x1p-53 * random.pick({-2, -1, 0, 0, 2}));
    for (double& value : rate) value = value == 1 || random.chance(0.5) ? root : value * root;
    return 1.0;
  });
}

void add_class_regions(Operation& op, const RepeatArrays& a) {
  const auto add = [&](const char* name, std::size_t (*choose)(Random&, std::size_t entries)) {
    const auto generate = [a, choose](Random& random, Draft item) {
      for (const RepeatArrays::Child& child : {a.left, a.right})
        item[child.entry_of][0] = static_cast<double>(choose(random, child.entries(item)));
    };
    op.regions.push_back({name, generate, [](Item) { return true; }});
  };
  add("any entries", [](Random& random, std::size_t entries) { return random.below(entries); });
  add("first and last entries",
      [](Random& random, std::size_t entries) { return random.chance(0.5) ? 0 : entries - 1; });
}

RepeatedChild bind_child(const RepeatArrays::Child& child, const Arguments& in) {
  return {in.get<double>(child.vector), in.get<std::int32_t>(child.scale),
          in.get<std::int32_t>(child.entry_of)};
}

}  // namespace

Declared<RepeatKernels> declare_repeats() {
  // A child's entries are drawn anew for each call, so more of them only take time.
  constexpr std::size_t most_swept_entries = 1025;
  Operation op(repeats_name, Format::f64);
  op.meaning = "parent[c] = p[c] (left[left_entry][c] o right[right_entry][c]), rescaled";
  RepeatArrays a{op.shared("p", {rates, states, states})};
  op.explain("[rate][from][to], along the branch above the parent");
  const std::array sides{std::pair(&a.left, std::string("left")), std::pair(&a.right, std::string("right"))};
  for (const auto& [child, name] : sides) {
    const Extent entries = op.size(name + "_entries", 1, most_swept_entries);
    child->vector = op.shared(name, {entries, rates, states});
    child->scale = op.shared(name + "_scale", {entries, rates}, Element::i32);
  }
  for (const auto& [child, name] : sides) child->entry_of = op.input(name + "_entry", {}, Element::i32);
  a.parent = op.output("parent", {rates, states});
  a.scale = op.output("parent_scale", {rates}, Element::i32);
  op.explain("the entries' counts, plus one for each rescale by 2^256");
  op.domain.meaning =
      "entries and matrices lie in [0, 1]; entries obey the scaling rule, with counts up to 10^6; the "
      "largest "
      "result under one count is 0 or above 2^-1000";
  op.domain.contains = [a](Item item) { return repeats_contain(a, item); };
  op.domain.repair = [a](Draft item) {
    for (const RepeatArrays::Child& child : {a.left, a.right}) {
      double& entry = item[child.entry_of][0];
      entry = std::clamp(entry, 0.0, static_cast<double>(child.entries(item)) - 1);
    }
  };
  op.measure = relative_to("each exact value");
  op.budget = at_most(8);
  op.cases = 34'000;
  add_reference(op, a);
  add_scaling_rule(op, a.parent, states, std::bind_front(rescales_in, a));
  add_class_regions(op, a);
  add_entry_regions(op, a);
  op.quantities.push_back(
      {"largest result", [a](Item item) { return largest_magnitude(a.product<double>(item)); }, 0x1p-600, 1});

  return {op, [a](const RepeatKernels& kernels, const Arguments& in) {
            kernels.partials(in.count(), in.get<double>(a.p), bind_child(a.left, in), bind_child(a.right, in),
                             in.get<double>(a.parent), in.get<std::int32_t>(a.scale));
          }};
}

}  // namespace ulpgate::phylo
