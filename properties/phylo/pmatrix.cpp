// Declares phylo.pmatrix, the transition probabilities along a branch.
#include <algorithm>

#include <ulpgate/properties/phylo/arrays.hpp>
#include <ulpgate/properties/phylo/branches.hpp>

namespace ulpgate::phylo {
namespace {

bool are_inverses(Values u, Values u_inverse) {
  for (std::size_t at = 0; at < u.size(); ++at) {
    double entry = at / states == at % states ? -1 : 0;
    for (std::size_t k = 0; k < states; ++k)
      entry += u[at - at % states + k] * u_inverse[k * states + at % states];
    if (std::abs(entry) > 1e-6) return false;
  }
  return true;
}

void add_model_regions(Operation& operation, const PmatrixArrays& a) {
  const auto add = [&](const char* name, Model (*model)(Random&), const Predicate& contains) {
    const auto generate = [a, model](Random& random, Draft item) {
      const Eigensystem system(model(random));
      std::ranges::copy(system.u, item[a.u].begin());
      std::ranges::copy(system.u_inverse, item[a.u_inverse].begin());
      std::ranges::copy(system.lambda, item[a.lambda].begin());
      std::ranges::copy(system.category_rates, item[a.category_rates].begin());
    };
    operation.regions.push_back({name, generate, contains, Scope::call});
  };
  const auto frequency_spread = [a](Item item) { return spread(item[a.u_inverse].first(states)); };
  add("typical models", typical_model, [=](Item item) { return frequency_spread(item) < 3; });
  add("skewed models", skewed_model, [=](Item item) { return frequency_spread(item) >= 3; });
  add(
      "equal eigenvalues", [](Random& random) { return Model{.alpha = random.logarithmic(0.02, 100)}; },
      [a](Item item) { return spread(item[a.lambda]) < 1 + 1e-9; });
}

}  // namespace

Declared<Kernels> declare_pmatrix() {
  Operation op("phylo.pmatrix", Format::f64);
  op.meaning =
      "p[c] = I + U diag(expm1(-lambda rates[c] t)) U^-1, the transition probabilities along a branch";
  const PmatrixArrays a{op.shared("u", {states, states}),
                        op.shared("u_inverse", {states, states}),
                        op.shared("lambda", {states}),
                        op.shared("rates", {rates}),
                        op.input("t"),
                        op.output("p", {rates, states, states})};
  op.explain("[rate][from][to]");
  op.domain.meaning = "U^-1 is U's inverse; lambda[0] = 0; lambda, rates and t lie in [0, 10^6]";
  op.domain.contains = [a](Item item) {
    return all_between(item[a.lambda], 0, 1e6) && item[a.lambda][0] == 0 &&
           all_between(item[a.category_rates], 0, 1e6) && all_between(item[a.t], 0, 1e6) &&
           are_inverses(item[a.u], item[a.u_inverse]);
  };
  op.domain.repair = [a](Draft item) { item[a.t][0] = std::abs(item[a.t][0]); };
  op.ties.push_back({{a.u, a.u_inverse}, [a](Draft item) {
                       std::ranges::copy(simplest_eigenvectors(1), item[a.u].begin());
                       std::ranges::copy(simplest_eigenvectors(0.25), item[a.u_inverse].begin());
                     }});
  op.measure = relative_to("the formula on absolute values");
  op.budget = at_most(8);
  add_reference(op, a);

  op.logarithmic_region("typical branches", a.t, 1e-3, 1);
  op.logarithmic_region("short branches", a.t, 1e-16, 1e-3);
  op.logarithmic_region("long branches", a.t, 1, 100);
  op.bit_pattern_region("vanishing branches", a.t, 0, 1e-16);
  op.uniform_region("zero-length branches", a.t, 0, 0);
  add_model_regions(op, a);
  op.quantities.push_back({"t", [a](Item item) { return item[a.t][0]; }, 1e-17, 1e2});
  op.cases = 28'000;

  return {op, [a](const Kernels& kernels, const Arguments& in) {
            const Spectrum spectrum{in.get<double>(a.u), in.get<double>(a.u_inverse),
                                    in.get<double>(a.lambda), in.get<double>(a.category_rates)};
            kernels.pmatrix(in.count(), spectrum, in.get<double>(a.t), in.get<double>(a.p));
          }};
}

}  // namespace ulpgate::phylo
