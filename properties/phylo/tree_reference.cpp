// A whole tree's lnL. Pruning adds only positive terms, so `long double` will do for a large tree if its
// matrices are right and nothing underflows. Any other is done in MPFR, with three patterns checked at a
// higher precision.
#include <ulpgate/properties/phylo/likelihood.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/engine/support/parallel.hpp>
#include <ulpgate/reference/phylo_tree.hpp>

namespace ulpgate::phylo {
namespace {

using Long = long double;

// Below this many patterns times nodes, MPFR takes a few hundredths of a second.
constexpr std::size_t least_large_tree = 1U << 14U;
constexpr std::size_t checked_branches = 16;
constexpr double roundings_at_a_branch = 6;
constexpr double share_of_the_budget = 1.0 / 32;
// A site's ln L above this has lost nothing that counts to underflow.
constexpr Long least_safe_logarithm = -11'000;

template <class To>
reference::SiteRates<To> converted(const reference::SiteRates<Wide>& sites) {
  const auto convert = [](const Wide& value) { return static_cast<To>(value); };
  return {mapped(sites.rates, convert), mapped(sites.shares, convert)};
}

template <class Real>
auto matrix_of(const reference::RateMatrix<Real>& q, const Real& rate, double length) {
  using P = reference::Phylo<Real, 4, 1>;
  return P::transition(q.u, q.u_inverse, P::changes(q.lambda, std::array<Real, 4>{rate}, length));
}

// The largest relative error of an entry, over branches from the shortest to the longest.
double error_of_matrices(const Problem& problem, const reference::SiteRates<Wide>& sites) {
  std::vector<double> lengths = mapped(problem.tree.nodes, &Node::length);
  std::erase(lengths, 0.0);
  std::ranges::sort(lengths);
  const reference::RateMatrix<Long> q(problem.model);
  const reference::RateMatrix<Wide> wide_q(problem.model);
  double largest = 0;
  for (std::size_t i = 0; i < checked_branches && !lengths.empty(); ++i) {
    const double length = lengths[i * (lengths.size() - 1) / (checked_branches - 1)];
    for (const Wide& rate : sites.rates) {
      const auto rough = matrix_of(q, static_cast<Long>(rate), length);
      const auto right = matrix_of(wide_q, rate, length);
      for (std::size_t at = 0; at < right.size(); ++at) {
        if (rough[at] != right[at])
          largest = std::max(largest, static_cast<double>(abs(rough[at] / right[at] - 1)));
      }
    }
  }
  return largest;
}

// Each block computes every matrix again, so blocks are as large as the threads and the memory allow.
template <class Real>
std::vector<Real> by_pattern(const Problem& problem, const reference::SiteRates<Real>& sites,
                             std::size_t threads) {
  const std::vector<std::size_t> patterns = places_below(problem.weights.size());
  const std::size_t block = std::clamp<std::size_t>(blocks_for(patterns.size(), threads), 16, 4096);
  std::vector<Real> logarithms(patterns.size());
  parallel_for(blocks_for(patterns.size(), block), threads, [&](std::size_t index, std::size_t) {
    const auto part =
        std::span(patterns).subspan(index * block, std::min(block, patterns.size() - index * block));
    std::ranges::copy(reference::prune_mixture(problem, sites, part), &logarithms[index * block]);
  });
  return logarithms;
}

template <class Real>
ReferenceLikelihood total_of(const Problem& problem, const std::vector<Real>& logarithms, int digits) {
  Wide lnl = 0;
  for (std::size_t i = 0; i < logarithms.size(); ++i) lnl += Wide(logarithms[i]) * problem.weights[i];
  const auto high = static_cast<double>(lnl);
  return {lnl.str(digits), high, std::isfinite(high) ? static_cast<double>(lnl - high) : 0, true};
}

std::optional<ReferenceLikelihood> in_long_double(const Problem& problem,
                                                  const reference::SiteRates<Wide>& sites,
                                                  std::size_t threads) {
  const std::vector<Long> logarithms = by_pattern(problem, converted<Long>(sites), threads);
  if (!std::ranges::all_of(logarithms, [](Long one) { return one > least_safe_logarithm; })) return {};
  const ReferenceLikelihood result = total_of(problem, logarithms, 17);
  const double at_a_branch =
      error_of_matrices(problem, sites) +
      roundings_at_a_branch * static_cast<double>(std::numeric_limits<Long>::epsilon() / 2);
  const double error = at_a_branch * static_cast<double>(problem.tree.nodes.size() * problem.sites);
  return error <= share_of_the_budget * likelihood_budget(problem, result) ? std::optional(result)
                                                                           : std::nullopt;
}

}  // namespace

double ReferenceLikelihood::error_of(long double value) const {
  if (std::isinf(value) && value == high) return 0;
  const auto error = static_cast<double>(value - high - low);
  return std::isnan(error) ? HUGE_VAL : error;
}

ReferenceLikelihood reference_likelihood(const Problem& problem, std::size_t threads) {
  const auto sites = reference::site_rates<Wide>(problem.model);
  const std::size_t patterns = problem.weights.size();
  if (patterns * problem.tree.nodes.size() >= least_large_tree) {
    if (const auto result = in_long_double(problem, sites, threads)) return *result;
  }
  const std::vector<Wide> logarithms = by_pattern(problem, sites, threads);
  ReferenceLikelihood result = total_of(problem, logarithms, 22);
  const std::array sample{std::size_t{0}, patterns / 2, patterns - 1};
  result.settled =
      std::ranges::equal(sample, reference::prune_mixture(problem, converted<Wider>(sites), sample),
                         [&](std::size_t pattern, const Wider& wider) {
                           const Wide rounded(wider);
                           return logarithms[pattern] == rounded ||
                                  abs(logarithms[pattern] - rounded) < 1e-20 * (1 + abs(rounded));
                         });
  return result;
}

}  // namespace ulpgate::phylo
