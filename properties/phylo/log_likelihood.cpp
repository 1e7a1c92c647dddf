// Declares edge_likelihood and evaluate, which sum lnL over the sites at one branch.
#include <algorithm>
#include <cmath>

#include <ulpgate/properties/phylo/arrays.hpp>
#include <ulpgate/properties/phylo/branches.hpp>
#include <ulpgate/properties/phylo/rescale_limits.hpp>

namespace ulpgate::phylo {
namespace {

using Extended = Formulas<long double>;

LogLikelihoodArrays declare_likelihood_arrays(Operation& op, Form form) {
  const bool eigen = form.basis == Basis::eigen;
  const ArrayId factors = eigen ? op.shared("d", {rates, states}) : op.shared("frequencies", {states});
  const auto p = eigen ? std::nullopt : std::optional(op.shared("p", {rates, states, states}));
  op.explain(eigen ? "d[c][k] = exp(lambda[k] rates[c] lz)" : "[rate][from][to]");
  return {factors, p, Children(op, "x1", "x2", form), declare_weights(op), op.output("lnl")};
}

bool contains(const LogLikelihoodArrays& a, Item item) {
  if (!a.children.in_domain(item) || !is_weight(item[a.weights][0]) ||
      !all_between(item[a.factors], 0, nearly_one) || (a.p && !all_between(item[*a.p], 0, nearly_one))) {
    return false;
  }
  const auto terms = a.terms<long double>(item, Signs::kept);
  const std::size_t group = a.children.form.group_size();
  bool is_zero = true;
  for (std::size_t first = 0; first < site_size; first += group) {
    long double sum = 0;
    long double size = 0;
    for (const long double term : std::span(terms).subspan(first, group)) {
      sum += term;
      size += std::abs(term);
    }
    if (size > 0 && !is_resolved(sum, size)) return false;
    is_zero = is_zero && size == 0;
  }
  return !is_zero || item[a.weights][0] > 0;
}

double likelihood_of(const LogLikelihoodArrays& a, Item item, Signs signs) {
  return static_cast<double>(Extended::total(a.terms<long double>(item, signs)));
}

void add_likelihood_regions(Operation& op, const LogLikelihoodArrays& a) {
  const auto likelihood = [a](Item item) { return likelihood_of(a, item, Signs::kept); };
  op.quantities.push_back({"site likelihood", likelihood, 0x1p-1000, 4});
  // Each child obeys the rule in a rate where the other is far smaller.
  op.regions.push_back(
      {"tiny likelihood",
       [a](Random& random, Draft item) {
         a.children.draw(random, item, 0x1p-250);
         const std::size_t rate = random.below(rates);
         const double factor = std::ldexp(1, -static_cast<int>(random.chance(0.5) ? 497 : random.below(497)));
         for (std::size_t at = 0; at < a.children.left.vector(item).size(); ++at) {
           (at / states == rate ? a.children.right : a.children.left).vector(item)[at] *= factor;
         }
       },
       [=](Item item) { return likelihood(item) != 0 && std::abs(likelihood(item)) < 0x1p-240; }});
  if (a.p) return;
  op.regions.push_back({"negative likelihood",
                        [a](Random& random, Draft item) {
                          a.children.draw(random, item);
                          multiply_by(a.children.right.vector(item), -1);
                        },
                        [=](Item item) { return likelihood(item) < 0; }});
  const auto cancel = [=](Random& random, Draft item) {
    a.children.draw(random, item, 0.01, 0.1);
    const double left_over = likelihood(item) * random.logarithmic(1e-13, 1e-2);
    a.children.right.vector(item)[0] -=
        (likelihood(item) - left_over) / (a.children.left.values(item)[0] * item[a.factors][0]);
  };
  op.regions.push_back({.name = "cancellation",
                        .generate = cancel,
                        .contains =
                            [=](Item item) {
                              return std::abs(likelihood(item)) <
                                     likelihood_of(a, item, Signs::dropped) / 100;
                            },
                        .alone = true});
}

void add_shared_regions(Operation& op, const LogLikelihoodArrays& a) {
  const auto write = [a](const Eigensystem& system, double t, double, Draft item) {
    if (a.p) {
      std::ranges::copy(system.frequencies, item[a.factors].begin());
      std::ranges::copy(system.transition(t), item[*a.p].begin());
    } else {
      std::ranges::copy(system.decay(t), item[a.factors].begin());
    }
    a.children.write_tips(item, system.ev());
  };
  const auto change = [a](Item item) {
    const Values fastest = a.p ? item[*a.p].last(states * states) : item[a.factors].last(states);
    const std::size_t step = a.p ? states + 1 : 1;
    return 1 - (fastest[0] + fastest[step] + fastest[2 * step] + fastest[3 * step]) / states;
  };
  add_branch_regions(op, {write, change, a.factors});
}

}  // namespace

Declared<Kernels> declare_log_likelihood(Form form) {
  const bool eigen = form.basis == Basis::eigen;
  Operation op(form.name(eigen ? "evaluate" : "edge_likelihood"), Format::f64, Kind::reduction);
  op.meaning = std::string(
                   "the sum of weight (ln |L / 4| - 256 ln 2 k), where k adds the children's counts and L "
                   "adds the terms ") +
               (eigen ? "x1[c][i] x2[c][i] d[c][i]" : "frequencies[i] x1[c][i] p[c][i][j] x2[c][j]");
  if (form.counting == Counting::per_rate)
    op.meaning += "; rates are first brought to the least k of those that are not zero";
  const LogLikelihoodArrays a = declare_likelihood_arrays(op, form);
  op.domain = {
      "children obey the scaling rule; under one count, |L| is above 2^-1000 and at least 64 eps times the "
      "sum of |terms|, or all terms are 0; a site of zeros has a weight, and gives -inf",
      [a](Item item) { return contains(a, item); }, [a](Draft item) { a.children.repair(item); }};
  op.measure = relative_to("the sum of weight (sum of |terms| / |L| + |ln |L / 4|| + 256 ln 2 k)");
  op.budget = at_most(16);
  op.budget.per_item = 0.5;
  add_reference(op, a);
  add_rescale_limits(op, a);

  a.children.add_regions(op);
  add_likelihood_regions(op, a);
  add_weight_regions(op, a.weights);
  add_shared_regions(op, a);

  return {op, [a](const Kernels& kernels, const Arguments& in) {
            const auto* factors = in.get<double>(a.factors);
            const auto* weights = in.get<std::int32_t>(a.weights);
            const Child x1 = a.children.left.bind(in);
            const Child x2 = a.children.right.bind(in);
            if (a.p) {
              kernels.edge_likelihood(in.count(), factors, in.get<double>(a.p), x1, x2,
                                      a.children.form.counting, weights, in.get<double>(a.lnl));
            } else {
              kernels.evaluate(in.count(), factors, x1, x2, weights, in.get<double>(a.lnl));
            }
          }};
}

}  // namespace ulpgate::phylo
