// Folds a large output into its listed part. All values that repeat one listed value have the same answer,
// and an error grows with the distance from that. So the least and the greatest of them speak for all.
#pragma once

#include <ulpgate/engine/execute/worker/large_array.hpp>

namespace ulpgate {

/// The values that the gate judges as one run of a call, and where in the whole array each lay.
struct FoldedRun {
  std::span<std::byte> values;
  std::span<std::uint64_t> positions;
};
using FoldedRuns = std::array<FoldedRun, 2>;

/// Writes the least and the greatest, with NaN above all. `sample` lists the positions that are judged, or is
/// empty for all. Returns the first value outside it that is not finite.
Stray fold(const ArrayRequest& array, LargeArray& whole, std::span<const std::uint64_t> sample,
           const FoldedRuns& runs);

struct FoldedOutput {
  const ArrayRequest& array;
  LargeArray& whole;
  FoldedRuns runs;
};

/// For items whose values have a meaning only together. It puts in the place of each listed item the two
/// whole ones that differ most, over all outputs that have items.
void keep_items_whole(std::span<FoldedOutput> outputs, std::size_t listed_items);

}  // namespace ulpgate
