// lnL does not depend on the root, the children's order, the basis or the way of counting rescales.
#include <cmath>

#include <ulpgate/fixtures/synthetic/simulate.hpp>
#include <ulpgate/properties/common/testing/laws.hpp>
#include <ulpgate/properties/phylo/tree_driver.hpp>
#include <ulpgate/reference/phylo.hpp>

namespace ulpgate::phylo {
namespace {

using namespace subjects;

constexpr Form per_rate{Basis::state, Counting::per_rate};

// With a few hundred taxa, sites rescale.
Problem any_problem() {
  const std::size_t taxa = *rc::gen::element<std::size_t>(2, 3, 9, 400);
  const std::size_t sites = any_count();
  return simulate_problem(taxa, sites, any_variant());
}

double lnl(const Backend& backend, const Problem& problem, Form form = per_rate) {
  return TreeDriver(catalog(), backend, form, problem).log_likelihood();
}

bool agree(double a, double b, double tolerance = 1e-13) {
  return std::abs(a - b) <= tolerance * std::abs(a);
}

// Appends the subtree that hangs off `node` when it is reached from `from`.
std::size_t hang(const Problem& old, const std::vector<std::size_t>& parents, std::size_t node,
                 std::size_t from, Problem& moved) {
  Node copy{.length = from == parents[node] || from == node ? old.tree.nodes[node].length
                                                            : old.tree.nodes[from].length};
  std::vector<std::size_t> neighbours = old.tree.nodes[node].children;
  if (parents[node] != node) neighbours.push_back(parents[node]);
  for (const std::size_t next : neighbours) {
    if (next != from) copy.children.push_back(hang(old, parents, next, node, moved));
  }
  moved.tree.nodes.push_back(copy);
  moved.patterns.push_back(old.patterns[node]);
  return moved.patterns.size() - 1;
}

RC_GTEST_PROP(PhyloLaws, TheRootsPlaceDoesNotMatter, ()) {
  const Backend& backend = any_backend();
  const Problem problem = any_problem();
  const std::size_t nodes = problem.tree.nodes.size();
  std::vector<std::size_t> parents(nodes, nodes - 1);
  for (std::size_t node = 0; node < nodes; ++node) {
    for (const std::size_t child : problem.tree.nodes[node].children) parents[child] = node;
  }
  const std::size_t root = any_count((nodes + 1) / 2, nodes);
  Problem moved{.model = problem.model, .weights = problem.weights, .sites = problem.sites};
  hang(problem, parents, root, root, moved);
  RC_ASSERT(agree(lnl(backend, problem), lnl(backend, moved)));
}

RC_GTEST_PROP(PhyloLaws, TheChildrensOrderDoesNotMatter, ()) {
  const Backend& backend = any_backend();
  NamedCall inputs = NamedCall::draw("phylo.partials/f64", any_count(), any_variant(), "one rescale");
  NamedCall straight = inputs.run(backend);
  for (const auto& [left, right] :
       {std::pair("p_left", "p_right"), std::pair("left", "right"), std::pair("left_scale", "right_scale")}) {
    std::swap(inputs[left], inputs[right]);
  }
  NamedCall swapped = inputs.run(backend);
  RC_ASSERT(largest_difference(straight["parent"], swapped["parent"]) == 0);
  RC_ASSERT(largest_difference(straight["parent_scale"], swapped["parent_scale"]) == 0);
}

RC_GTEST_PROP(PhyloLaws, AWeightEqualsRepeatedSites, ()) {
  const Backend& backend = any_backend();
  Problem weighted = any_problem();
  Problem repeated = weighted;
  const std::size_t copies = any_count();
  weighted.weights[0] += static_cast<std::int32_t>(copies);
  repeated.weights.insert(repeated.weights.end(), copies, 1);
  for (Codes& codes : repeated.patterns) codes.append(codes.empty() ? 0 : copies, codes[0]);
  RC_ASSERT(agree(lnl(backend, weighted), lnl(backend, repeated)));
}

RC_GTEST_PROP(PhyloLaws, TheWaysToCountAgree, ()) {
  const Backend& backend = any_backend();
  const Problem problem = any_problem();
  RC_ASSERT(agree(lnl(backend, problem), lnl(backend, problem, {Basis::state, Counting::per_site})));
  RC_ASSERT(agree(lnl(backend, problem, {Basis::eigen, Counting::per_site}),
                  lnl(backend, problem, {Basis::eigen, Counting::total})));
}

// The eigen basis loses about eps / t, and the shortest simulated branch is 0.002.
RC_GTEST_PROP(PhyloLaws, TheBasesAgree, ()) {
  const Backend& backend = any_backend();
  const Problem problem = any_problem();
  RC_ASSERT(agree(lnl(backend, problem), lnl(backend, problem, {Basis::eigen, Counting::per_site}),
                  8 * epsilon(Format::f64) / 0.002));
}

RC_GTEST_PROP(PhyloLaws, TheDerivativesMatchDifferencesOfTheReference, ()) {
  const Backend& backend = any_backend();
  NamedCall inputs = NamedCall::draw("phylo.derivatives/f64", any_count(), any_variant());
  const auto reference_lnl = [&](long double shift) {
    long double sum = 0;
    for (std::size_t site = 0; site < inputs.call.count(); ++site) {
      const Values table = Values(inputs["table"]).subspan(site * site_size, site_size);
      sum += inputs["weights"][site] *
             std::log(reference::Phylo<long double>::moments(inputs["lambda"], inputs["rates"],
                                                             inputs["lz"][0] + shift, table)[0]);
    }
    return sum;
  };
  constexpr long double h = 2e-5L;
  const std::array differences{
      static_cast<double>((reference_lnl(h) - reference_lnl(-h)) / (2 * h)),
      static_cast<double>((reference_lnl(h) - 2 * reference_lnl(0) + reference_lnl(-h)) / (h * h))};
  RC_ASSERT(largest_difference(inputs.run(backend)["derivatives"], differences) <
            1e-7 * static_cast<double>(inputs.call.count()));
}

}  // namespace
}  // namespace ulpgate::phylo
