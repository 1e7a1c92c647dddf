// Sorts findings into the ordinary ones, which their inputs alone bring about, and the rest. Nearly every
// kernel has only the first sort, so all cases are first tried together, in one or two processes.
#include <ulpgate/engine/search/diagnosis.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/search/shrink.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate {
namespace {

// How often a call is made: to see whether anything is amiss, and to decide about a finding.
constexpr int tries_to_screen = 6;
constexpr int tries_to_decide = 16;
constexpr double most_seconds_for_a_second_screen = 0.5;
constexpr double seconds_to_decide = 6;
constexpr int starts_to_decide = 2;
constexpr std::size_t most_suspected_findings = 2;

struct Retried {
  Finding* finding;
  Call call;
};

// A stale or torn output is wrong, or NaN, or unlike the last one, as chance has it.
std::string family_of(const std::string& kind) {
  const bool is_a_guard = kind == fault_kind::crash || kind == fault_kind::hang ||
                          kind == fault_kind::out_of_bounds || kind == fault_kind::status ||
                          kind == fault_kind::input_changed || kind == fault_kind::floating_point_state ||
                          kind == fault_kind::stream;
  return is_a_guard ? kind : "outputs";
}

class RecurrenceCheck {
 public:
  RecurrenceCheck(const Sweep& sweep, Runner& runner, const std::function<Batch(const Finding&)>& original_of,
                  std::vector<Finding>& findings)
      : sweep_(sweep),
        operation_(sweep.operation()),
        runner_(runner),
        original_of_(original_of),
        process_(operation_, runner) {
    for (Finding& finding : findings) {
      if (is_large(finding)) large_.push_back({&finding});
      // A pool's finding is of no one call, and a large call cannot be made often.
      if (finding.saved.operation.empty() || operation_.has_pool(finding.kind) || is_large(finding) ||
          is_of_a_series(finding))
        continue;
      entries_.push_back({&finding, load_case(operation_, finding.saved, "a finding's case")});
    }
    // The cases that could most easily set up one another come last: short ones, and those with odd values.
    std::ranges::stable_sort(entries_, {}, [&](const Retried& entry) {
      const bool is_odd = std::ranges::any_of(entry.call.columns, [](const Column& column) {
        return !std::ranges::all_of(column.values, [](double value) { return std::isfinite(value); });
      });
      return std::pair(is_odd, -values_in(operation_, entry.call.sizes));
    });
  }

  Unsteadiness run() {
    if (entries_.empty() || screen()) return {};
    std::map<std::string, std::vector<Retried*>> suspects;
    std::vector<Finding*> misled;
    process_.allow(seconds_to_decide, starts_to_decide);
    process_.restart();
    for (Retried& entry : entries_) {
      Finding& finding = *entry.finding;
      if (is_ordinary(entry.call, finding, [&](const Fault& fault) { return fault.kind == finding.kind; }))
        continue;
      if (was_ordinary(finding)) {
        misled.push_back(&finding);
      } else {
        suspects[family_of(finding.kind)].push_back(&entry);
      }
    }
    Unsteadiness found;
    for (auto& [family, entries] : suspects) explain_family(family, entries, found);
    process_.restart();
    if (misled.empty()) return found;
    // The shrinker would not have gone astray with a steady kernel.
    if (!found.any()) found = {true, true};
    const SteadyCalls steady(operation_, runner_, found);
    for (Finding* finding : misled) {
      finding->region = finding->origin;
      shrink(sweep_, steady.runner(), original_of_(*finding), *finding);
    }
    return found;
  }

 private:
  using Sought = std::function<bool(const Fault&)>;

  // Empty unless the fault shows every time, and otherwise how often each of the outcomes came. A fault that
  // needs some placement, or a second poison, must show in those calls alone.
  std::map<std::uint64_t, int> outcomes_if_steady(const Call& call, const Sought& sought, int tries) {
    RepeatJudge judge(operation_, runner_, call);
    std::map<std::uint64_t, int> outcomes;
    std::set<bool> shown;
    const auto try_once = [&] {
      const Showing& showing = judge(process_.call(call, true));
      ++outcomes[showing.bits];
      shown.insert(std::ranges::any_of(showing.faults, sought));
      return showing.lost_worker;
    };
    // A new worker is dear.
    for (int i = 0; i < tries && shown.size() < 2;) i += try_once() ? 2 : 1;
    if (shown.size() == 1 && !*shown.begin()) {
      for (int i = 0; i < tries;) {
        const Showing& showing = judge(process_.call(call, false));
        if (std::ranges::none_of(showing.faults, sought)) return {};
        i += showing.lost_worker ? 2 : 1;
      }
      try_once();
      if (outcomes.size() > 1 && !runner_.info().contract.unordered) return {};
    }
    if (shown.size() > 1) return {};
    return outcomes;
  }

  bool passes_screen(const Retried& entry, bool asks_the_sweeps_workers) {
    const Finding& finding = *entry.finding;
    // That is seen only across calls.
    if (finding.kind == fault_kind::invariance) return true;
    process_.expect(finding.kind);
    const auto outcomes = outcomes_if_steady(
        entry.call, [&](const Fault& fault) { return fault.kind == finding.kind; }, tries_to_screen);
    if (outcomes.empty() || runner_.info().contract.unordered) return !outcomes.empty();
    if (outcomes.size() > 1) return false;
    return !asks_the_sweeps_workers || family_of(finding.kind) != "outputs" ||
           outcomes.contains(digest_of(runner_.call(operation_, entry.call, {.brief = true})));
  }

  // In the other order, a case that only an earlier one set up comes before that one.
  bool screen() {
    if (!std::ranges::all_of(entries_, [&](const Retried& entry) { return passes_screen(entry, true); }))
      return false;
    if (process_.seconds_to_start() > most_seconds_for_a_second_screen) return true;
    process_.restart();
    return std::all_of(entries_.rbegin(), entries_.rend(),
                       [&](const Retried& entry) { return passes_screen(entry, false); });
  }

  // A race may spoil an ordinary failure's call too, so only half of the outcomes need agree.
  bool is_ordinary(const Call& call, const Finding& finding, const Sought& sought) {
    process_.expect(finding.kind);
    const auto is_steady = [&] {
      int all = 0;
      int commonest = 0;
      for (const auto& [bits, count] : outcomes_if_steady(call, sought, tries_to_decide)) {
        all += count;
        commonest = std::max(commonest, count);
      }
      return all > 0 && (2 * commonest >= all || runner_.info().contract.unordered);
    };
    const bool is_first = process_.is_unused();
    if (!is_steady()) return false;
    if (!is_first && !process_.is_unused()) {
      // With no time for another process, it is taken to be like the others of its kind.
      if (process_.is_spent()) return ordinary_kinds_.contains(finding.kind);
      process_.restart();
      if (!is_steady()) return false;
    }
    ordinary_kinds_.insert(finding.kind);
    return true;
  }

  // The shrinker may have gone from an ordinary failure over to one of chance or of state.
  bool was_ordinary(const Finding& finding) {
    const Batch batch = original_of_(finding);
    const auto origin = operation_.has_item_results() ? sweep_.find_region(finding.origin) : std::nullopt;
    const auto is_the_same = [&](const Fault& fault) {
      return fault.kind == finding.kind && fault.error >= finding.error / 2 &&
             (!origin || !fault.result || batch.region_of(*fault.result) == *origin);
    };
    return is_ordinary(batch.call, finding, is_the_same);
  }

  void explain_family(const std::string& family, std::vector<Retried*>& entries, Unsteadiness& found) {
    // Wrong values tell more than unequal bits, and a short call can be made more often.
    std::ranges::stable_sort(entries, {}, [&](const Retried* entry) {
      const std::string& kind = entry->finding->kind;
      return std::pair(kind == fault_kind::unrepeatable || kind == fault_kind::invariance,
                       values_in(operation_, entry->call.sizes));
    });
    std::vector<Suspect> suspects;
    for (const Retried* entry : std::span(entries).first(std::min(entries.size(), most_suspected_findings))) {
      const Finding& finding = *entry->finding;
      suspects.push_back({entry->call, finding.kind, finding.detail, finding.call});
      if (Call original = original_of_(finding).call; original.sizes != entry->call.sizes)
        suspects.push_back({std::move(original), finding.kind, finding.detail, finding.call});
    }
    const Diagnosis diagnosis = diagnose(sweep_, process_, std::move(suspects));
    found.races |= diagnosis.recurrence == Recurrence::race;
    found.keeps_state |= diagnosis.recurrence != Recurrence::race || !diagnosis.was_seen;
    // What strikes small calls strikes large ones too.
    for (Retried& entry : large_) {
      if (diagnosis.was_seen && family_of(entry.finding->kind) == family) entries.push_back(&entry);
    }
    for (Retried* entry : entries) {
      Finding& finding = *entry->finding;
      finding.region = finding.origin;
      finding.recurrence = diagnosis.recurrence;
      finding.evidence = {
          {.key = unsteady_key + family, .sentence = diagnosis.sentence, .details = diagnosis.details}};
      if (diagnosis.was_seen) finding.detail = diagnosis.detail;
      attach_case(operation_, runner_.name(), diagnosis.was_seen ? diagnosis.sequence.last : entry->call,
                  finding);
      // The case may be another finding's.
      finding.saved.region = any_region;
      for (const EarlierCall& earlier : diagnosis.sequence.earlier)
        attach_earlier_call(operation_, earlier.call, earlier.times, finding);
    }
  }

  const Sweep& sweep_;
  const Operation& operation_;
  Runner& runner_;
  const std::function<Batch(const Finding&)>& original_of_;
  NewProcess process_;
  std::vector<Retried> entries_;
  /// Without their calls.
  std::vector<Retried> large_;
  std::set<std::string> ordinary_kinds_;
};

}  // namespace

Unsteadiness check_recurrence(const Sweep& sweep, Runner& runner,
                              const std::function<Batch(const Finding&)>& original_of,
                              std::vector<Finding>& findings) {
  return RecurrenceCheck(sweep, runner, original_of, findings).run();
}

}  // namespace ulpgate
