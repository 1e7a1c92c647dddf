// What failed, how badly, and the causes that explain it.
#pragma once

#include <ulpgate/reports/record/profile.hpp>
#include <ulpgate/reports/record/saved_case.hpp>

namespace ulpgate {

/// The region of a finding that does not depend on the inputs' values.
inline constexpr const char* any_region = "any";
/// The region of a call whose items come from several.
inline constexpr const char* mixed_regions = "mixed";
/// The region of a user's own input that lies in no other.
inline constexpr const char* no_region = "elsewhere";

/// The regions of the cases around a kernel's own cut-offs, and of those that are counted through.
inline constexpr const char* found_region = "found cut-offs";
inline constexpr const char* enumerated_region = "enumerated";

/// Some of a finding's failures, and the worst of them.
struct Share {
  std::uint64_t failures = 0;
  /// Those that are so far past the budget that no other compiler or processor could make them pass.
  std::uint64_t clear_failures = 0;
  /// The failures without the repeats of one item within a call.
  std::uint64_t cases = 0;
  double error = 0;
  double budget = 0;
  ULPGATE_FIELDS(failures, clear_failures, cases, error, budget)
};

/// What varying a failing case has shown. It is kept until the findings are grouped, so shards hold it too.
struct Evidence {
  /// Equal for failures of one cause. Empty if nothing was tried.
  std::string key;
  /// The keys of other symptoms that are part of this one.
  std::vector<std::string> same_as;
  std::string sentence;
  std::vector<std::string> details;
  /// How many realistic inputs were tried for it, and how many of them showed it.
  std::uint64_t realistic_tried = 0;
  std::uint64_t realistic_failed = 0;
  /// What those two counts are limited to, as in "at those sizes", or empty.
  std::string realistic_where;
  /// The regions in which it was seen.
  std::vector<std::string> regions;
  /// If it begins at a size: its name, and the first value that fails.
  NamedNumber onset;
  ULPGATE_FIELDS(key, same_as, sentence, details, realistic_tried, realistic_failed, realistic_where, regions,
                 onset)
};

struct Finding {
  std::string kind;
  std::string region;
  /// The region of the call before shrinking narrowed it down; shards are merged by it.
  std::string origin;
  std::uint64_t failures = 0;
  /// How many cases the sweep had made when this first failed.
  std::uint64_t first_case = 0;
  /// The worst failure in the sweep, and the call that held it.
  double error = 0;
  double budget = 0;
  std::uint64_t call = 0;
  /// The shrunk case: its size, its inputs for reading, and what went wrong.
  std::uint64_t n = 0;
  std::vector<std::string> input;
  std::string detail;
  std::string case_;
  std::string replay;
  /// The reason of the waiver that covers it, or empty.
  std::string waiver;
  /// What is written to `case_`.
  SavedCase saved;
  /// The shrunk case's sizes, if `n` is not the only one.
  std::vector<NamedNumber> sizes;
  /// Its failures in the calls that every build gets, and in those around this build's own cut-offs.
  Share common;
  Share at_found_cutoffs;
  /// At most one.
  std::vector<Evidence> evidence;
  Recurrence recurrence = Recurrence::repeats;
  ULPGATE_FIELDS(kind, region, origin, failures, first_case, error, budget, call, n, sizes, input, detail,
                 case_, replay, waiver, common, at_found_cutoffs, evidence, recurrence)
};

inline bool is_large(const Finding& finding) { return !finding.saved.listed.empty(); }

/// The key of the evidence for a finding of noise or bias. No one call shows it, and its `call` is only a
/// rank.
inline constexpr const char* rounding_key = "rounding";
inline bool is_of_a_series(const Finding& finding) {
  return !finding.evidence.empty() && finding.evidence[0].key == rounding_key;
}

/// What tells a result's findings apart, in baselines and waivers too.
struct FindingName {
  std::string kind;
  std::string region;
  ULPGATE_FIELDS(kind, region)
};

/// Findings that the evidence puts down to one fault.
struct Cause {
  std::string sentence;
  /// Whether realistic inputs show it, and in words how often.
  bool is_realistic = false;
  std::string realistic;
  std::vector<std::string> details;
  /// Set if all of its findings are.
  bool waived = false;
  std::vector<FindingName> findings;
  Finding best_case;
  ULPGATE_FIELDS(sentence, is_realistic, realistic, details, waived, findings, best_case)
};

/// An error as a fraction of its budget, where a budget of 0 demands equality.
constexpr double budget_used(double error, double budget) {
  if (error == 0) return 0;
  return budget > 0 ? error / budget : std::numeric_limits<double>::infinity();
}

/// Orders two measurements totally, so that a maximum does not depend on the order of arrival.
constexpr bool is_worse(double error, double budget, double other_error, double other_budget) {
  return std::tuple(budget_used(error, budget), error, budget) >
         std::tuple(budget_used(other_error, other_budget), other_error, other_budget);
}

/// Keeps the worse of two measurements.
constexpr void keep_worse(double& error, double& budget, double other_error, double other_budget) {
  if (other_error == Profile::empty) return;
  if (error == Profile::empty || is_worse(other_error, other_budget, error, budget)) {
    error = other_error;
    budget = other_budget;
  }
}

}  // namespace ulpgate
