// A result passes only if no finding counts against it and its sweep was complete. Waivers excuse findings,
// and never an incomplete sweep.
#include <ulpgate/reports/verdict/verdict.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/merge.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t most_failing_ranges = 8;

struct DistinctCounts {
  std::uint64_t total = 0;
  std::vector<std::uint64_t> by_region;
};

std::size_t keep_distinct(std::vector<std::uint64_t>& hashes) {
  std::ranges::sort(hashes);
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  return hashes.size();
}

DistinctCounts count_distinct(Fingerprints& fingerprints) {
  DistinctCounts counts;
  std::vector<std::uint64_t> all;
  for (std::vector<std::uint64_t>& region : fingerprints) {
    counts.by_region.push_back(keep_distinct(region));
    all.insert(all.end(), region.begin(), region.end());
  }
  counts.total = keep_distinct(all);
  return counts;
}

bool is_exhausted(const Result& result) {
  return result.enumeration.step == 1 && result.enumeration.undecided == 0 && !result.abandoned;
}

void settle_counts(Result& result, const DistinctCounts& distinct) {
  // Enumerated inputs are distinct as they are made, and keep no fingerprints.
  const Enumeration& enumeration = result.enumeration;
  const std::uint64_t enumerated = enumeration.tried - enumeration.outside - enumeration.undecided;
  result.cases = (is_exhausted(result) ? 0 : std::min(result.cases, distinct.total)) + enumerated;
  for (std::size_t i = 0; i < std::min(result.regions.size(), distinct.by_region.size()); ++i) {
    RegionResult& region = result.regions[i];
    region.cases =
        region.name == enumerated_region ? enumerated : std::min(region.cases, distinct.by_region[i]);
    if (region.cases == 0) continue;
    const bool is_blunt = region.nonzero_cases > 0 && region.blunt_cases == region.nonzero_cases &&
                          region.name != enumerated_region;
    region.coverage = is_blunt ? Coverage::untested : Coverage::reached;
  }
}

void settle_errors(Result& result) {
  std::ranges::for_each(result.errors, &UlpErrors::settle);
  for (RegionResult& region : result.regions) std::ranges::for_each(region.errors, &UlpErrors::settle);
}

void settle_pools(Result& result) {
  for (PoolResult& pool : result.pools) {
    pool.mean = mean_of(pool);
    const auto finding = std::ranges::find(result.findings, pool.name, &Finding::kind);
    if (finding == result.findings.end()) continue;
    finding->error = std::abs(pool.mean);
    finding->failures = 1;
    finding->first_case = result.cases;
    if (finding->error <= pool.budget || pool.samples < pool.least_samples) result.findings.erase(finding);
  }
}

// A reference that is seen to round in double may do so unseen on other cases, so no value is held against
// the kernel. The result is inconclusive all the same.
void drop_unfounded_findings(Result& result) {
  std::erase_if(result.findings, [&](const Finding& finding) {
    return result.rounded_in_double > 0 &&
           (finding.kind == "accuracy" || finding.kind == "sign" || finding.kind == "not-finite");
  });
}

// Shrinking may have led findings of different origins to the same region.
void unite_findings(std::vector<Finding>& findings) {
  std::ranges::sort(findings, {}, [](const Finding& f) { return std::tuple(f.kind, f.region, f.origin); });
  std::vector<Finding> united;
  for (Finding& finding : findings) {
    if (!united.empty() && united.back().kind == finding.kind && united.back().region == finding.region) {
      merge_into(united.back(), std::move(finding));
    } else {
      united.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(united, std::greater<>(),
                           [](const Finding& f) { return budget_used(f.error, f.budget); });
  findings = std::move(united);
}

bool fits(const std::string& pattern, std::string_view value) { return pattern.empty() || pattern == value; }

bool applies_to(const Waiver& waiver, const Result& result) {
  return is_named_by(result, waiver.operation) && fits(waiver.number_format, name_of(result.number_format)) &&
         fits(waiver.backend, result.backend) && result.status != Status::not_run;
}

void apply_waiver(const Waiver& waiver, Report& report) {
  bool was_tried = false;
  bool matched = false;
  for (Result& result : report.results) {
    if (!applies_to(waiver, result)) continue;
    was_tried = true;
    for (Finding& finding : result.findings) {
      if (!fits(waiver.kind, finding.kind) || !fits(waiver.region, finding.region)) continue;
      matched = true;
      if (finding.error <= waiver.ceiling) {
        finding.waiver = waiver.reason;
      } else if (report.shards == 1) {
        report.notes.push_back(fmt::format("{}: {} in '{}' is at {}, past the ceiling of {} in its waiver",
                                           title_of(result), finding.kind, finding.region,
                                           short_number(finding.error), short_number(waiver.ceiling)));
      }
    }
  }
  if (was_tried && !matched && report.shards == 1) {
    report.notes.push_back(fmt::format("stale waiver: no finding matches {}", describe(waiver)));
  }
}

// Why the sweep is incomplete, or nothing. That is a fact apart from what it found, and nothing excuses it.
std::string doubt_about(const Result& result, bool is_shard) {
  if (result.abandoned) return "the sweep was left after repeated hangs or crashes";
  if (!result.untried.empty()) return result.untried;
  if (result.rounded_in_double > 0) {
    return fmt::format(
        "the reference does part of its arithmetic in double: on {} it changed with the processor's "
        "rounding, "
        "or with the last bit of a double that is no input; convert each input to Real first, and compute "
        "constants such as pi in Real",
        counted(result.rounded_in_double, "case"));
  }
  if (result.unsettled > 0) return fmt::format("the reference did not settle on {} cases", result.unsettled);
  if (result.enumeration.was_asked_for && result.enumeration.undecided > 0) {
    return fmt::format(
        "{} inputs were left undecided: the kernel crashed or broke a guard too often, went wrong only in "
        "calls that the judge cannot repeat, or the screen cannot bound the formula there; "
        "`require` can leave them out",
        grouped(result.enumeration.undecided));
  }
  if (is_shard) return "";
  if (!result.worst_confirmed) return "the reference did not settle on the worst case";
  if (result.cases == 0) return "no case was judged";
  if (result.cases < result.least_cases && !is_exhausted(result)) {
    return fmt::format(
        "only {} could be judged, out of a large domain; state what is required as bounds, or "
        "compute one input from the others",
        counted(result.cases, "case"));
  }
  for (const OutputResult& output : result.outputs) {
    if (output.values == 0 ||
        output.judged >= std::max<std::uint64_t>(std::min(result.least_cases, output.values / 16), 1))
      continue;
    return fmt::format("only {} of the {} of {} had an answer to be held to", grouped(output.judged),
                       counted(output.values, "value"), output.name);
  }
  for (const RegionResult& region : result.regions) {
    if (region.coverage == Coverage::untested && region.name == result.realistic_region)
      return fmt::format("the tolerance is so wide that zeros would pass on '{}'", region.name);
  }
  if (const std::string unreached = regions_that_are(Coverage::unreached, result); !unreached.empty())
    return "no case reached " + unreached;
  for (const PoolResult& pool : result.pools) {
    const auto region = std::ranges::find(result.regions, pool.region, &RegionResult::name);
    const bool is_excluded = region != result.regions.end() && region->coverage == Coverage::excluded;
    if (pool.samples >= pool.least_samples || is_excluded) continue;
    return fmt::format("{} has {} of the {} samples that it needs", pool.name, pool.samples,
                       pool.least_samples);
  }
  return "";
}

void set_status(Result& result, bool is_shard) {
  const auto counts = [&](const Finding& finding) {
    const bool pooled = std::ranges::count(result.pools, finding.kind, &PoolResult::name) > 0;
    return finding.waiver.empty() && !(is_shard && pooled);
  };
  result.reason = doubt_about(result, is_shard);
  result.status = result.reason.empty() ? Status::pass : Status::inconclusive;
  if (std::ranges::any_of(result.findings, counts)) result.status = Status::fail;
  Enumeration& enumeration = result.enumeration;
  enumeration.proved = result.status == Status::pass && result.findings.empty() &&
                       is_judged_throughout(enumeration) && enumeration.failures == 0;
}

bool has_run(const Report& report, const std::string& word) {
  return std::ranges::any_of(report.results, [&](const Result& result) {
    return is_named_by(result, word) && result.status != Status::not_run;
  });
}

}  // namespace

bool is_named_by(const Result& result, const std::string& word) {
  return word == result.backend || word == result.operation || result.operation.starts_with(word + ".") ||
         word == operation_key_of(result);
}

Status verdict_of(const Report& report) {
  const auto any = [&](Status status) {
    return std::ranges::count(report.results, status, &Result::status) > 0;
  };
  const bool got_worse = std::ranges::count(report.changes, Trend::worse, &Change::trend) > 0;
  if (report.baseline.empty() ? any(Status::fail) : got_worse) return Status::fail;
  const bool all_required_ran =
      std::ranges::all_of(report.required, [&](const std::string& word) { return has_run(report, word); });
  // A failed result gets here when a baseline knew its findings. Its reason says if its sweep fell short too.
  const bool all_complete = std::ranges::none_of(report.results, [](const Result& result) {
    return result.status == Status::inconclusive || (result.status == Status::fail && !result.reason.empty());
  });
  const bool any_ran = any(Status::pass) || any(Status::fail);
  return any_ran && all_required_ran && all_complete ? Status::pass : Status::inconclusive;
}

void conclude(Run& run) {
  Report& report = run.report;
  const bool is_shard = report.shards > 1;
  std::map<std::string, DistinctCounts> distinct;
  for (auto& [key, fingerprints] : run.fingerprints) distinct[key] = count_distinct(fingerprints);
  for (Result& result : report.results) {
    for (Finding& finding : result.findings) finding.waiver.clear();
    drop_unfounded_findings(result);
    settle_errors(result);
    if (is_shard) continue;
    const auto counts = distinct.find(operation_key_of(result));
    if (counts != distinct.end()) settle_counts(result, counts->second);
    settle_pools(result);
    join_ranges(result.enumeration, most_failing_ranges);
    unite_findings(result.findings);
  }
  for (const Waiver& waiver : report.waivers) apply_waiver(waiver, report);
  for (Result& result : report.results) {
    if (result.status != Status::not_run) set_status(result, is_shard);
    result.causes = group_findings(result);
    if (is_shard) continue;
    result.clues.clear();
    for (Finding& finding : result.findings) finding.evidence.clear();
  }
  for (const std::string& word : report.required) {
    if (!is_shard && !has_run(report, word)) report.notes.push_back(word + " is required, and did not run");
  }
  report.verdict = verdict_of(report);
}

int exit_status(Status verdict) {
  constexpr int failed = 1;
  constexpr int cannot_tell = 3;
  if (verdict == Status::pass) return 0;
  return verdict == Status::fail ? failed : cannot_tell;
}

}  // namespace ulpgate
