// The values of one row share their errors, so a round has several calls however many values each gives.
#include <ulpgate/engine/search/series_search.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/search/shrink.hpp>
#include <ulpgate/engine/support/bisect.hpp>
#include <ulpgate/engine/support/stop.hpp>
#include <ulpgate/reports/record/number_text.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

constexpr std::uint32_t fewest_calls = 4;
constexpr double fewest_values = 32;
// Further calls sharpen the test of bias, for as long as they are cheap.
constexpr double enough_values = 4096;
constexpr double price_of_a_cheap_round = 0x1p19;
constexpr double price_of_any_call = 0x1p14;
// Of the plain runs of one call.
constexpr double plain_work = 0x1p13;
constexpr double plain_work_if_fresh = 0x1p16;
constexpr double price_of_shrinking = 0x1p27;
// A smaller shape must fail by so much, unless the first did not, so that its case replays on other machines.
constexpr double clear_figure = 1.5 * rounding_budget;

// Such as "0.5 %", or "2e-5 of their size".
std::string share_text(double share) {
  const double size = rounded_to_digits(std::abs(share), 2);
  return size >= 1e-4 ? number_text(100 * size, 2) + " %" : number_text(size) + " of their size";
}

}  // namespace

std::size_t Round::worst(std::string_view kind) const {
  return std::ranges::max_element(scores, {}, [&](const RoundingScore& score) { return score.of(kind); }) -
         scores.begin();
}

SeriesSearch::SeriesSearch(const Operation& operation, Runner& runner, MemoryQuota& memory)
    : operation_(operation), runner_(runner), memory_(memory), fresh_(operation, mix(0, "fresh")) {}

Round SeriesSearch::run(const Sweep& sweep, const CallSeries& series, std::uint32_t round,
                        const SeriesCall& make_call, bool is_fresh) const {
  std::vector<RoundingSums> sums(operation_.measured_outputs().size());
  Round result;
  bool is_spoilt = false;
  for (std::uint32_t number = 0; number < most_calls_of_a_round && !is_spoilt; ++number) {
    const double values = std::ranges::max_element(sums, {}, &RoundingSums::values)->values;
    const bool is_dear = result.price > (is_fresh ? 8 : 1) * price_of_a_cheap_round;
    if (number >= fewest_calls && (values == 0 || values >= (is_dear ? fewest_values : enough_values))) break;
    const std::optional<PlannedCall> planned =
        plan_call_of(sweep, series, round * most_calls_of_a_round + number);
    if (!planned || must_stop()) return {.price = result.price};
    result.price += price_of_any_call + planned->price;
    const MemoryQuota::Hold hold(memory_, sweep.memory_of(*planned));
    Batch batch = sweep.make(*planned);
    if (batch.is_void || batch.call.whole_sizes() != series.sizes || !series_of(sweep, batch)) continue;
    batch.call.strides = series.strides;
    batch.is_of_a_series = true;
    batch.first_case = sweep.planned_cases();
    make_call(batch, number, [&](const Trial& trial) {
      is_spoilt =
          trial.scores().empty() || trial.outcome().lost_worker || (!is_fresh && !trial.faults().empty());
      if (is_spoilt) return;
      const std::vector<RoundingSums> own =
          sum_rounding(operation_, batch.call, trial, runner_.info().contract,
                       is_fresh ? plain_work_if_fresh : plain_work, false);
      for (std::size_t part = 0; part < sums.size(); ++part) sums[part] += own[part];
    });
  }
  for (std::size_t part = 0; part < sums.size() && !is_spoilt; ++part)
    result.scores.push_back(sums[part].values < fewest_values ? RoundingScore()
                                                              : score_rounding(operation_, sums[part], part));
  return result;
}

Round SeriesSearch::measure(const Sweep& sweep, const CallSeries& series, const SeriesCall& make_call) const {
  return run(sweep, series, 0, make_call, false);
}

Round SeriesSearch::fresh_round(const CallSeries& series, std::uint32_t round) const {
  const auto make_call = [&](const Batch& batch, std::size_t, const Inspection& inspect) {
    Oracle oracle(operation_, batch.call);
    inspect(examine(operation_, batch.call, oracle, runner_,
                    {.call = {.patience = batch.call.large ? patience_with_a_large_call : 1, .brief = true},
                     .failures = Trial::Failures::unconfirmed}));
  };
  return run(fresh_, series, round, make_call, true);
}

void SeriesSearch::describe(const Round& round, const CallSeries& series, Finding& finding) const {
  const std::size_t part = round.worst(finding.kind);
  const RoundingScore& score = round.scores[part];
  const bool is_bias = finding.kind == fault_kind::bias;
  const std::string sentence =
      is_bias
          ? fmt::format("results are {} too {}", share_text(score.slope), score.slope > 0 ? "large" : "small")
          : fmt::format("errors are {} times those of plain {}",
                        short_number(rounded_to_digits(score.noise, 2)), operation_.arithmetic.name);
  finding.detail = fmt::format("{}: {}, over {} of such calls (the limit is {})",
                               operation_[operation_.measured_outputs()[part]].name, sentence,
                               counted(static_cast<std::uint64_t>(score.values), "value"),
                               is_bias ? share_text(score.allowed_slope) : short_number(rounding_budget));
  const std::uint64_t is_realistic = series.region == fresh_.realistic_region() ? 1 : 0;
  finding.evidence = {{.key = rounding_key,
                       .sentence = sentence,
                       .realistic_tried = is_realistic,
                       .realistic_failed = is_realistic,
                       .realistic_where = "in such calls"}};
}

std::optional<Finding> SeriesSearch::confirm(const CallSeries& series, const std::string& kind,
                                             bool is_second_guess) const {
  const Round first = fresh_round(series, 0);
  if (first.figure(kind) <= rounding_budget) return {};
  const std::size_t part = first.worst(kind);
  if (is_second_guess && kind != first.scores[part].kind()) return {};
  const Round second = fresh_round(series, 1);
  if (second.scores.empty() || second.scores[part].of(kind) <= rounding_budget ||
      (kind == fault_kind::bias && first.scores[part].slope * second.scores[part].slope < 0))
    return {};
  const std::string& region = fresh_.regions()[series.region].name;
  Finding finding{.kind = kind,
                  .region = region,
                  .origin = region,
                  .failures = 1,
                  .error = first.figure(kind),
                  .budget = rounding_budget};
  describe(first, series, finding);
  return finding;
}

void SeriesSearch::shrink(CallSeries series, Finding& finding) const {
  const CallSeries original = series;
  const double least_figure = std::min(std::midpoint(finding.error, rounding_budget), clear_figure);
  double price = 0;
  const auto shows_in = [&](const CallSeries& smaller) -> std::optional<bool> {
    if (price > price_of_shrinking || !sizes_are_valid(operation_, smaller.sizes)) return {};
    const Round round = fresh_round(smaller, 0);
    price += round.price;
    if (round.figure(finding.kind) <= least_figure) return false;
    series = smaller;
    return true;
  };
  if (!series.strides.empty()) shows_in({series.region, series.sizes});
  // Sizes that repeat come first, since each of their entries costs as much as the first.
  std::vector<std::size_t> order =
      places_below(series.strides.empty() && operation_.most_shapes == 0 ? series.sizes.size() : 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t size) { return !operation_.may_repeat(size); });
  std::vector<std::string> passes;
  for (const std::size_t size : order) {
    const auto shows_at = [&](std::size_t value) {
      CallSeries smaller = series;
      smaller.sizes[size] = value;
      return shows_in(smaller);
    };
    std::size_t passing = 0;
    for (std::size_t value = 1; value < series.sizes[size]; value *= 4) {
      if (shows_at(value) == false) passing = value;
    }
    if (passing > 0) passing = bisect(series.sizes[size], passing, shows_at).outside;
    if (passing > 0)
      passes.push_back(
          fmt::format("it did not show clearly with {} = {}", operation_.sizes[size].name, grouped(passing)));
  }
  if (const std::optional<Finding> smaller =
          series == original ? std::optional(finding) : confirm(series, finding.kind)) {
    std::tie(finding.detail, finding.evidence) = std::tie(smaller->detail, smaller->evidence);
    finding.evidence[0].details = std::move(passes);
  } else {
    series = original;
  }
  Call call = fresh_.make(plan_call_of(fresh_, series, 0).value()).call;
  call.strides = series.strides;
  if (call.large) shorten_inputs(operation_, call);
  attach_case(operation_, runner_.name(), call, finding);
}

}  // namespace ulpgate
