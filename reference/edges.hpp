// What edges.find means, by a look at every item.
#pragma once

#include <array>
#include <span>

namespace ulpgate::reference {

/// Multiplicity scattering, level scattering, continuum, resample and reflect, fission, and finished.
inline constexpr std::array<std::array<double, 2>, 6> reaction_blocks{
    {{11, 45}, {50, 90}, {91, 91}, {800, 801}, {818, 838}, {900, 4294967295}}};

/// Each block's first and last place, counted from 1, by looking at every item. The last block has no last
/// place.
inline std::array<std::size_t, 11> reaction_edges(std::span<const double> rxn) {
  std::array<std::size_t, 11> edges{};
  for (std::size_t place = 1; place <= rxn.size(); ++place) {
    for (std::size_t block = 0; block < reaction_blocks.size(); ++block) {
      if (rxn[place - 1] < reaction_blocks[block][0] || rxn[place - 1] > reaction_blocks[block][1]) continue;
      if (edges[2 * block] == 0) edges[2 * block] = place;
      if (2 * block + 1 < edges.size()) edges[2 * block + 1] = place;
    }
  }
  return edges;
}

}  // namespace ulpgate::reference
