#pragma once

#include <map>

#include <ulpgate/reference/phylo.hpp>
#include <ulpgate/reference/phylo_model.hpp>

namespace ulpgate::reference {

/// Felsenstein's pruning without scaling, so `Real` needs a very wide exponent.
/// Gives the unweighted lnL of each listed pattern.
template <class Real>
std::vector<Real> prune(const phylo::Problem& problem, const std::array<Real, 4>& rates,
                        std::span<const std::size_t> patterns) {
  using P = Phylo<Real>;
  using Sites = std::vector<typename P::Site>;
  const RateMatrix<Real> q(problem.model);
  const std::vector<phylo::Node>& nodes = problem.tree.nodes;

  const auto along_branch = [&](std::size_t node, Sites below) {
    const auto p = P::transition(q.u, q.u_inverse, P::changes(q.lambda, rates, nodes[node].length));
    for (auto& site : below) site = P::propagate(p, site);
    std::map<char, typename P::Site> by_code;
    for (std::size_t i = 0; i < patterns.size() && nodes[node].children.empty(); ++i) {
      const char code = problem.patterns[node][patterns[i]];
      const auto [entry, is_new] = by_code.try_emplace(code);
      if (is_new) {
        for (std::size_t at = 0; at < 16; ++at) entry->second[at] = (code >> (at % 4)) & 1;
        entry->second = P::propagate(p, entry->second);
      }
      below.push_back(entry->second);
    }
    return below;
  };

  // A tip waits for its parent, so that only inner nodes hold memory.
  std::vector<Sites> partial(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const std::size_t child : nodes[node].children) {
      Sites message = along_branch(child, std::move(partial[child]));
      for (std::size_t i = 0; i < partial[node].size(); ++i)
        message[i] = P::product(message[i], partial[node][i]);
      partial[node] = std::move(message);
    }
  }

  std::vector<Real> lnl;
  for (auto& site : partial.back()) {
    for (std::size_t at = 0; at < 16; ++at) site[at] *= q.frequencies[at % 4];
    lnl.push_back(P::log_likelihood(P::total(site)));
  }
  return lnl;
}

}  // namespace ulpgate::reference
