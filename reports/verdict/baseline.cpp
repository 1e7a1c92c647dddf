// A known finding excuses only itself. It is known if the baseline had one of the same kind in the same
// region, on the same inputs, and it is itself if it has neither grown nor spread. A baseline from another
// sweep cannot tell a new fault from one that is newly seen, so what it does not hold is inconclusive.
#include <ulpgate/reports/verdict/verdict.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include <ulpgate/reports/record/call_set.hpp>
#include <ulpgate/reports/record/number_text.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Counts of failing cases are taken to scatter as Poisson's do. This many deviations are never chance.
constexpr double deviations_past_chance = 6;

const Result* counterpart(const Report& report, const Result& result) {
  const auto found =
      std::ranges::find(report.results, title_of(result), [](const Result& r) { return title_of(r); });
  return found == report.results.end() || found->status == Status::not_run ? nullptr : &*found;
}

// Shrinking gives a region to a finding that has none of its own, and another sweep shrinks another call.
const Finding* counterpart(const Result& result, const Finding& finding, bool is_other_sweep) {
  auto found =
      std::ranges::find(result.findings, title_of(finding), [](const Finding& f) { return title_of(f); });
  if (found == result.findings.end() && is_other_sweep) {
    found = std::ranges::find_if(result.findings, [&](const Finding& other) {
      return other.kind == finding.kind && other.origin == finding.origin;
    });
  }
  return found == result.findings.end() ? nullptr : &*found;
}

const RegionResult* find_region(const Result& result, const std::string& name) {
  const auto found = std::ranges::find(result.regions, name, &RegionResult::name);
  return found == result.regions.end() ? nullptr : &*found;
}

// A pool's finding has only totals, and so has one that release 0.1.0 may have stored. They bound the finer
// counts.
Share common_share(const Finding& finding) {
  if (finding.common.failures + finding.at_found_cutoffs.failures > 0) return finding.common;
  return {finding.failures, 0, finding.failures, finding.error, finding.budget};
}

// Where a report has no digest of --inputs, the cases in each region stand for one.
bool on_same_inputs(const Result& now, const Result& before) {
  if (!before.inputs.empty()) return before.inputs == now.inputs;
  if (find_region(before, no_region) == nullptr || find_region(now, no_region) == nullptr)
    return find_region(before, no_region) == find_region(now, no_region);
  return std::ranges::equal(now.regions, before.regions, {}, &RegionResult::cases, &RegionResult::cases);
}

// Another release, or a declaration that has changed. Another seed or effort alone is the user's own choice.
bool is_other_sweep(const Result& now, const Result& before, bool same_settings) {
  return now.sweep_version != before.sweep_version || (same_settings && now.plan != before.plan) ||
         !std::ranges::equal(now.regions, before.regions, {}, &RegionResult::name, &RegionResult::name);
}

// Whether something failed at each cut-off of one input.
std::map<double, bool> failures_along(const Result& result, const std::string& input) {
  std::map<double, bool> failed;
  for (const FoundCutoffs& found : result.found_cutoffs) {
    if (found.input != input) continue;
    for (const double value : found.values) failed.try_emplace(value, false);
    for (const double value : found.failed) failed[value] = true;
  }
  return failed;
}

// Why a finding's failures at found cut-offs are a change for the worse, or nothing. Only the cut-offs that
// both runs tried can show a spread. At any other, a failure counts unless a fault that was known explains
// it.
std::string worse_at_found_cutoffs(const Result& now, const Finding& finding, const Result& before,
                                   double factor) {
  if (finding.at_found_cutoffs.failures == 0) return "";
  const auto is_of_kind = [&](const Finding& old) { return old.kind == finding.kind; };
  if (std::ranges::none_of(before.findings, is_of_kind)) return finding.detail;
  const bool was_as_bad = std::ranges::any_of(before.findings, [&](const Finding& old) {
    return is_of_kind(old) && finding.at_found_cutoffs.error <= factor * old.error;
  });
  for (const FoundCutoffs& found : now.found_cutoffs) {
    const std::map<double, bool> old = failures_along(before, found.input);
    for (const double value : found.clearly_failed) {
      const auto next = old.lower_bound(value);
      const bool was_tried = next != old.end() && next->first == value;
      const bool is_beside_a_failure =
          (next != old.end() && next->second) || (next != old.begin() && std::prev(next)->second);
      if (was_tried ? !next->second : !is_beside_a_failure)
        return fmt::format("it now fails around {} = {}", found.input, number_text(value));
    }
  }
  return was_as_bad ? "" : fmt::format("its error has grown: {}", finding.detail);
}

class ResultComparison {
 public:
  ResultComparison(const Result& now, const Result& before, bool same_settings, bool other_sweep,
                   double factor, std::vector<Change>& changes)
      : now_(now),
        before_(before),
        factor_(factor),
        changes_(changes),
        other_sweep_(other_sweep),
        worse_(other_sweep ? Trend::wider_sweep : Trend::worse),
        same_cases_(same_settings && !before.abandoned && now.plan == before.plan) {}

  /// Returns whether anything looks worse.
  bool run() {
    const std::size_t first_change = changes_.size();
    for (const Finding& finding : now_.findings) {
      if (finding.waiver.empty()) compare(finding);
    }
    if (!any_worse_from(first_change)) compare_failed_calls();
    if (!any_worse_from(first_change)) compare_enumerations();
    for (const Finding& finding : before_.findings) {
      const RegionResult* region = find_region(now_, finding.region);
      const bool tried = !now_.abandoned && now_.cases > 0 && (region == nullptr || region->cases > 0);
      if (tried && counterpart(now_, finding, other_sweep_) == nullptr)
        add(Trend::better, title_of(finding) + " is gone");
    }
    if (!other_sweep_) compare_worst_errors();
    return any_worse_from(first_change);
  }

 private:
  void add(Trend trend, const std::string& detail) { changes_.push_back({trend, title_of(now_), detail}); }

  bool any_worse_from(std::size_t first) const {
    return std::ranges::count(std::span(changes_).subspan(first), worse_, &Change::trend) > 0;
  }

  bool grew(double from, double to) const { return to > factor_ * std::max(from, 1.0); }

  // On the same cases, a clear failure that did not fail at all before is proof. Failures near the budget
  // come and go with the compiler, and other cases give other counts, so those must grow past chance.
  bool has_spread(const Share& from, const Share& to) const {
    if (same_cases_ && to.clear_failures > from.failures) return true;
    const double more_cases = same_cases_
                                  ? 1
                                  : static_cast<double>(now_.cases) /
                                        static_cast<double>(std::max<std::uint64_t>(before_.cases, 1));
    const double expected = static_cast<double>(from.cases) * more_cases;
    const double scatter = std::sqrt((expected + 1) * std::max(more_cases, 1.0));
    return static_cast<double>(to.cases) > factor_ * expected + deviations_past_chance * scatter;
  }

  void compare(const Finding& finding) {
    if (const std::string cause = worse_at_found_cutoffs(now_, finding, before_, factor_); !cause.empty()) {
      add(worse_, fmt::format("{}: {}", title_of(finding), cause));
      return;
    }
    const Share shared = common_share(finding);
    if (shared.failures == 0) return;
    const Finding* old = counterpart(before_, finding, other_sweep_);
    if (old == nullptr) {
      add(worse_, fmt::format("new finding: {}: {}", title_of(finding), finding.detail));
      return;
    }
    const auto went = [&](const std::string& from, const std::string& to) {
      return fmt::format("{} went from {} to {}", title_of(finding), from, to);
    };
    if (grew(old->error, shared.error)) {
      add(worse_, went(short_number(old->error), short_number(shared.error)));
    } else if (has_spread(common_share(*old), shared)) {
      add(worse_, went(grouped(old->failures), counted(shared.failures, "failure")));
    } else if (grew(finding.error, old->error)) {
      add(Trend::better, went(short_number(old->error), short_number(finding.error)));
    }
  }

  // A fault may leave some calls and reach others, with its count no higher. A waiver covers any call.
  void compare_failed_calls() {
    const auto is_waived = [](const Finding& finding) { return !finding.waiver.empty(); };
    if (!same_cases_ || std::ranges::any_of(now_.findings, is_waived)) return;
    if (const std::size_t calls = calls_beyond(now_.clearly_failed_calls, before_.failed_calls); calls > 0)
      add(worse_, fmt::format("a known finding has spread to {} that passed before", counted(calls, "call")));
  }

  // The judge sees only a few of an enumeration's failures, and the screen counts the rest.
  void compare_enumerations() {
    const Enumeration& from = before_.enumeration;
    const Enumeration& to = now_.enumeration;
    const auto is_counted = [](const Finding& finding) {
      return finding.region == enumerated_region && finding.waiver.empty();
    };
    const auto known = static_cast<double>(from.failures);
    if (from.inputs == to.inputs && from.step == to.step && std::ranges::any_of(now_.findings, is_counted) &&
        static_cast<double>(to.failures) > factor_ * known + deviations_past_chance * std::sqrt(known + 1))
      add(worse_, fmt::format("the enumerated inputs that fail went from {} to {}", grouped(from.failures),
                              grouped(to.failures)));
  }

  // Errors within the budget can grow too.
  void compare_worst_errors() {
    double from = 0;
    double to = 0;
    for (const RegionResult& region : now_.regions) {
      const RegionResult* old = find_region(before_, region.name);
      if (old == nullptr || old->cases == 0 || region.cases == 0) continue;
      if (region.name == found_region || region.worst_error > region.budget || old->worst_error > old->budget)
        continue;
      from = std::max(from, old->worst_error);
      to = std::max(to, region.worst_error);
    }
    if (!grew(from, to) && !grew(to, from)) return;
    add(to > from ? Trend::worse : Trend::better,
        fmt::format("the worst error within the budget went from {} to {}", short_number(from),
                    short_number(to)));
  }

  const Result& now_;
  const Result& before_;
  double factor_;
  std::vector<Change>& changes_;
  bool other_sweep_;
  Trend worse_;
  bool same_cases_;
};

}  // namespace

void compare_with_baseline(Report& report, const Report& baseline, const std::string& name, double factor) {
  report.baseline = name;
  report.changes.clear();
  const bool same_seed_and_effort = baseline.seed == report.seed && baseline.effort == report.effort;
  const bool same_settings = same_seed_and_effort && baseline.configuration == report.configuration;
  bool any_other_sweep = false;
  for (Result& result : report.results) {
    if (result.status == Status::not_run) continue;
    const Result* before = counterpart(baseline, result);
    if (before == nullptr && result.status == Status::pass)
      report.changes.push_back({Trend::better, title_of(result), "now runs"});
    if (before != nullptr && !on_same_inputs(result, *before)) {
      report.notes.push_back(
          title_of(result) +
          ": the baseline was made on other inputs or with another formula, so it excuses nothing");
      before = nullptr;
    }
    const bool other_sweep = before != nullptr && is_other_sweep(result, *before, same_settings);
    any_other_sweep |= other_sweep;
    const Result nothing;
    ResultComparison comparison(result, before != nullptr ? *before : nothing, same_settings, other_sweep,
                                factor, report.changes);
    if (comparison.run() && other_sweep && result.reason.empty())
      result.reason = "the baseline is from another sweep, and does not hold all that this one found";
  }
  for (const Result& result : baseline.results) {
    if (result.status == Status::not_run || counterpart(report, result) != nullptr) continue;
    report.changes.push_back({Trend::worse, title_of(result), "used to run, and no longer does"});
  }
  if (!same_seed_and_effort) {
    report.notes.push_back(
        fmt::format("the baseline has seed {} and {} effort, so its cases were not the same", baseline.seed,
                    name_of(baseline.effort)));
  }
  if (any_other_sweep) {
    report.notes.emplace_back(
        "the baseline is from another sweep; store a new one, by running this command on the build that you "
        "last accepted, with --out and without --baseline");
  }
  std::ranges::stable_sort(report.changes, {}, &Change::trend);
  report.verdict = verdict_of(report);
}

}  // namespace ulpgate
