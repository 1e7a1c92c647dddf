// Calls that depend on the kernel, and so are in no plan. They are judged and counted like the others.
#pragma once

#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/judge/trial.hpp>

namespace ulpgate {

struct ItemVerdict {
  /// Why an item that does not fail proves nothing: some value of it is undefined, or any finite one would
  /// pass.
  enum class Gap { none, undefined, unbounded };

  bool judged = false;
  bool fails = false;
  /// So far past the budget that no other compiler or processor could make it pass.
  bool fails_clearly = false;
  bool is_correctly_rounded = false;
  double error = 0;
  Gap gap = Gap::none;
  /// It fails since its call did, by a guard or a crash.
  bool shares_blame = false;
  bool lost_worker = false;
};

/// `number` tells a sweep's extra calls apart. With `confirms`, the reference is checked on every item.
using ExtraJudge =
    std::function<std::vector<ItemVerdict>(const Batch& batch, std::size_t number, bool confirms)>;

/// Fills in one for each of a map's first items, which the later ones repeat. A broken guard counts against
/// them all.
void note_verdicts(const Trial& trial, std::vector<ItemVerdict>& verdicts);

/// The items as a call of a region. They repeat until their count is one that the operation allows.
Batch batch_of_items(const Sweep& sweep, const Call& items, const char* region);

}  // namespace ulpgate
