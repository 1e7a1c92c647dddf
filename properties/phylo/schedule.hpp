// The order in which a tree's nodes are computed, and the slots that hold them.
#pragma once

#include <ulpgate/core/phylogeny.hpp>

namespace ulpgate::phylo {

/// A tip or a live vector, with the branch above it.
struct Operand {
  bool is_tip = false;
  /// A tip's node, or a vector's slot. The node past the last is a tip of nothing but gaps.
  std::size_t index = 0;
  std::size_t branch = 0;
};

struct Step {
  /// If only one is a tip, it is the left.
  Operand left;
  Operand right;
  std::size_t slot = 0;
};

/// A tree as products of two children, ordered so that few vectors are alive at once and stay in cache.
struct Schedule {
  explicit Schedule(const Tree& tree);

  std::vector<double> branch_lengths;
  std::vector<Step> steps;
  /// The ends of the branch where lnL is taken, which is `root.left.branch`. Its right is never a tip.
  Step root;
  std::size_t slots = 0;
};

}  // namespace ulpgate::phylo
