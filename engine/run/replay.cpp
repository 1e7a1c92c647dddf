// Brings a saved case's failure about again, where its inputs alone do not.
#include <ulpgate/engine/run/verify.hpp>

#include <fmt/format.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/search/new_process.hpp>
#include <ulpgate/engine/search/series_search.hpp>
#include <ulpgate/engine/support/stop.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Each try runs the kernel four times, so a race of one run in 10,000 shows in 998 replays of 1,000.
constexpr std::size_t tries_of_a_race = 1U << 14U;
constexpr auto time_for_a_race = std::chrono::seconds(20);
// What a small file may make the gate do, and hold.
constexpr std::uint64_t most_earlier_calls = 1U << 20U;
constexpr double most_values_of_earlier_calls = 0x1p26;

std::vector<EarlierCall> load_earlier_calls(const Operation& operation, const SavedCase& saved,
                                            const std::string& source) {
  std::vector<EarlierCall> calls;
  std::uint64_t times = 0;
  double values = 0;
  for (const SavedCase& earlier : saved.earlier_calls) {
    const std::string place = fmt::format("{}: earlier call {}", source, calls.size() + 1);
    if (earlier.operation != saved.operation || earlier.number_format != saved.number_format)
      throw InputError(place, "it is not of " + operation.key());
    if (!earlier.earlier_calls.empty()) throw InputError(place, "it has earlier calls of its own");
    if (earlier.times > most_earlier_calls - times)
      throw InputError(place, fmt::format("more than the limit of {} calls", grouped(most_earlier_calls)));
    times += earlier.times;
    calls.push_back({load_case(operation, earlier, place), earlier.times});
    values += values_in(operation, calls.back().call.sizes);
    if (values > most_values_of_earlier_calls) throw InputError(place, "the earlier calls are too large");
  }
  return calls;
}

Outcome try_a_race(const Operation& operation, const Call& call, Runner& runner) {
  RepeatJudge judge(operation, runner, call);
  Outcome outcome = runner.call(operation, call);
  const auto deadline = std::chrono::steady_clock::now() + time_for_a_race;
  for (std::size_t tries = 1; !judge(outcome).fails(); ++tries) {
    if (tries == tries_of_a_race || std::chrono::steady_clock::now() > deadline) {
      outcome.untried =
          fmt::format("this case is of a race and passed {}, which is no proof; run `verify` again",
                      counted(tries, "time"));
      break;
    }
    outcome = runner.call(operation, call);
  }
  return outcome;
}

Outcome call_after(const Operation& operation, const std::vector<EarlierCall>& earlier_calls,
                   const Call& call, Runner& runner, bool brief) {
  // An earlier call with the same inputs must have got the same bits.
  std::optional<std::uint64_t> first_bits;
  for (const EarlierCall& earlier : earlier_calls) {
    for (std::size_t time = 0; time < earlier.times; ++time) {
      Outcome outcome = runner.call(operation, earlier.call, {.brief = brief});
      if (!first_bits && time == 0 && is_same_call(operation, earlier.call, call))
        first_bits = digest_of(outcome);
      if (!outcome.lost_worker) continue;
      for (Fault& fault : outcome.faults) fault.detail += ", in one of the earlier calls";
      return {.faults = std::move(outcome.faults), .lost_worker = true};
    }
  }
  Outcome outcome = runner.call(operation, call, {.brief = brief});
  if (first_bits && *first_bits != digest_of(outcome) && outcome.faults.empty() &&
      !runner.info().contract.unordered)
    outcome.faults.push_back(
        {.kind = fault_kind::unrepeatable, .detail = "the same call gave other bits than at first"});
  return outcome;
}

// A sweep runs some calls once and others in every placement, and the kernel's state may tell the two apart.
Outcome try_after(const Operation& operation, const std::vector<EarlierCall>& earlier_calls, const Call& call,
                  Runner& runner) {
  RepeatJudge judge(operation, runner, call);
  if (Outcome outcome = call_after(operation, earlier_calls, call, runner, true); judge(outcome).fails())
    return outcome;
  const std::unique_ptr<Runner> second = runner.start_afresh();
  Outcome outcome = call_after(operation, earlier_calls, call, second ? *second : runner, false);
  if (earlier_calls.empty() && !judge(outcome).fails())
    outcome.untried =
        "this case needs earlier calls that were not found, so its pass is no proof; run `verify` again";
  return outcome;
}

// The case's own call stands for others of its shape and region, which are drawn again.
void replay_series(const Operation& operation, const SavedCase& saved, const Call& call,
                   const std::string& source, const Runners& runners, std::span<Result> results) {
  const std::optional<std::uint32_t> region = Sweep(operation, 1).find_region(saved.region);
  if (!region) throw InputError(source, fmt::format("{} has no region '{}'", operation.key(), saved.region));
  MemoryQuota memory(most_call_memory);
  for (const auto& runner : runners) {
    const auto result = std::ranges::find(results, runner->name(), &Result::backend);
    if (result == results.end() || !runner->offers(operation) || result->status == Status::not_run ||
        !has_rounding_tests(operation, runner->name()))
      continue;
    const CallSeries series{*region, call.whole_sizes(), call.strides};
    if (std::optional<Finding> finding =
            SeriesSearch(operation, *runner, memory).confirm(series, saved.kind)) {
      attach_case(operation, runner->name(), call, *finding);
      result->findings.push_back(std::move(*finding));
    }
    if (must_stop()) result->untried = reason_for_stop();
  }
}

}  // namespace

void replay_case(const Operation& operation, const SavedCase& saved, const std::string& source,
                 const Runners& runners, Run& run) {
  const Sweep sweep(operation, {load_case(operation, saved, source)});
  const std::vector<EarlierCall> earlier_calls = load_earlier_calls(operation, saved, source);
  const Recurrence recurrence = earlier_calls.empty() ? saved.recurrence : Recurrence::after_earlier_call;
  const std::size_t known = run.report.results.size();
  if (recurrence == Recurrence::repeats) {
    verify(sweep, runners, replay_options(operation, saved.kind), run);
    if (is_of_rounding(saved.kind) && operation.arithmetic.is_tested)
      replay_series(operation, saved, sweep.batch(0).call, source, runners,
                    std::span(run.report.results).subspan(known));
    return;
  }

  Runners relays;
  for (const auto& runner : runners) {
    // Any further calls are those that check a promise of invariance.
    relays.push_back(
        open_relay(*runner, [&, own = runner.get(), is_first = true](const Operation&, const Call& call,
                                                                     const CallOptions& options) mutable {
          if (!std::exchange(is_first, false)) return own->call(operation, call, options);
          return recurrence == Recurrence::race ? try_a_race(operation, call, *own)
                                                : try_after(operation, earlier_calls, call, *own);
        }));
  }
  verify(sweep, relays, replay_options(operation, saved.kind), run);
  for (Result& result : std::span(run.report.results).subspan(known)) {
    for (Finding& finding : result.findings) {
      finding.saved.recurrence = finding.recurrence = recurrence;
      for (const EarlierCall& earlier : earlier_calls)
        attach_earlier_call(operation, earlier.call, earlier.times, finding);
    }
  }
}

}  // namespace ulpgate
