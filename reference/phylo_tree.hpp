// The likelihood of a whole tree, in any number type.
#pragma once

#include <unordered_map>

#include <ulpgate/reference/phylo.hpp>
#include <ulpgate/reference/phylo_model.hpp>

namespace ulpgate::reference {

/// A subtree's partial likelihoods. Patterns that are equal within it share them.
template <class Real>
struct Partials {
  /// For each pattern, its place among the distinct ones.
  std::vector<std::size_t> place_of;
  /// [place][rate]
  std::vector<typename Phylo<Real, 4, 1>::Site> sites;
};

template <class Real>
Partials<Real> at_a_tip(const phylo::Codes& codes, std::span<const std::size_t> patterns, std::size_t rates) {
  Partials<Real> tip;
  std::string seen;
  for (const std::size_t pattern : patterns) {
    const char code = codes[pattern];
    tip.place_of.push_back(std::min(seen.find(code), seen.size()));
    if (tip.place_of.back() < seen.size()) continue;
    seen += code;
    tip.sites.insert(tip.sites.end(), rates,
                     {Real(code & 1), Real(code >> 1 & 1), Real(code >> 2 & 1), Real(code >> 3 & 1)});
  }
  return tip;
}

template <class Real>
Partials<Real> joined(const Partials<Real>& a, const Partials<Real>& b, std::size_t rates) {
  Partials<Real> both;
  std::unordered_map<std::size_t, std::size_t> places;
  for (std::size_t i = 0; i < a.place_of.size(); ++i) {
    const auto [place, is_new] =
        places.try_emplace(a.place_of[i] * b.sites.size() + b.place_of[i], places.size());
    both.place_of.push_back(place->second);
    for (std::size_t c = 0; c < rates && is_new; ++c)
      both.sites.push_back(
          Phylo<Real, 4, 1>::product(a.sites[a.place_of[i] * rates + c], b.sites[b.place_of[i] * rates + c]));
  }
  return both;
}

/// Felsenstein's pruning without scaling, so `Real` needs a very wide exponent.
/// Gives the likelihood of each listed pattern at each rate, as [pattern][rate].
template <class Real>
std::vector<Real> prune(const phylo::Problem& problem, const RateMatrix<Real>& q,
                        const std::vector<Real>& rates, std::span<const std::size_t> patterns) {
  using P = Phylo<Real, 4, 1>;
  const std::vector<phylo::Node>& nodes = problem.tree.nodes;
  // A tip waits for its parent, so that only inner nodes hold memory.
  std::vector<Partials<Real>> partials(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const std::size_t child : nodes[node].children) {
      Partials<Real> message = nodes[child].children.empty()
                                   ? at_a_tip<Real>(problem.patterns[child], patterns, rates.size())
                                   : std::move(partials[child]);
      for (std::size_t c = 0; c < rates.size(); ++c) {
        const auto p = P::transition(
            q.u, q.u_inverse, P::changes(q.lambda, std::array<Real, 4>{rates[c]}, nodes[child].length));
        for (std::size_t i = c; i < message.sites.size(); i += rates.size())
          message.sites[i] = P::propagate(p, message.sites[i]);
      }
      partials[node] =
          partials[node].sites.empty() ? std::move(message) : joined(message, partials[node], rates.size());
    }
  }
  std::vector<Real> likelihoods;
  for (const std::size_t place : partials.back().place_of) {
    for (std::size_t c = 0; c < rates.size(); ++c)
      likelihoods.push_back(
          P::total(P::product(partials.back().sites[place * rates.size() + c], q.frequencies)));
  }
  return likelihoods;
}

/// The unweighted lnL of each listed pattern, over all rates and the invariant sites.
template <class Real>
std::vector<Real> prune_mixture(const phylo::Problem& problem, const SiteRates<Real>& sites,
                                std::span<const std::size_t> patterns) {
  using std::abs, std::log;
  const RateMatrix<Real> q(problem.model);
  std::vector<Real> sums(patterns.size(), Real(0));
  const std::size_t rates = sites.rates.size();
  const std::vector<Real> likelihoods = prune(problem, q, sites.rates, patterns);
  for (std::size_t i = 0; i < likelihoods.size(); ++i)
    sums[i / rates] += sites.shares[i % rates] * likelihoods[i];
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
