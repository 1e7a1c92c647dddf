// The cut-offs of scalar code, which are its own comparisons.
#pragma once

#include <ulpgate/engine/scalar/line.hpp>

namespace ulpgate {

/// Two neighbouring inputs that a comparison tells apart.
struct Turn {
  Line line;
  Bracket<std::int64_t> places;
  /// The region whose case the search began with.
  std::size_t region = 0;
};

/// For each branch. The search takes a fixed number of steps at most, and is the same for every seed.
std::vector<std::vector<Turn>> find_turns(const Terrain& terrain);

/// Says where a branch turns, and how far the code's outputs jump there.
void explain_turns(const Terrain& terrain, const scalar::Terms& terms, std::vector<Turn>& turns,
                   Branch& branch);

/// Gives the operation the code's branches, and unless it has cut-offs of its own, a region on each side of
/// those that turn. `may_go` and `largest` are as in Terrain.
void add_branches(const SharedRuns& runs, const scalar::Terms& terms, Predicate may_go, double largest,
                  Operation& operation);

}  // namespace ulpgate
