// The likelihood of a whole tree, in any number type.
#pragma once

#include <map>

#include <ulpgate/reference/phylo.hpp>
#include <ulpgate/reference/phylo_model.hpp>

namespace ulpgate::reference {

/// Felsenstein's pruning without scaling, so `Real` needs a very wide exponent.
/// Gives the likelihood of each listed pattern at one rate.
template <class Real>
std::vector<Real> prune_at_rate(const phylo::Problem& problem, const RateMatrix<Real>& q, const Real& rate,
                                std::span<const std::size_t> patterns) {
  using P = Phylo<Real, 4, 1>;
  using Sites = std::vector<typename P::Site>;
  const std::array<Real, 4> rates{rate};
  const std::vector<phylo::Node>& nodes = problem.tree.nodes;

  const auto along_branch = [&](std::size_t node, Sites below) {
    const auto p = P::transition(q.u, q.u_inverse, P::changes(q.lambda, rates, nodes[node].length));
    for (auto& site : below) site = P::propagate(p, site);
    std::map<char, typename P::Site> by_code;
    for (std::size_t i = 0; i < patterns.size() && nodes[node].children.empty(); ++i) {
      const char code = problem.patterns[node][patterns[i]];
      const auto [entry, is_new] = by_code.try_emplace(code);
      if (is_new) {
        for (std::size_t at = 0; at < 4; ++at) entry->second[at] = (code >> at) & 1;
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

  std::vector<Real> likelihoods;
  for (const auto& site : partial.back()) likelihoods.push_back(P::total(P::product(site, q.frequencies)));
  return likelihoods;
}

/// The unweighted lnL of each listed pattern, over all rates and the invariant sites.
template <class Real>
std::vector<Real> prune_mixture(const phylo::Problem& problem, const SiteRates<Real>& sites,
                                std::span<const std::size_t> patterns) {
  using std::abs, std::log;
  const RateMatrix<Real> q(problem.model);
  std::vector<Real> sums(patterns.size(), Real(0));
  for (std::size_t c = 0; c < sites.rates.size(); ++c) {
    const std::vector<Real> likelihoods = prune_at_rate(problem, q, sites.rates[c], patterns);
    for (std::size_t i = 0; i < patterns.size(); ++i) sums[i] += sites.shares[c] * likelihoods[i];
  }
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    for (std::size_t state = 0; state < 4 && problem.model.invariant > 0; ++state) {
      if ((problem.constant_states.at(patterns[i]) >> state & 1) != 0)
        sums[i] += q.frequencies[state] * problem.model.invariant;
    }
    sums[i] = log(abs(sums[i]));
  }
  return sums;
}

}  // namespace ulpgate::reference
