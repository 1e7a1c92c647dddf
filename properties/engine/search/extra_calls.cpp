#include <ulpgate/properties/engine/search/extra_calls.hpp>

#include <ulpgate/properties/engine/declare/inputs.hpp>
#include <ulpgate/properties/engine/generate/added_regions.hpp>
#include <ulpgate/properties/engine/judge/tally.hpp>

namespace ulpgate {

void note_verdicts(const Trial& trial, std::vector<ItemVerdict>& verdicts) {
  for (std::size_t i = 0; i < std::min(verdicts.size(), trial.scores().size()); ++i) {
    const Score& score = trial.scores()[i];
    verdicts[i] = {.judged = score.judged,
                   .is_correctly_rounded = score.judged && trial.is_correctly_rounded(i),
                   .error = score.error};
  }
  for (const Fault& fault : trial.faults()) {
    if (fault.result && *fault.result >= verdicts.size()) continue;
    for (ItemVerdict& verdict :
         fault.result ? std::span(verdicts).subspan(*fault.result, 1) : std::span(verdicts)) {
      verdict.fails = true;
      verdict.fails_clearly |= budget_used(fault.error, fault.budget) > clear_margin;
    }
  }
}

Batch batch_of_items(const Sweep& sweep, const Call& items, const char* region) {
  Sizes sizes = items.sizes();
  while (sizes[0] < most_unplanned_items && !sizes_are_valid(sweep.operation(), sizes)) ++sizes[0];
  return {.call = sizes[0] == items.count ? items : repeat_items(sweep.operation(), items, sizes[0]),
          .regions = std::vector(items.count, sweep.find_region(region).value()),
          .handling = {.brief = true}};
}

}  // namespace ulpgate
