// Counts an alignment's frequencies and constant columns by each program's rule.
#include <ulpgate/readers/models/counts.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

#include <ulpgate/readers/phylo/sequences.hpp>

namespace ulpgate::phylo {
namespace {

using Tally = std::array<double, any_state + 1>;

Tally tally_codes(const Alignment& alignment) {
  Tally tally{};
  for (const Sequence& sequence : alignment.sequences) {
    for (const char code : sequence.codes) ++tally[code];
  }
  return tally;
}

// Shares each code among its states in proportion to `prior`. With nothing to count, all are 0.
std::vector<double> share_out(const Tally& tally, const std::vector<double>& prior) {
  const double total = std::accumulate(tally.begin(), tally.end(), 0.0);
  std::vector<double> frequencies(prior.size());
  for (std::size_t code = 1; code < tally.size(); ++code) {
    if (tally[code] == 0) continue;
    std::vector<double> shares = prior;
    for (std::size_t state = 0; state < prior.size(); ++state)
      shares[state] *= static_cast<double>(code >> state & 1U);
    const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (std::size_t state = 0; state < prior.size(); ++state)
      frequencies[state] += shares[state] / sum * tally[code] / total;
  }
  return frequencies;
}

}  // namespace

std::vector<double> iqtree_frequencies(const Alignment& alignment) {
  constexpr int rounds = 8;
  const Tally tally = tally_codes(alignment);
  std::vector<double> frequencies = Model().frequencies;
  for (int round = 0; round < rounds; ++round) frequencies = share_out(tally, frequencies);
  return frequencies;
}

std::vector<double> raxml_ng_frequencies(const Alignment& alignment) {
  Tally tally = tally_codes(alignment);
  tally[any_state] = 0;
  return share_out(tally, Model().frequencies);
}

double raxml_ng_invariant(const Alignment& alignment) {
  std::vector<unsigned> seen(alignment.sequences[0].codes.size());
  for (const Sequence& sequence : alignment.sequences) {
    for (std::size_t site = 0; site < seen.size(); ++site) {
      if (sequence.codes[site] != any_state) seen[site] |= static_cast<unsigned>(sequence.codes[site]);
    }
  }
  const auto constant =
      std::ranges::count_if(seen, [](unsigned states) { return std::has_single_bit(states); });
  return static_cast<double>(constant) / static_cast<double>(seen.size());
}

}  // namespace ulpgate::phylo
