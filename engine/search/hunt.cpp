// Seeks a backend's worst input. It samples the regions, and then breeds from the worst cases so far.
#include <ulpgate/engine/search/hunt.hpp>

#include <algorithm>
#include <atomic>
#include <mutex>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/search/diagnosis.hpp>
#include <ulpgate/engine/search/locate.hpp>
#include <ulpgate/engine/search/shrink.hpp>
#include <ulpgate/engine/support/blame.hpp>
#include <ulpgate/engine/support/parallel.hpp>
#include <ulpgate/reports/verdict/merge.hpp>

namespace ulpgate {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kept_cases = 48;
constexpr std::size_t call_items = 128;
constexpr std::size_t most_probes = 200'000;
constexpr double most_probed_values = 0x1p23;
// A long call costs as much as fifty of the usual ones.
constexpr double share_of_odd_sizes = 0.02;
constexpr std::size_t most_hunted_memory = std::size_t{8} << 20U;
// The parts of the time at which sampling ends and locating ends, and how much of the rest refines the worst.
constexpr double end_of_sampling = 0.2;
constexpr double end_of_locating = 0.7;
constexpr double share_refined_at_last = 0.8;

// One of the worst inputs so far. Descendants take their ancestor's place, so that no one of them crowds out
// the rest.
struct Elite {
  Call call;
  Score score;
  std::uint32_t lineage = 0;
  std::uint32_t region = 0;
  /// The worst result. A map's item is kept alone unless the call's size may have mattered.
  std::size_t result = 0;
  std::string kind;
};

bool scores_worse(const Score& a, const Score& b) { return is_worse(a.error, a.budget, b.error, b.budget); }

Operation without_hints(Operation operation) {
  operation.cutoffs.clear();
  operation.known_cases.clear();
  return operation;
}

class Hunt {
 public:
  Hunt(const Operation& operation, Runner& runner, const HuntOptions& options)
      : operation_(without_hints(operation)),
        sweep_(operation_, options.seed, Effort::quick),
        runner_(runner),
        options_(options) {
    for (std::uint32_t i = 0; i < operation_.regions.size(); ++i) {
      const Region& region = operation_.regions[i];
      if (!region.only_least_cases)
        (region.scope == Scope::item ? item_regions_ : shared_regions_).push_back(i);
    }
    const bool can_probe = operation.has_item_results() && !operation.has_sized_shapes();
    probe_limit_ =
        can_probe
            ? std::min(most_probes, static_cast<std::size_t>(most_probed_values / values_in(operation, {1})))
            : 0;
    result_ = {.operation = operation.name,
               .number_format = operation.format,
               .backend = runner.name(),
               .status = Status::inconclusive};
  }

  Hunted run() {
    Hunted hunted;
    search_until(end_of_sampling, 0);
    if (options_.refine)
      hunted.cutoffs = locate_cutoffs(operation_, runner_, probes_,
                                      {options_.seed, options_.threads, time_at(end_of_locating)});
    probes_ = {};
    search_until(1, options_.refine ? share_refined_at_last : 0);
    if (!elites_.empty())
      hunted.worst = finish(*std::ranges::max_element(
          elites_, [](const Elite& a, const Elite& b) { return scores_worse(b.score, a.score); }));
    for (Finding& finding : result_.findings) {
      shrink(sweep_, runner_, witnesses_.at(finding.kind), finding);
    }
    check_recurrence(
        sweep_, runner_, [&](const Finding& finding) { return witnesses_.at(finding.kind); },
        result_.findings);
    hunted.result = std::move(result_);
    return hunted;
  }

 private:
  Clock::time_point time_at(double fraction) const {
    return start_ + std::chrono::duration_cast<Clock::duration>(
                        std::chrono::duration<double>(fraction * options_.seconds));
  }

  void search_until(double fraction, double share_refined) {
    parallel_for(options_.threads, options_.threads, [&](std::size_t, std::size_t) {
      while (Clock::now() < time_at(fraction)) {
        const std::uint32_t draw = ++draws_;
        Random random(options_.seed, draw);
        std::optional<Elite> parent = random.chance(share_refined) ? pick_elite(random) : std::nullopt;
        judge(parent ? offspring(*parent, random) : fresh_batch(random, draw),
              parent ? parent->lineage : draw, share_refined == 0 && fraction < 1);
        if (options_.progress)
          options_.progress(std::chrono::duration<double>(Clock::now() - start_).count() / options_.seconds);
      }
    });
  }

  std::optional<Elite> pick_elite(Random& random) {
    const std::scoped_lock lock(mutex_);
    if (elites_.empty()) return {};
    // The worse of a few, so that the worst get the most offspring.
    const Elite* chosen = &elites_[random.below(elites_.size())];
    for (std::size_t rivals = random.below(8); rivals > 0; --rivals) {
      const Elite& rival = elites_[random.below(elites_.size())];
      if (scores_worse(rival.score, chosen->score)) chosen = &rival;
    }
    return *chosen;
  }

  // Mostly the sizes at which the most cases get through, and now and then any that the sweep might try.
  Sizes any_sizes(Random& random) const {
    Sizes sizes = usual_sizes(operation_, random);
    if (!operation_.has_sized_shapes()) {
      sizes[0] = operation_.has_item_results() ? call_items
                 : operation_.sums_items()     ? random.pick({std::size_t{1}, sizes[0]})
                                               : 1 + random.below(call_items);
    }
    const std::size_t index = random.below(sizes.size());
    if (random.chance(share_of_odd_sizes))
      sizes[index] = static_cast<std::size_t>(random.logarithmic(1, std::exp2(top_octave + 1)));
    while (sizes[index] > 1 && !is_affordable(sizes)) sizes[index] /= 2;
    return valid_sizes_near(operation_, sizes, index).value_or(equal_sizes(operation_, 1));
  }

  bool is_affordable(const Sizes& sizes) const {
    return memory_for(operation_, sizes, call_items) <= most_hunted_memory &&
           work_of(operation_, operation_.listed_sizes(sizes, call_items)) <= most_distinct_values;
  }

  Batch fresh_batch(Random& random, std::uint32_t draw) const {
    const Sizes sizes = any_sizes(random);
    std::optional<std::uint32_t> shared;
    if (!shared_regions_.empty()) shared = shared_regions_[random.below(shared_regions_.size())];
    PlannedCall planned = sweep_.plan_sample(item_regions_[random.below(item_regions_.size())], sizes,
                                             call_items, draw, shared);
    planned.spacing = draw % 2 * draw;
    return sweep_.make(planned);
  }

  // A map's worst item has many children in one call. Any other call changes one size, or one item.
  Batch offspring(const Elite& parent, Random& random) const {
    const auto nudged = [&](Call& child, std::size_t item) {
      return nudge(operation_, random, random.logarithmic(2 * epsilon(operation_.format), 0.5),
                   Draft(child, item));
    };
    if (operation_.has_item_results()) {
      const Call item = select_items(operation_, parent.call, std::array{parent.result});
      Batch batch{.call = repeat_items(operation_, item, 0)};
      Sizes sizes = item.sizes;
      for (sizes[0] = 1; sizes[0] <= call_items && (sizes[0] == 1 || is_affordable(sizes)); ++sizes[0]) {
        if (Call child = item; nudged(child, 0)) append_items(operation_, child, batch.call);
      }
      batch.regions.assign(batch.call.count(), parent.region);
      batch.is_void = !sizes_are_valid(operation_, batch.call.sizes);
      return batch;
    }
    Batch batch{.call = written_out(operation_, parent.call)};
    if (random.chance(0.25)) {
      Sizes sizes = parent.call.sizes;
      std::size_t& size = sizes[random.below(sizes.size())];
      size = std::max<std::size_t>(random.pick({size - 1, size + 1, size / 2, 2 * size}), 1);
      if (size > std::size_t{2} << top_octave || !is_affordable(sizes)) return {};
      const bool repeats = operation_.sums_items() && sizes[0] > parent.call.count();
      batch.call = repeats ? repeat_items(operation_, parent.call, sizes[0])
                           : crop(operation_, parent.call, sizes, KeptEnd::front);
      batch.is_void = !settle_call(operation_, batch.call);
    } else {
      batch.is_void = !nudged(batch.call, random.below(operation_.views(batch.call.sizes)));
    }
    batch.regions.assign(operation_.views(batch.call.sizes), parent.region);
    return batch;
  }

  void judge(const Batch& batch, std::uint32_t lineage, bool keeps_probes) {
    if (batch.regions.empty() || batch.is_void) return;
    Oracle oracle(operation_, batch.call);
    const Trial trial =
        examine(operation_, batch.call, oracle, runner_, {.failures = Trial::Failures::unconfirmed});
    const std::vector<Score>& scores = trial.scores();
    const auto worst =
        std::ranges::max_element(scores, [](const Score& a, const Score& b) { return scores_worse(b, a); });

    const std::scoped_lock lock(mutex_);
    for (const Fault& fault : trial.faults()) note_fault(batch, trial, fault);
    result_.rounded_in_double += trial.counts().rounded_in_double;
    if (worst == scores.end() || !worst->judged) return;
    result_.cases += batch.regions.size();

    for (std::size_t i = 0; keeps_probes && i < batch.regions.size() && probes_.size() < probe_limit_; ++i) {
      if (scores[i].judged)
        probes_.push_back({select_items(operation_, batch.call, std::array{i}), error_levels(trial, i)});
    }
    auto rival = std::ranges::find(elites_, lineage, &Elite::lineage);
    if (rival == elites_.end()) {
      rival = elites_.size() < kept_cases
                  ? elites_.emplace(elites_.end())
                  : std::ranges::max_element(elites_, [](const Elite& a, const Elite& b) {
                      return scores_worse(a.score, b.score);
                    });
    }
    if (rival->score.judged && !scores_worse(*worst, rival->score)) return;
    // A failure may come of the item's place or of the call's size, so it keeps its call for the shrinker.
    const auto index = static_cast<std::size_t>(worst - scores.begin());
    Call kept = worst->fails() ? batch.call : call_of_result(operation_, batch.call, index);
    const std::size_t result = kept.count() == batch.call.count() ? index : 0;
    const auto fault = std::ranges::find(trial.faults(), std::optional(index), &Fault::result);
    *rival = {std::move(kept),
              *worst,
              lineage,
              batch.regions[0],
              result,
              worst->fails() && fault != trial.faults().end() ? fault->kind : fault_kind::accuracy};
  }

  // Errors of measure wait for the end, when the worst one is confirmed. Broken guards and rules count at
  // once.
  void note_fault(const Batch& batch, const Trial& trial, const Fault& fault) {
    const bool is_of_measure = fault.result && fault.detail.empty() &&
                               std::ranges::count(operation_.rules, fault.kind, &Rule::name) == 0;
    if (is_of_measure) return;
    Finding* finding = add_finding(result_.findings, {.kind = fault.kind,
                                                      .region = any_region,
                                                      .origin = any_region,
                                                      .failures = 1,
                                                      .first_case = result_.cases,
                                                      .error = fault.error,
                                                      .budget = fault.budget,
                                                      .call = result_.cases});
    if (finding == nullptr) return;
    finding->detail = trial.explain(fault);
    witnesses_[fault.kind] = batch;
  }

  // The search believed the reference. The worst case is judged again, against one that has been confirmed.
  Finding finish(const Elite& elite) {
    Oracle oracle(operation_, elite.call);
    const bool was_corrected = oracle.confirm(elite.result, elite.score.value);
    result_.worst_confirmed = oracle.settled(elite.result);
    result_.rounded_in_double += oracle.doubt(elite.result) == Doubt::rounds_in_double ? 1 : 0;
    const Trial trial = examine(operation_, elite.call, oracle, runner_);
    // On its own, an item may fare better than it did among its neighbours.
    const bool is_judged = !trial.scores().empty() && trial.scores()[elite.result].judged;
    const bool repeats =
        is_judged && (was_corrected || 2 * trial.scores()[elite.result].error >= elite.score.error);
    const Score score = repeats ? trial.scores()[elite.result] : elite.score;
    std::tie(result_.worst_error, result_.budget) = std::tie(score.error, score.budget);
    const std::string& region = operation_.regions[elite.region].name;
    Finding worst{.kind = elite.kind,
                  .region = region,
                  .origin = region,
                  .failures = 1,
                  .error = score.error,
                  .budget = score.budget};
    worst.detail = repeats ? trial.explain({.kind = worst.kind, .result = elite.result})
                           : "it was this wrong only once, or among other items; `verify` finds such faults";
    const Call alone = call_of_result(operation_, elite.call, elite.result);
    // A lone item is as small as a case gets, unless it has sizes of its own.
    const bool has_sizes = operation_.has_sized_shapes();
    const Batch batch{elite.call, std::vector(operation_.views(elite.call.sizes), elite.region)};
    if (!repeats || !score.fails() || (elite.call.count() == 1 && !has_sizes)) {
      attach_case(operation_, runner_.name(), elite.call, worst);
    } else if (alone.count() == 1 && !has_sizes && is_as_bad(alone, score, worst.detail)) {
      attach_case(operation_, runner_.name(), alone, worst);
    } else {
      shrink(sweep_, runner_, batch, worst);
    }
    if (!score.fails() || !result_.worst_confirmed) return worst;
    std::vector<Finding> checked{std::move(worst)};
    check_recurrence(
        sweep_, runner_, [&](const Finding&) { return Batch(batch); }, checked);
    return checked[0];
  }

  bool is_as_bad(const Call& item, const Score& score, std::string& detail) {
    Oracle oracle(operation_, item);
    const Trial trial = examine(operation_, item, oracle, runner_);
    if (trial.scores().empty() || scores_worse(score, trial.scores()[0])) return false;
    detail = trial.explain({.kind = fault_kind::accuracy, .result = 0});
    return true;
  }

  const Operation operation_;
  const Sweep sweep_;
  Runner& runner_;
  const HuntOptions& options_;
  const Clock::time_point start_ = Clock::now();
  std::vector<std::uint32_t> item_regions_, shared_regions_;
  std::size_t probe_limit_ = 0;
  std::atomic<std::uint32_t> draws_ = 0;

  std::mutex mutex_;
  Result result_;
  std::vector<Elite> elites_;
  std::vector<MeasuredItem> probes_;
  std::map<std::string, Batch> witnesses_;
};

}  // namespace

Hunted hunt(const Operation& operation, Runner& runner, const HuntOptions& options) {
  Hunted hunted;
  blaming_declaration(operation.key(), [&] { hunted = Hunt(operation, runner, options).run(); });
  if (hunted.worst.error > hunted.worst.budget && hunted.result.worst_confirmed)
    hunted.result.findings.push_back(hunted.worst);
  return hunted;
}

}  // namespace ulpgate
