// A whole tree's lnL in MPFR, with three patterns checked at a higher precision.
#include <ulpgate/properties/phylo/likelihood.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/engine/support/parallel.hpp>
#include <ulpgate/reference/phylo_tree.hpp>

namespace ulpgate::phylo {

double ReferenceLikelihood::error_of(long double value) const {
  if (std::isinf(value) && value == high) return 0;
  const auto error = static_cast<double>(value - high - low);
  return std::isnan(error) ? HUGE_VAL : error;
}

ReferenceLikelihood reference_likelihood(const Problem& problem, std::size_t threads) {
  const auto sites = reference::site_rates<Wide>(problem.model);
  std::vector<std::size_t> patterns(problem.weights.size());
  std::iota(patterns.begin(), patterns.end(), 0);
  // Each block computes every matrix again, so blocks are as large as the threads and the memory allow.
  const std::size_t block = std::clamp<std::size_t>(blocks_for(patterns.size(), threads), 16, 4096);
  const std::size_t blocks = blocks_for(patterns.size(), block);
  const std::array sample{patterns.front(), patterns[patterns.size() / 2], patterns.back()};

  std::vector<Wide> by_pattern(patterns.size());
  std::vector<Wider> checked;
  parallel_for(blocks + 1, threads, [&](std::size_t index, std::size_t) {
    if (index == blocks) {
      const auto widened = [](const std::vector<Wide>& values) {
        return std::vector<Wider>(values.begin(), values.end());
      };
      checked =
          reference::prune_mixture<Wider>(problem, {widened(sites.rates), widened(sites.shares)}, sample);
      return;
    }
    const auto part =
        std::span(patterns).subspan(index * block, std::min(block, patterns.size() - index * block));
    std::ranges::copy(reference::prune_mixture(problem, sites, part), &by_pattern[index * block]);
  });

  Wide lnl = 0;
  for (const std::size_t pattern : patterns) lnl += by_pattern[pattern] * problem.weights[pattern];
  const auto high = static_cast<double>(lnl);
  const bool settled = std::ranges::equal(sample, checked, [&](std::size_t pattern, const Wider& wider) {
    const Wide rounded(wider);
    return by_pattern[pattern] == rounded || abs(by_pattern[pattern] - rounded) < 1e-20 * (1 + abs(rounded));
  });
  return {lnl.str(22), high, std::isfinite(high) ? static_cast<double>(lnl - high) : 0, settled};
}

}  // namespace ulpgate::phylo
