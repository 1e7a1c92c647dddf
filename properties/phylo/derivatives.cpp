// Declares phylo.derivatives, the first two derivatives of lnL along a branch.
#include <algorithm>
#include <cmath>

#include <ulpgate/properties/phylo/arrays.hpp>
#include <ulpgate/properties/phylo/branches.hpp>

namespace ulpgate::phylo {
namespace {

long double likelihood_of(const DerivativeArrays& a, Item item) {
  return a.moments<long double>(item, item[a.table])[0];
}

bool contains(const DerivativeArrays& a, Item item) {
  return all_between(item[a.lambda], 0, 1e6) && item[a.lambda][0] == 0 &&
         all_between(item[a.category_rates], 0, 1e6) && all_between(item[a.lz], -1e6, 0) &&
         largest_magnitude(item[a.table]) <= 16 && is_weight(item[a.weights][0]) &&
         is_resolved(likelihood_of(a, item), a.sizes(item)[0]);
}

void add_table_regions(Operation& op, const DerivativeArrays& a) {
  const auto add = [&](const char* name, const Generator& change, const Predicate& holds) -> Region& {
    const auto generate = [a, change](Random& random, Draft item) {
      const std::span<double> table = item[a.table];
      for (std::size_t at = 0; at < site_size; ++at)
        table[at] = at % states == 0 ? random.uniform(0.1, 0.2) : random.uniform(-0.03, 0.1);
      change(random, item);
    };
    return op.regions.emplace_back(Region{name, generate, holds});
  };
  const auto each = [a](double (*change)(Random&, double)) {
    return [a, change](Random& random, Draft item) {
      for (double& value : item[a.table]) value = change(random, value);
    };
  };
  add(
      "typical", [](Random&, Draft) {}, [a](Item item) { return item[a.table][0] >= 0.1; });
  add("mixed signs", each([](Random& random, double x) { return x * random.sign(); }),
      [a](Item item) { return item[a.table][0] < 0; });
  add("wide range", each([](Random& random, double x) { return x * random.logarithmic(0x1p-100, 1); }),
      [a](Item item) { return spread(item[a.table]) > 1e10; })
      .alone = true;
  add("zero entries", each([](Random& random, double x) { return random.chance(0.4) ? 0 : x; }),
      [a](Item item) { return zeros_in(item[a.table]) > 0; });
  add(
      "small values",
      [a](Random& random, Draft item) { multiply_by(item[a.table], random.logarithmic(0x1p-900, 0x1p-100)); },
      [a](Item item) { return largest_magnitude(item[a.table]) < 0x1p-100; });
  add(
      "cancellation",
      [a](Random& random, Draft item) {
        item[a.table][0] -=
            static_cast<double>(likelihood_of(a, item)) * (1 - random.logarithmic(1e-12, 1e-2));
      },
      [a](Item item) { return std::abs(likelihood_of(a, item)) < a.sizes(item)[0] / 100; })
      .alone = true;
}

}  // namespace

Declared<Kernels> declare_derivatives() {
  Operation op("phylo.derivatives", Format::f64, Kind::reduction);
  op.meaning =
      "the sums of weight L1 / L0 and of weight (L2 / L0 - (L1 / L0)^2), where Lp adds the terms "
      "table[c][k] exp(mu lz) mu^p with mu = lambda[k] rates[c]";
  const DerivativeArrays a{
      op.shared("lambda", {states}),      op.shared("rates", {rates}), op.shared("lz"),
      op.input("table", {rates, states}), declare_weights(op),         op.output("derivatives", {2})};
  op.domain.meaning =
      "lambda[0] = 0; lambda, rates and -lz lie in [0, 10^6]; |L0| is above 2^-1000 and at least 64 eps S0";
  op.domain.contains = [a](Item item) { return contains(a, item); };
  op.measure = relative_to(
      "the sums of weight E1 and of weight (E2 + 2 |L1 / L0| E1), where Sp adds "
      "|term| (1 + |mu lz|) and Ep = (Sp + |Lp / L0| S0) / |L0|");
  op.budget = at_most(16);
  op.budget.per_item = 0.5;
  add_reference(op, a);

  add_table_regions(op, a);
  add_weight_regions(op, a.weights);
  const auto write = [a](const Eigensystem& system, double t, double, Draft item) {
    std::ranges::copy(system.lambda, item[a.lambda].begin());
    std::ranges::copy(system.category_rates, item[a.category_rates].begin());
    item[a.lz][0] = -t;
  };
  const auto change = [a](Item item) {
    double trace = 0;
    for (std::size_t at = site_size - states; at < site_size; ++at)
      trace += std::exp(a.mu(item, at) * item[a.lz][0]);
    return 1 - trace / states;
  };
  add_branch_regions(op, {write, change, a.category_rates});
  op.quantities.push_back({"t", [a](Item item) { return -item[a.lz][0]; }, 1e-17, 1e2});

  return {op, [a](const Kernels& kernels, const Arguments& in) {
            kernels.derivatives(in.count(), in.get<double>(a.lambda), in.get<double>(a.category_rates),
                                in.get<double>(a.lz), in.get<double>(a.table),
                                in.get<std::int32_t>(a.weights), in.get<double>(a.derivatives));
          }};
}

}  // namespace ulpgate::phylo
