// Makes such a call of some items, and reads each item's verdict from its trial.
#include <ulpgate/engine/search/extra_calls.hpp>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/added_regions.hpp>
#include <ulpgate/engine/judge/tally.hpp>

namespace ulpgate {

namespace {

ItemVerdict::Gap gap_in(const Trial& trial, std::size_t result) {
  if (!trial.scores()[result].judged) return ItemVerdict::Gap::undefined;
  if (trial.is_unbounded(result)) return ItemVerdict::Gap::unbounded;
  const bool is_undefined = trial.scores()[result].is_owed_nothing ||
                            std::ranges::count(trial.oracle().wanted(result), unjudged, &Wanted::scale) > 0;
  return is_undefined ? ItemVerdict::Gap::undefined : ItemVerdict::Gap::none;
}

}  // namespace

void note_verdicts(const Trial& trial, std::vector<ItemVerdict>& verdicts) {
  if (verdicts.empty()) return;
  for (std::size_t i = 0; i < trial.scores().size(); ++i) {
    const Score& score = trial.scores()[i];
    ItemVerdict& verdict = verdicts[i % verdicts.size()];
    if (i >= verdicts.size() && score.error <= verdict.error) continue;
    verdict = {.judged = score.judged,
               .is_correctly_rounded = score.judged && trial.is_correctly_rounded(i),
               .error = score.error,
               .gap = gap_in(trial, i)};
  }
  for (const Fault& fault : trial.faults()) {
    for (ItemVerdict& verdict : fault.result ? std::span(verdicts).subspan(*fault.result % verdicts.size(), 1)
                                             : std::span(verdicts)) {
      verdict.fails = true;
      verdict.fails_clearly |= budget_used(fault.error, fault.budget) > clear_margin;
      verdict.shares_blame |= !fault.result;
      verdict.lost_worker = trial.outcome().lost_worker;
    }
  }
}

Batch batch_of_items(const Sweep& sweep, const Call& items, const char* region) {
  Sizes sizes = items.sizes;
  while (sizes[0] < most_unplanned_items && !sizes_are_valid(sweep.operation(), sizes)) ++sizes[0];
  return {.call = sizes[0] == items.count() ? items : repeat_items(sweep.operation(), items, sizes[0]),
          .regions = std::vector(items.count(), sweep.find_region(region).value()),
          .handling = {.brief = true}};
}

}  // namespace ulpgate
