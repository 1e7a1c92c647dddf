// Suspects are tried in order: clear ones first, and among those the planned series and then the calls.
#include <ulpgate/engine/run/rounding_stage.hpp>

#include <algorithm>
#include <set>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/support/parallel.hpp>
#include <ulpgate/reports/verdict/merge.hpp>

namespace ulpgate {
namespace {

constexpr std::uint64_t first_rank_of_a_call = 1U << 16U;
constexpr std::uint64_t first_unclear = std::uint64_t{1} << 32U;
// Plain runs may take this part of what the exact values took, but one value is always looked at.
constexpr double share_of_a_call = 1.0 / 256;
constexpr double dearest_value = 0x1p25;
// Of one kind and region.
constexpr std::size_t most_tried = 48;

double work_of_one_value(const Operation& operation, const Sizes& sizes) {
  if (!operation.work_of_part) return operations_in(operation, operation.sizes_of_one_item(sizes));
  return operation.work_of_part(sizes, mapped(operation.arrays_of(Role::output), [&](ArrayId id) {
                                  return std::vector<std::size_t>(operation[id].axes.size(), 1);
                                }));
}

}  // namespace

void RoundingStage::suspect(std::uint64_t order, const CallSeries& series, const RoundingScore& score) {
  const char* kind = score.kind();
  if (kind == nullptr) return;
  const std::scoped_lock lock(mutex_);
  const auto add = [&](const char* suspected, bool is_second_guess) {
    const bool is_clear = score.of(suspected) > 2 * rounding_budget;
    suspects_[{suspected, series.region}].push_back(
        {order + (is_clear ? 0 : first_unclear), series, is_second_guess});
  };
  add(kind, false);
  // In one value or one row, any error looks like a bias.
  if (kind == std::string_view(fault_kind::bias) && score.noise > rounding_budget)
    add(fault_kind::noise, true);
}

bool RoundingStage::look_at(std::size_t call, const Batch& batch, const Trial& trial) {
  const Operation& operation = sweep_.operation();
  const std::optional<CallSeries> series = series_of(sweep_, batch);
  if (!series || !trial.faults().empty() ||
      (batch.call.large && work_of_one_value(operation, batch.call.sizes) > dearest_value))
    return false;
  const double work =
      share_of_a_call * (batch.call.large ? price_of_large(operation, batch.call.sizes, 1)
                                          : price_of_listing(operation, batch.call.listed_sizes()));
  const std::vector<RoundingSums> sums =
      sum_rounding(operation, batch.call, trial, runner_.info().contract, work, true);
  for (std::size_t part = 0; part < sums.size(); ++part)
    suspect(first_rank_of_a_call + call, *series, score_rounding(operation, sums[part], part));
  return std::ranges::all_of(sums, &RoundingSums::is_sharp);
}

void RoundingStage::measure(std::size_t place, const CallSeries& series, const SeriesCall& make_call,
                            Result& result) {
  for (const RoundingScore& score : search_.measure(sweep_, series, make_call).scores) {
    suspect(place, series, score);
    merge_into(result.rounding, {static_cast<std::uint64_t>(score.values), score.noise, score.bias});
  }
}

std::vector<Finding> RoundingStage::findings(std::size_t threads, bool with_cases) {
  std::vector groups(suspects_.begin(), suspects_.end());
  std::vector<std::optional<Finding>> found(groups.size());
  parallel_for(groups.size(), threads, [&](std::size_t group, std::size_t) {
    std::vector<Suspect>& suspects = groups[group].second;
    std::ranges::sort(suspects, {}, &Suspect::rank);
    std::set<std::pair<CallSeries, bool>> tried;
    for (const auto& [rank, series, is_second_guess] : suspects) {
      if (tried.size() == most_tried || !tried.emplace(series, is_second_guess).second) continue;
      std::optional<Finding> finding = search_.confirm(series, groups[group].first.first, is_second_guess);
      if (!finding) continue;
      finding->call = rank;
      if (with_cases) search_.shrink(series, *finding);
      found[group] = std::move(finding);
      return;
    }
  });
  std::vector<Finding> all;
  for (std::optional<Finding>& finding : found) {
    if (finding) all.push_back(std::move(*finding));
  }
  return all;
}

}  // namespace ulpgate
