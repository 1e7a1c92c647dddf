// Tells a race from a kernel that keeps state. One call is made again and again in a new process. If it fails
// on and off, or at another try in the next process, that is a race. If it never fails, other calls are
// sought after which it does.
#include <ulpgate/engine/search/diagnosis.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/wording.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t short_series = 1U << 12U;
constexpr std::size_t long_series = 1U << 17U;
constexpr auto series_limit = std::chrono::seconds(4);
constexpr std::size_t failures_for_a_rate = 8;
// A crash ends its series, and a race may well crash twice at the same try if that is an early one.
constexpr std::size_t early_try = 16;
constexpr int confirmations_of_an_early_crash = 4;
// A smaller call must fail within this many of the larger one's gaps between failures.
constexpr std::size_t gaps_to_wait = 6;
constexpr double seconds_to_diagnose = 10;
constexpr int starts_to_diagnose = 4;
constexpr double seconds_to_shrink = 4;
constexpr int starts_to_shrink = 2;

// One call, made again and again in one process.
struct TrySeries {
  bool always_fails() const { return failures.size() == tries; }
  bool is_on_and_off() const { return failures.back() - failures.front() >= failures.size(); }

  std::size_t tries = 0;
  /// The tries that failed, or gave other bits than the first although the kernel promises the same.
  std::vector<std::size_t> failures;
  std::set<std::uint64_t> failing_bits;
  Showing first_failure;
  /// How often each result failed.
  std::map<std::size_t, std::size_t> failing_results;
};

class Diagnoser {
 public:
  Diagnoser(const Sweep& sweep, NewProcess& process)
      : sweep_(sweep),
        operation_(sweep.operation()),
        process_(process),
        is_unordered_(process.origin().info().contract.unordered) {}

  std::optional<Diagnosis> examine(Suspect& suspect, bool is_thorough) {
    const std::size_t most = is_thorough ? long_series : short_series;
    process_.restart();
    TrySeries series = repeat(suspect.call, most);
    if (series.always_fails() && drop_ordinary_failures(series, suspect.call)) {
      process_.restart();
      series = repeat(suspect.call, most);
    }
    if (!series.failures.empty()) return interpret(series, suspect.call);
    clean_tries_ += series.tries;
    const std::optional<CallSequence> sequence =
        find_earlier_calls(sweep_, process_, suspect.call, suspect.number, is_thorough);
    return sequence ? std::optional(after_earlier_calls(*sequence)) : std::nullopt;
  }

  // The sweep's workers may still be in the state that no new process could be brought to.
  Diagnosis not_seen_again(const Suspect& suspect) const {
    Diagnosis diagnosis{.sequence = {.last = suspect.call}, .detail = suspect.detail, .was_seen = false};
    RepeatJudge judge(operation_, process_.origin(), suspect.call);
    bool stays_wrong = suspect.kind != fault_kind::hang && process_.is_apart() && clean_tries_ > 0;
    for (std::size_t i = 0; i < failures_for_a_rate && stays_wrong; ++i)
      stays_wrong = judge(process_.origin().call(operation_, suspect.call)).fails();
    if (stays_wrong) {
      diagnosis.recurrence = Recurrence::after_earlier_call;
      diagnosis.sentence = symptom_of(suspect.kind) + " only after earlier calls";
      diagnosis.details = {
          "the call passes in a new process, and fails every time in the one that made the sweep",
          "the calls that it needs were not found, so the case holds none"};
    } else {
      diagnosis.sentence = fmt::format("a race: {} only now and then", symptom_of(suspect.kind));
      if (clean_tries_ > 0) {
        diagnosis.details = {
            fmt::format("calls that had failed then passed {}, and no earlier call was found "
                        "that makes them fail",
                        counted(clean_tries_, "time"))};
      }
    }
    return diagnosis;
  }

 private:
  TrySeries repeat(const Call& call, std::size_t most) {
    RepeatJudge judge(operation_, process_.origin(), call);
    TrySeries series;
    std::uint64_t first_bits = 0;
    auto deadline = std::chrono::steady_clock::time_point::max();
    while (series.tries < most && series.failures.size() < failures_for_a_rate &&
           std::chrono::steady_clock::now() < deadline) {
      const Showing& showing = judge(process_.call(call, true));
      if (series.tries == 0) deadline = std::chrono::steady_clock::now() + series_limit;
      if (series.tries == series.failures.size()) first_bits = showing.bits;
      if (showing.fails() || (showing.bits != first_bits && !is_unordered_)) note_failure(showing, series);
      ++series.tries;
      if (showing.lost_worker) break;
    }
    return series;
  }

  static void note_failure(const Showing& showing, TrySeries& series) {
    if (series.failures.empty()) series.first_failure = showing;
    if (series.first_failure.kind.empty()) {
      series.first_failure.kind = fault_kind::unrepeatable;
      series.first_failure.detail =
          "the same call gave other bits; it keeps state, or sums in no fixed order without saying so (int "
          "ulpgate_unordered(void))";
    }
    series.failures.push_back(series.tries);
    series.failing_bits.insert(showing.bits);
    std::set<std::size_t> results;
    for (const Fault& fault : showing.faults) {
      if (fault.result && results.insert(*fault.result).second) ++series.failing_results[*fault.result];
    }
  }

  // Items that fail every time are of another fault, and hide this one. A passing item takes their places.
  bool drop_ordinary_failures(const TrySeries& series, Call& call) const {
    if (!operation_.has_item_results()) return false;
    const auto is_ordinary = [&](std::size_t item) {
      return series.failing_results.contains(item) && series.failing_results.at(item) == series.tries;
    };
    std::vector<std::size_t> items = places_below(call.count());
    const auto passing = std::ranges::find_if_not(items, is_ordinary);
    if (passing == items.end() || std::ranges::none_of(items, is_ordinary)) return false;
    std::ranges::replace_if(items, is_ordinary, std::size_t{*passing});
    call = select_items(operation_, call, items);
    return true;
  }

  bool recurs_in_a_new_process(const TrySeries& series, const Call& call) {
    const bool is_early_crash = series.first_failure.lost_worker && series.tries < early_try;
    for (int i = 0; i < (is_early_crash ? confirmations_of_an_early_crash : 1); ++i) {
      process_.restart();
      const TrySeries again = repeat(call, std::min(series.tries, series.failures.back() + early_try));
      if (again.failures != series.failures || (again.failing_bits != series.failing_bits && !is_unordered_))
        return false;
    }
    return process_.is_apart();
  }

  // Empty if the call simply fails.
  std::optional<Diagnosis> interpret(const TrySeries& series, const Call& call) {
    if (series.is_on_and_off() || !recurs_in_a_new_process(series, call)) return race(series, call);
    if (series.failures[0] > 0) return after_earlier_calls({{{call, series.failures[0]}}, call}, series);
    if (series.always_fails()) return {};
    const std::size_t calls = series.failures.size();
    return Diagnosis{
        .recurrence = Recurrence::repeats,
        .sequence = {.last = call},
        .detail = series.first_failure.detail,
        .sentence = fmt::format("{} only in the first {} of a process", symptom_of(series.first_failure.kind),
                                calls == 1 ? "call" : counted(calls, "call")),
        .details = {"the same call passes after earlier calls"}};
  }

  Diagnosis race(TrySeries series, const Call& call) {
    Diagnosis diagnosis{.sequence = {.last = call}};
    const std::size_t most = gaps_to_wait * series.tries / series.failures.size() + early_try;
    process_.allow(seconds_to_shrink, 0);
    shrink_sequence(process_, diagnosis.sequence, [&](const CallSequence& smaller) {
      TrySeries own = repeat(smaller.last, most);
      const bool flickers = !own.failures.empty() && (!own.always_fails() || own.failing_bits.size() > 1) &&
                            own.first_failure.kind == series.first_failure.kind;
      if (flickers) series = std::move(own);
      return flickers;
    });
    const std::string& kind = series.first_failure.kind;
    const bool only_differs = kind == fault_kind::unrepeatable;
    const bool always_differs = series.always_fails() && series.failing_bits.size() > 1;
    diagnosis.detail = series.first_failure.detail;
    diagnosis.sentence = fmt::format("a race: {}{}", symptom_of(kind),
                                     only_differs     ? ""
                                     : always_differs ? ", with other results each time"
                                                      : " only now and then");
    diagnosis.details = {fmt::format("the same call {} {} in {}", only_differs ? "gave other bits" : "failed",
                                     counted(series.failures.size(), "time"), grouped(series.tries))};
    std::set<std::size_t> gaps;
    for (std::size_t i = 1; i < series.failures.size(); ++i)
      gaps.insert(series.failures[i] - series.failures[i - 1]);
    if (series.failures.size() == failures_for_a_rate && gaps.size() == 1 && *gaps.begin() > 1) {
      diagnosis.details.push_back(fmt::format("the failures came exactly {} apart, so it may count its calls",
                                              counted(*gaps.begin(), "call")));
    }
    return diagnosis;
  }

  std::string traits_of(const Call& call) const {
    const auto holds = [&](bool (*is_sought)(double)) {
      return std::ranges::any_of(
          call.columns, [&](const Column& column) { return std::ranges::any_of(column.values, is_sought); });
    };
    return sizes_text(operation_, call) +
           (holds([](double value) { return std::isnan(value); })   ? " that holds NaN"
            : holds([](double value) { return std::isinf(value); }) ? " that holds an infinity"
                                                                    : "");
  }

  Diagnosis after_earlier_calls(const CallSequence& found, const TrySeries& series = {}) {
    Diagnosis diagnosis{.recurrence = Recurrence::after_earlier_call, .sequence = found};
    Showing showing = series.first_failure;
    process_.allow(seconds_to_shrink, starts_to_shrink);
    bool has_shrunk = false;
    shrink_sequence(process_, diagnosis.sequence, [&](const CallSequence& smaller) {
      Showing own = process_.play(smaller);
      // A smaller call may meet another fault, which needs no earlier one.
      const bool is_other_call = !is_same_call(operation_, smaller.last, diagnosis.sequence.last);
      if (!own.fails() || (is_other_call && process_.play({{}, smaller.last, smaller.brief}).fails()))
        return false;
      showing = std::move(own);
      return has_shrunk = true;
    });
    if (!has_shrunk && series.failures.empty()) showing = process_.play(found);
    const std::vector<EarlierCall>& earlier = diagnosis.sequence.earlier;
    std::size_t calls = 0;
    for (const EarlierCall& one : earlier) calls += one.times;
    diagnosis.detail = showing.detail;
    diagnosis.sentence = fmt::format(
        "{} only after {}", symptom_of(showing.kind.empty() ? fault_kind::accuracy : showing.kind),
        calls == 1 ? "an earlier call, such as one with " + traits_of(earlier[0].call)
                   : counted(calls, "earlier call"));
    diagnosis.details = {"the same call passes as the first of a process, so the kernel keeps state"};
    return diagnosis;
  }

  const Sweep& sweep_;
  const Operation& operation_;
  NewProcess& process_;
  bool is_unordered_;
  std::size_t clean_tries_ = 0;
};

}  // namespace

Diagnosis diagnose(const Sweep& sweep, NewProcess& process, std::vector<Suspect> suspects) {
  Diagnoser diagnoser(sweep, process);
  for (const bool is_thorough : {false, true}) {
    process.allow(seconds_to_diagnose, starts_to_diagnose);
    for (Suspect& suspect : suspects) {
      if (process.is_spent()) break;
      process.expect(suspect.kind);
      if (std::optional<Diagnosis> diagnosis = diagnoser.examine(suspect, is_thorough)) return *diagnosis;
    }
  }
  return diagnoser.not_seen_again(suspects.at(0));
}

}  // namespace ulpgate
