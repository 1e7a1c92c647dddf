// Runs the stages in order for one operation. `Verification::run` is the outline, and `make_call` the path of
// one call.
#include <ulpgate/engine/run/verify.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/execute/contract_keys.hpp>
#include <ulpgate/engine/explain/explain.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/judge/examine.hpp>
#include <ulpgate/engine/judge/tally.hpp>
#include <ulpgate/engine/run/climber.hpp>
#include <ulpgate/engine/run/pace.hpp>
#include <ulpgate/engine/run/rounding_stage.hpp>
#include <ulpgate/engine/run/safe_range.hpp>
#include <ulpgate/engine/search/diagnosis.hpp>
#include <ulpgate/engine/search/enumerate.hpp>
#include <ulpgate/engine/search/hidden_cutoffs.hpp>
#include <ulpgate/engine/search/hidden_scales.hpp>
#include <ulpgate/engine/search/shrink.hpp>
#include <ulpgate/engine/support/blame.hpp>
#include <ulpgate/engine/support/memory_quota.hpp>
#include <ulpgate/engine/support/stop.hpp>
#include <ulpgate/reports/verdict/merge.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate {
namespace {

// Past these a backend's sweep is abandoned, which no baseline or waiver excuses.
constexpr int most_hangs = 3;
constexpr double most_seconds_lost_to_crashes = 60;
// After the plan's own calls come this many numbers for those around found cut-offs and of series, as many
// for large calls, and then those of an enumeration.
constexpr std::size_t numbers_of_a_stage = 1U << 16U;
constexpr const char* slow_reference = "some calls were left out, since the reference is slow";
// For all findings in large calls, and for any one of them.
constexpr double seconds_to_shrink_large = 24;
constexpr std::pair seconds_to_shrink_one{2.0, 8.0};

// Whether some size alone cannot be as long as a sweep would make it, for what the reference would have to
// do.
bool is_held_back_by_its_reference(const Operation& operation) {
  constexpr std::size_t usual_reach = std::size_t{1} << 22U;
  return operation.runs_reference_whole &&
         std::ranges::any_of(places_below(operation.sizes.size()), [&](std::size_t size) {
           Sizes sizes = equal_sizes(operation, 2);
           sizes[size] = std::min(usual_reach, operation.sizes[size].most);
           return !listing_for(operation, sizes);
         });
}

// One backend's part in one sweep.
struct Entrant {
  Entrant(Runner& backend, std::size_t threads, Result nothing_counted)
      : runner(backend), blank(std::move(nothing_counted)), tallies(threads, blank) {}

  Runner& runner;
  const Result blank;
  /// One for each thread. The first ends up with all.
  std::vector<Result> tallies;
  std::atomic<int> hangs = 0;
  std::atomic<double> seconds_lost = 0;
  std::atomic<int> crashes = 0;
  std::atomic<bool> abandoned = false;
  std::atomic<bool> was_stopped = false;
  /// The calls outside the plan that a finding or the worst case may lie in.
  std::map<std::size_t, Batch> extra_calls;
  std::map<std::size_t, PlannedCall> large_calls;
  /// By a finding's kind and origin: the work and the number of the smallest large call that shows it
  /// clearly.
  std::map<std::pair<std::string, std::string>, std::pair<double, std::size_t>> smallest_large_failures;
  std::unique_ptr<RoundingStage> rounding;
  std::mutex mutex;
  Unsteadiness unsteadiness;
  Stretches failures;
  /// Kept only while a safe range is checked.
  Stretches tried;
};

// What came of one large call.
struct Step {
  bool is_reached = false;
  bool lost_worker = false;
};

class Verification {
 public:
  Verification(const Sweep& sweep, const std::vector<Runner*>& runners, const VerifyOptions& options)
      : sweep_(sweep), operation_(sweep.operation()), options_(options), pace_(operation_, options.effort) {
    for (Runner* runner : runners) {
      if (!runner->info().obstacle.empty() || !runner->offers(operation_)) continue;
      Result blank = blank_result(sweep, runner->name(), runner->info());
      // Two functions of one library are two kernels, whose shards must not merge.
      for (const Binding& binding : runner->source().bindings) {
        if (binding.operation == operation_.key())
          blank.build += fmt::format("-{:016x}", mix(0, binding.prototype));
      }
      Entrant& entrant = entrants_.emplace_back(*runner, options.threads, std::move(blank));
      if (sweep.generates() && options.mode != Mode::discover &&
          has_rounding_tests(operation_, runner->name()))
        entrant.rounding = std::make_unique<RoundingStage>(sweep, *runner, memory_);
    }
  }

  void run(Fingerprints& fingerprints) {
    share_idle_heap(options_.threads);
    std::vector<Fingerprints> thread_fingerprints(options_.threads);
    parallel_for(options_.mode == Mode::discover ? 0 : sweep_.size(), options_.threads,
                 [&](std::size_t call, std::size_t thread) {
                   if (!is_in_shard(call) || pace_.attempt(sweep_.price_of(call), [&] {
                         make_call(call, thread, thread_fingerprints[thread]);
                       }))
                     return;
                   for (Entrant& entrant : entrants_) entrant.tallies[thread].reach.obstacle = slow_reference;
                 });
    for (Entrant& entrant : entrants_) {
      if (options_.mode == Mode::replay) break;
      if (entrant.rounding) measure_series(entrant, thread_fingerprints);
      if (options_.mode == Mode::full || options_.mode == Mode::first_fault)
        make_large_calls(entrant, thread_fingerprints);
      try_hidden_cutoffs(entrant, thread_fingerprints[0]);
      if (options_.mode != Mode::discover) enumerate(entrant);
    }
    for (const Fingerprints& part : thread_fingerprints) merge_into(fingerprints, part);

    std::vector<std::function<void()>> follow_ups;
    for (Entrant& entrant : entrants_) finish(entrant, follow_ups);
    parallel_for(follow_ups.size(), options_.threads, [&](std::size_t i, std::size_t) { follow_ups[i](); });
    for (Entrant& entrant : entrants_) {
      if (!entrant.rounding || entrant.abandoned) continue;
      Result& result = entrant.tallies[0];
      std::ranges::move(entrant.rounding->findings(options_.threads, options_.mode == Mode::full),
                        std::back_inserter(result.findings));
      if (must_stop()) result.untried = reason_for_stop();
    }
    if (options_.mode != Mode::full || !options_.explains || must_stop()) return;
    parallel_for(entrants_.size(), options_.threads, [&](std::size_t i, std::size_t) {
      Entrant& entrant = entrants_[i];
      const auto original_of = [&](const Finding& finding) { return batch_of(entrant, finding); };
      entrant.unsteadiness =
          check_recurrence(sweep_, entrant.runner, original_of, entrant.tallies[0].findings);
      explain(sweep_, entrant.runner, entrant.unsteadiness, entrant.tallies[0]);
    });
  }

  std::vector<SafeRange> safe_ranges() const {
    std::vector<SafeRange> ranges;
    // An exhaustive run has its failing intervals, which say more.
    if (options_.mode != Mode::full || options_.shards > 1 || options_.exhaustive) return ranges;
    for (const Entrant& entrant : entrants_) {
      // No range of inputs keeps chance or an earlier call away.
      const std::vector<Finding>& findings = entrant.tallies[0].findings;
      if (entrant.abandoned || entrant.unsteadiness.any() || std::ranges::all_of(findings, is_of_a_series))
        continue;
      // A fresh sweep would not come near them.
      if (must_stop() || std::ranges::any_of(findings, is_large) || !sweep_.has_plain_calls()) continue;
      const auto fresh_sweep = [&](const Operation& narrowed, Effort effort, Stretches& failures,
                                   Stretches& tried) {
        return count_if_passing(narrowed, effort, entrant.runner, failures, tried);
      };
      std::ranges::move(find_safe_ranges(sweep_, entrant.runner, entrant.tallies[0], entrant.failures,
                                         options_.effort, fresh_sweep),
                        std::back_inserter(ranges));
    }
    return ranges;
  }

  Result* result_of(const Runner& runner) {
    const auto entrant =
        std::ranges::find(entrants_, &runner, [](const Entrant& one) { return &one.runner; });
    return entrant == entrants_.end() ? nullptr : entrant->tallies.data();
  }

 private:
  std::optional<std::uint64_t> count_if_passing(const Operation& narrowed, Effort effort, Runner& runner,
                                                Stretches& failures, Stretches& tried) const {
    const VerifyOptions options{.seed = mix(options_.seed, "fresh"),
                                .effort = effort,
                                .threads = options_.threads,
                                .mode = Mode::count};
    const Sweep sweep(narrowed, options.seed, effort);
    Verification check(sweep, {&runner}, options);
    Run run;
    check.run(run.fingerprints[narrowed.key()]);
    failures.add(check.entrants_.at(0).failures);
    tried.add(check.entrants_[0].tried);
    run.report.results = {check.entrants_[0].tallies[0]};
    conclude(run);
    return run.report.verdict == Status::pass ? std::optional(run.report.results[0].cases) : std::nullopt;
  }

  // To be asked only where there is more to do.
  static bool is_out(Entrant& entrant) {
    if (must_stop()) entrant.was_stopped = true;
    return entrant.abandoned || entrant.was_stopped;
  }

  void make_call(std::size_t call, std::size_t thread, Fingerprints& fingerprints) {
    if (std::ranges::count_if(entrants_, is_out) == std::ssize(entrants_)) return;

    const MemoryQuota::Hold hold(memory_, sweep_.memory_of(call));
    const Batch batch = sweep_.batch(call);
    for (Entrant& entrant : entrants_) tally_exclusions(batch, entrant.tallies[thread]);
    if (batch.is_void) return;
    const ProfileBins bins = profile_bins(operation_, batch);
    Oracle oracle(operation_, batch.call);
    // A replay has few cases, and can afford to check them all.
    options_.mode == Mode::replay ? void(oracle.confirm_all(Depth::next)) : oracle.confirm_sample(call);
    add_fingerprints(sweep_, batch, fingerprints);
    for (Entrant& entrant : entrants_) {
      if (!is_out(entrant))
        try_batch(call, batch, bins, oracle, entrant, entrant.runner, entrant.tallies[thread]);
    }
    if (options_.progress && !options_.exhaustive)
      options_.progress(static_cast<double>(call + 1) / static_cast<double>(sweep_.size()));
  }

  void try_batch(std::size_t call, const Batch& batch, const ProfileBins& bins, Oracle& oracle,
                 Entrant& entrant, Runner& runner, Result& result, const Inspection& inspect = {}) const {
    const auto start = std::chrono::steady_clock::now();
    Trial trial = examine(
        operation_, batch.call, oracle, runner,
        {.call = {.brief = batch.handling.brief}, .measures_invariance = batch.handling.measures_invariance});
    if (options_.mode == Mode::replay && options_.judges_pools) trial.judge_pools();
    tally(sweep_, call, batch, bins, trial, result);
    entrant.failures.add_failures(operation_, batch, bins, trial);
    if (options_.mode == Mode::count) entrant.tried.add_all(operation_, batch, bins);
    if (inspect) inspect(trial);
    if (entrant.rounding && !batch.is_of_a_series && entrant.rounding->look_at(call, batch, trial))
      tally_reach(operation_, batch.call, result);
    if (trial.worst_fault(fault_kind::hang) != nullptr) ++entrant.hangs;
    if (trial.worst_fault(fault_kind::crash) != nullptr)
      entrant.seconds_lost += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (trial.outcome().lost_worker) ++entrant.crashes;
    if (entrant.hangs >= most_hangs || entrant.seconds_lost > most_seconds_lost_to_crashes ||
        entrant.crashes >= operation_.most_crashes ||
        (options_.mode == Mode::first_fault && !result.findings.empty()))
      entrant.abandoned = true;
  }

  void measure_series(Entrant& entrant, std::vector<Fingerprints>& fingerprints) {
    const std::vector<CallSeries> all = plan_series(sweep_, options_.effort);
    parallel_for(all.size(), options_.threads, [&](std::size_t place, std::size_t thread) {
      const auto make_call = [&](const Batch& batch, std::size_t number, const Inspection& inspect) {
        if (is_out(entrant)) return;
        add_fingerprints(sweep_, batch, fingerprints[thread]);
        const std::size_t call =
            sweep_.size() + numbers_of_a_stage / 2 + place * most_calls_of_a_round + number;
        try_extra(call, batch, false, entrant, thread, inspect);
      };
      if (is_in_shard(place) && !is_out(entrant))
        entrant.rounding->measure(place, all[place], make_call, entrant.tallies[thread]);
    });
  }

  void make_large_calls(Entrant& entrant, std::vector<Fingerprints>& fingerprints) {
    if (!sweep_.generates()) return;
    const std::vector<Climb> climbs =
        plan_large(sweep_, options_.effort, capacity_of(operation_, entrant.runner), options_.named_shapes);
    std::vector<std::size_t> first_calls;
    for (const Climb& climb : climbs) {
      first_calls.push_back(sweep_.size() + numbers_of_a_stage + entrant.large_calls.size());
      for (std::size_t i = 0; i < climb.calls.size(); ++i)
        entrant.large_calls[first_calls.back() + i] = climb.calls[i];
    }
    if (options_.effort != Effort::quick && is_held_back_by_its_reference(operation_))
      entrant.tallies[0].reach.obstacle = "the reference is too slow for larger calls";
    Climber climber(operation_, entrant.runner, options_.effort);
    // Each backend gets as much as the first.
    Pace pace(pace_);
    parallel_for(climbs.size(), options_.threads, [&](std::size_t index, std::size_t thread) {
      if (!is_in_shard(index)) return;
      const Climb& climb = climbs[index];
      Result& result = entrant.tallies[thread];
      Step last;
      bool is_reached = false;
      const std::string obstacle = climber.run(climb, [&](std::size_t place, Runner& runner) {
        const PlannedCall& planned = climb.calls[place];
        const auto judge = [&] {
          last = {};
          if (!unless_stopped([&] {
                last = make_large_call(first_calls[index] + place, entrant, runner, result,
                                       fingerprints[thread]);
              }))
            entrant.was_stopped = true;
        };
        if (is_out(entrant)) return false;
        if (!pace.attempt(climb.name.empty() ? planned.price : 0, judge)) {
          result.reach.obstacle = slow_reference;
          return false;
        }
        is_reached |= last.is_reached && planned.sizes == climb.calls.back().sizes;
        return !last.lost_worker;
      });
      result.reach.obstacle = std::max(result.reach.obstacle, obstacle);
      if (climb.name.empty() || is_reached) return;
      result.untried = std::max(
          result.untried, fmt::format("the shape {} was not reached: {}", climb.name,
                                      obstacle.empty() ? "no call of it could be judged sharply" : obstacle));
    });
  }

  Step make_large_call(std::size_t call, Entrant& entrant, Runner& runner, Result& result,
                       Fingerprints& fingerprints) {
    const MemoryQuota::Hold hold(memory_, memory_of(entrant, call));
    Batch batch = batch_at(entrant, call);
    Step step;
    if (batch.is_void) return step;
    batch.first_case = sweep_.planned_cases();
    Oracle oracle(operation_, batch.call);
    oracle.confirm_sample(call);
    add_fingerprints(sweep_, batch, fingerprints);
    Result own = entrant.blank;
    try_batch(call, batch, profile_bins(operation_, batch), oracle, entrant, runner, own,
              [&](const Trial& trial) { step.lost_worker = trial.outcome().lost_worker; });
    step.is_reached = !own.reach.sizes.empty();
    merge_into(result, own);
    const std::scoped_lock lock(entrant.mutex);
    const std::pair rank(work_of_kernel(operation_, batch.call.whole_sizes()), call);
    for (const Finding& finding : own.findings) {
      if (budget_used(finding.error, finding.budget) < clear_failure) continue;
      auto& held =
          entrant.smallest_large_failures.try_emplace({finding.kind, finding.origin}, rank).first->second;
      held = std::min(held, rank);
    }
    return step;
  }

  // For a call that is in no plan, and so is kept if a finding or the worst case lies in it.
  void try_extra(std::size_t call, const Batch& batch, bool confirms, Entrant& entrant, std::size_t thread,
                 const Inspection& inspect) const {
    Result& result = entrant.tallies[thread];
    Oracle oracle(operation_, batch.call);
    confirms ? void(oracle.confirm_all(Depth::next)) : oracle.confirm_sample(call);
    try_batch(call, batch, profile_bins(operation_, batch), oracle, entrant, entrant.runner, result, inspect);
    const std::scoped_lock lock(entrant.mutex);
    if (result.worst_call == call || std::ranges::count(result.findings, call, &Finding::call) > 0)
      entrant.extra_calls[call] = batch;
  }

  ExtraJudge extra_judge(Entrant& entrant, std::size_t thread, std::size_t first_call) const {
    return [this, &entrant, thread, first_call](const Batch& batch, std::size_t number, bool confirms) {
      // An abandoned sweep is incomplete whatever these would show.
      std::vector<ItemVerdict> verdicts(batch.regions.size());
      if (is_out(entrant)) return verdicts;
      try_extra(first_call + number, batch, confirms, entrant, thread,
                [&](const Trial& trial) { note_verdicts(trial, verdicts); });
      return verdicts;
    };
  }

  void try_hidden_cutoffs(Entrant& entrant, Fingerprints& fingerprints) const {
    const bool of_numbers = seeks_hidden_cutoffs(sweep_, entrant.runner);
    if (options_.shard != 1 || !(of_numbers || seeks_hidden_scales(sweep_)) || is_out(entrant)) return;
    Result& result = entrant.tallies[0];
    std::vector<FoundCutoffs> found = (of_numbers ? find_cutoffs : find_scales)(sweep_, entrant.runner);
    for (std::size_t i = 0; options_.earlier != nullptr && i < options_.earlier->results.size(); ++i) {
      if (title_of(options_.earlier->results[i]) == title_of(result))
        add_earlier_cutoffs(found, options_.earlier->results[i].found_cutoffs);
    }
    if (options_.mode != Mode::discover) {
      (of_numbers ? try_cutoffs : try_scales)(sweep_, found,
                                              [&, judge = extra_judge(entrant, 0, sweep_.size())](
                                                  const Batch& batch, std::size_t number, bool confirms) {
                                                add_fingerprints(sweep_, batch, fingerprints);
                                                return judge(batch, number, confirms);
                                              });
    }
    result.found_cutoffs = std::move(found);
  }

  void enumerate(Entrant& entrant) const {
    Enumerator enumerator(sweep_, entrant.runner, options_.effort, options_.exhaustive);
    for (Result& tally : entrant.tallies) tally.enumeration = enumerator.blank();
    std::atomic<std::size_t> done = 0;
    parallel_for(enumerator.units(), options_.threads, [&](std::size_t unit, std::size_t thread) {
      if (!is_in_shard(unit) || is_out(entrant)) return;
      const Enumeration part =
          enumerator.run(unit, extra_judge(entrant, thread, sweep_.size() + 2 * numbers_of_a_stage));
      merge_into(entrant.tallies[thread].enumeration, part);
      if (options_.progress && options_.exhaustive)
        options_.progress(static_cast<double>(++done) * options_.shards /
                          static_cast<double>(enumerator.units()));
    });
  }

  bool is_in_shard(std::size_t call) const {
    return call % static_cast<std::size_t>(options_.shards) + 1 == static_cast<std::size_t>(options_.shard);
  }

  Batch batch_at(const Entrant& entrant, std::size_t call) const {
    if (entrant.large_calls.contains(call)) return sweep_.make(entrant.large_calls.at(call));
    return call < sweep_.size() ? sweep_.batch(call) : entrant.extra_calls.at(call);
  }
  std::size_t memory_of(const Entrant& entrant, std::size_t call) const {
    if (entrant.large_calls.contains(call)) return sweep_.memory_of(entrant.large_calls.at(call));
    return call < sweep_.size() ? sweep_.memory_of(call) : 0;
  }

  // The worst failure may lie in a call that takes far longer than one that shows the same.
  static std::size_t call_to_shrink(const Entrant& entrant, const Finding& finding) {
    const auto smallest = entrant.smallest_large_failures.find({finding.kind, finding.origin});
    const bool is_known = smallest != entrant.smallest_large_failures.end();
    return is_known && entrant.large_calls.contains(finding.call) ? smallest->second.second : finding.call;
  }

  // A pool's finding has no call of its own, so it starts from one with enough samples.
  Batch batch_of(const Entrant& entrant, const Finding& finding) const {
    if (!operation_.has_pool(finding.kind)) return batch_at(entrant, call_to_shrink(entrant, finding));
    const std::uint32_t region = sweep_.find_region(finding.origin).value();
    return sweep_.sample(region, sweep_.regions()[region].least_cases);
  }

  void finish(Entrant& entrant, std::vector<std::function<void()>>& follow_ups) {
    Result& result = entrant.tallies[0];
    for (std::size_t thread = 1; thread < options_.threads; ++thread)
      merge_into(result, entrant.tallies[thread]);
    result.abandoned = entrant.abandoned;
    if (sweep_.generates() && !sweep_.has_plain_calls() && has_stride(operation_))
      result.untried = "no stride was tried, since even the smallest call is a large one";
    if (entrant.was_stopped) result.untried = reason_for_stop();
    const auto is_of_a_large_call = [&](const Finding& finding) {
      return entrant.large_calls.contains(finding.call);
    };
    const double seconds =
        std::clamp(seconds_to_shrink_large /
                       static_cast<double>(1 + std::ranges::count_if(result.findings, is_of_a_large_call)),
                   seconds_to_shrink_one.first, seconds_to_shrink_one.second);
    add_pool_findings(result);
    if (!result.worst_confirmed) {
      follow_ups.emplace_back([this, &entrant, &result] {
        // A stopped run is no pass, and a large call would take long to make again.
        if (entrant.was_stopped && entrant.large_calls.contains(result.worst_call)) return;
        const MemoryQuota::Hold hold(memory_, memory_of(entrant, result.worst_call));
        confirm_worst_case(operation_, batch_at(entrant, result.worst_call), result);
      });
    }
    for (Finding& finding : result.findings) {
      if (options_.mode == Mode::replay)
        attach_case(operation_, result.backend, sweep_.batch(finding.call).call, finding);
      if (options_.mode != Mode::full) continue;
      const bool is_realistic = finding.origin == result.realistic_region;
      follow_ups.emplace_back(
          [this, &entrant, &finding, own = is_realistic ? seconds_to_shrink_one.second : seconds] {
            // The shrinker holds the call, and a smaller one beside it.
            const MemoryQuota::Hold hold(memory_, 2 * memory_of(entrant, call_to_shrink(entrant, finding)));
            shrink(sweep_, entrant.runner, batch_of(entrant, finding), finding, own);
          });
    }
  }

  const Sweep& sweep_;
  const Operation& operation_;
  const VerifyOptions& options_;
  Pace pace_;
  std::deque<Entrant> entrants_;
  MemoryQuota memory_{most_call_memory};
};

}  // namespace

VerifyOptions replay_options(const Operation& operation, const std::string& kind) {
  return {.threads = 1, .mode = Mode::replay, .judges_pools = kind.empty() || operation.has_pool(kind)};
}

void verify(const Sweep& sweep, const Runners& runners, const VerifyOptions& options, Run& run) {
  const Operation& operation = sweep.operation();
  if (options.exhaustive) require_exhaustible(operation);
  Verification verification(sweep, mapped(runners, [](const auto& runner) { return runner.get(); }), options);
  blaming_declaration(operation.key(), [&] {
    verification.run(run.fingerprints[operation.key()]);
    std::ranges::move(verification.safe_ranges(), std::back_inserter(run.report.safe_ranges));
  });
  for (const auto& runner : runners) {
    const BackendInfo& info = runner->info();
    if (Result* result = verification.result_of(*runner)) {
      run.report.results.push_back(std::move(*result));
    } else if (!info.obstacle.empty() && (runner->offers(operation) || info.operations.empty())) {
      run.report.results.push_back(
          {operation.name, operation.format, runner->name(), Status::not_run, info.obstacle});
    }
  }
}

Report verify(const std::vector<const Operation*>& operations, const Runners& runners,
              const VerifyOptions& options) {
  Run run{.report = {.seed = options.seed, .effort = options.effort}};
  for (const Operation* operation : operations) {
    verify(Sweep(*operation, options.seed, options.effort), runners, options, run);
  }
  conclude(run);
  return run.report;
}

}  // namespace ulpgate
