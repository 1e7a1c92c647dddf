// Evaluates a node for many values of one index at once: the terms of a reduction, or outputs along their
// last axis. What does not move with that index comes from the walker, and so does every lane that is not
// ordinary.
#pragma once

#include <map>
#include <vector>

#include <ulpgate/reference/formula/evaluate/lanes.hpp>
#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::formula {

template <class Number>
class Walker;

/// With fewer lanes, the walker is as fast.
inline constexpr std::size_t fewest_lanes = 4;

class Blocks {
 public:
  explicit Blocks(Walker<Fast>& walker) : walker_(walker) {}

  /// The lanes add their positions to the value that `index` has in the walker. Returns how many it computed:
  /// those before the first at which a condition changes, or none if the node has an operation that lanes
  /// lack, or an index that is not linear or leaves its array.
  std::size_t evaluate(int node, int index, Lanes lanes, Cells& cells);

 private:
  class Block;

  Walker<Fast>& walker_;
  /// For each index that moves: how far, as the position grows by 1.
  std::vector<double> slopes_;
  /// For each intermediate: how many of its values have taken sums to compute.
  std::vector<double> summed_lanes_;
  /// Blocks that took sums to compute, by their node, indices and positions.
  std::map<std::vector<std::int64_t>, Cells> kept_;
};

}  // namespace ulpgate::formula
