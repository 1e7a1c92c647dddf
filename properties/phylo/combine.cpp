// Declares partials and newview, which make a parent from two children, in all of their forms.
#include <algorithm>

#include <ulpgate/properties/phylo/branches.hpp>
#include <ulpgate/properties/phylo/rescale_limits.hpp>
#include <ulpgate/properties/phylo/scaling.hpp>

namespace ulpgate::phylo {
namespace {

CombineArrays declare_combine_arrays(Operation& op, Form form) {
  const bool eigen = form.basis == Basis::eigen;
  std::optional<ArrayId> ev;
  if (eigen) {
    ev = op.shared("ev", {states, states});
    op.explain("ev[i][l] = frequency[i] U[i][l]");
  }
  std::array<ArrayId, 2> matrices{};
  for (const int side : {0, 1}) {
    matrices[side] =
        op.shared(std::string(eigen ? "" : "p_") + (side == 0 ? "left" : "right"), {rates, states, states});
    op.explain(eigen ? "[c][j][k] = U[j][k] exp(lambda[k] rates[c] lz)" : "[rate][from][to]");
  }
  const Children children(op, eigen ? "x1" : "left", eigen ? "x2" : "right", form);
  const auto weights = form.counting == Counting::total ? std::optional(declare_weights(op)) : std::nullopt;
  const std::string name = eigen ? "x3" : "parent";
  const ArrayId parent = op.output(name, {rates, states});
  const ArrayId scale =
      weights ? op.total("total")
              : op.output(name + "_scale", std::vector(form.groups() / rates, rates), Element::i32);
  op.explain(weights ? "the sum of weight times rescales"
                     : "the children's counts, plus one for each rescale by 2^256");
  return {ev, matrices[0], matrices[1], children, weights, parent, scale};
}

bool contains(const CombineArrays& a, Item item) {
  const double bound = a.ev ? 1e6 : nearly_one;
  if (!a.children.in_domain(item) || !all_between(item[a.left_matrices], a.ev ? -bound : 0, bound) ||
      !all_between(item[a.right_matrices], a.ev ? -bound : 0, bound) ||
      (a.ev && largest_magnitude(item[*a.ev]) > nearly_one) ||
      (a.weights && !is_weight(item[*a.weights][0]))) {
    return false;
  }
  return escapes_underflow(a.product<long double>(item, Signs::dropped), a.children.form.group_size());
}

void write_branches(const CombineArrays& a, const Eigensystem& system, double t, double other_t, Draft item) {
  for (const auto& [array, length] : {std::pair(a.left_matrices, t), std::pair(a.right_matrices, other_t)}) {
    std::ranges::copy(a.ev ? system.eigen_branch(length) : system.transition(length), item[array].begin());
  }
  if (a.ev) std::ranges::copy(system.ev(), item[*a.ev].begin());
  a.children.write_tips(item, system.ev());
}

// EV, both branches and the tips' table all come from one U. The simplest branch has no length.
Tie eigenvector_tie(const CombineArrays& a) {
  Tie tie{{a.ev.value(), a.left_matrices, a.right_matrices}};
  if (a.children.tips) tie.arrays.push_back(*a.children.tips);
  tie.simplest = [a](Draft item) {
    std::ranges::copy(simplest_eigenvectors(0.25), item[a.ev.value()].begin());
    for (std::size_t first = 0; first < item[a.left_matrices].size(); first += states * states) {
      for (const ArrayId branch : {a.left_matrices, a.right_matrices})
        std::ranges::copy(simplest_eigenvectors(1), &item[branch][first]);
    }
    a.children.write_tips(item, simplest_eigenvectors(0.25));
  };
  return tie;
}

double change_along_left(const CombineArrays& a, Item item) {
  const Values fastest = item[a.left_matrices].last(states * states);
  double trace = 0;
  for (std::size_t at = 0; at < fastest.size(); ++at)
    trace += fastest[at] * (a.ev ? item[*a.ev][at] : at % 5 == 0 ? 1 : 0);
  return 1 - trace / states;
}

// Matrices that no model gives. They are the only way to bring two tips to a threshold.
void add_matrix_regions(Operation& op, const CombineArrays& a) {
  const auto add = [&](const char* name, const std::function<void(Random&, std::span<double>)>& change,
                       double least, double most) {
    const auto generate = [a, change](Random& random, Draft item) {
      write_branches(a, Eigensystem(typical_model(random)), 0.1, 0.2, item);
      change(random, item[a.left_matrices]);
      change(random, item[a.right_matrices]);
    };
    const auto holds = [=](Item item) {
      const double largest = largest_magnitude(item[a.left_matrices]);
      return least <= largest && largest <= most;
    };
    op.regions.push_back({name, generate, holds, Scope::call});
  };
  add(
      "arbitrary matrices",
      [a](Random& random, std::span<double> m) { random.fill_uniform(m, a.ev ? -1 : 0, 1); }, 0.5, 1);
  add(
      "tiny matrices",
      [](Random& random, std::span<double> m) { multiply_by(m, random.logarithmic(0x1p-400, 0x1p-100)); }, 0,
      0x1p-90);
  if (a.children.form.tips < 2) return;
  add(
      "matrices at the threshold",
      [](Random& random, std::span<double> m) {
        for (std::size_t at = 0; at < m.size(); ++at) {
          m[at] = at % states == 0 ? 0x1p-128 * (1 + 0x1p-53 * random.pick({-4, -2, -1, -1, 0, 0, 2})) : 0;
        }
      },
      0x1p-129, 0x1p-127);
}

}  // namespace

Declared<Kernels> declare_combine(Form form) {
  const bool eigen = form.basis == Basis::eigen;
  Operation op(form.name(eigen ? "newview" : "partials"), Format::f64);
  op.meaning = eigen ? "x3[c] = ev^T ((left[c] x1[c]) o (right[c] x2[c])), rescaled"
                     : "parent[c] = (p_left[c] left[c]) o (p_right[c] right[c]), rescaled";
  const CombineArrays a = declare_combine_arrays(op, form);
  op.domain = {
      std::string(eigen ? "vectors lie in [-1, 1]" : "vectors and matrices lie in [0, 1]") +
          "; children obey the scaling rule, with counts up to 10^6; the largest product under one count "
          "is 0 or above 2^-1000",
      [a](Item item) { return contains(a, item); }, [a](Draft item) { a.children.repair(item); }};
  if (eigen) op.ties.push_back(eigenvector_tie(a));
  op.measure = relative_to(eigen ? "the formula on absolute values" : "each exact value");
  constexpr double budget = 8;
  op.budget = at_most(budget);
  add_reference(op, a);
  add_scaling_rules(op, a);
  add_rescale_limits(op, a, budget);

  a.children.add_regions(op);
  add_scaling_regions(op, a);
  if (a.weights) add_weight_regions(op, *a.weights);
  add_branch_regions(op, {[a](auto&&... arguments) { write_branches(a, arguments...); },
                          [a](Item item) { return change_along_left(a, item); }, a.left_matrices});
  add_matrix_regions(op, a);
  // Two tips make only 225 different sites, so many repeat within a call.
  if (form.tips == 2) op.cases = 44'000;

  return {op, [a](const Kernels& kernels, const Arguments& in) {
            Parent parent{a.children.form.counting, in.get<double>(a.parent)};
            if (a.weights) {
              parent.weights = in.get<std::int32_t>(a.weights);
              parent.total = in.get<double>(a.scale);
            } else {
              parent.scale = in.get<std::int32_t>(a.scale);
            }
            const auto* left = in.get<double>(a.left_matrices);
            const auto* right = in.get<double>(a.right_matrices);
            if (a.ev) {
              kernels.newview(in.count(), in.get<double>(a.ev), left, right, a.children.left.bind(in),
                              a.children.right.bind(in), parent);
            } else {
              kernels.partials(in.count(), left, right, a.children.left.bind(in), a.children.right.bind(in),
                               parent);
            }
          }};
}

}  // namespace ulpgate::phylo
