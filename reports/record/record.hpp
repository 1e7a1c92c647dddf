#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <ulpgate/core/fields.hpp>
#include <ulpgate/core/format.hpp>
#include <ulpgate/reports/record/profile.hpp>

namespace ulpgate {

/// The version of every JSON file that ulpgate defines.
inline constexpr int record_format = 1;

enum class Status { pass, fail, inconclusive, not_run };
constexpr std::array<std::string_view, 4> enum_names(Status) {
  return {"pass", "fail", "inconclusive", "not-run"};
}

enum class Effort { quick, standard, deep };
constexpr std::array<std::string_view, 3> enum_names(Effort) { return {"quick", "standard", "deep"}; }

/// A region is untested if its tolerance is so wide that a kernel which wrote zeros would pass.
enum class Coverage { reached, unreached, excluded, optional, untested };
constexpr std::array<std::string_view, 5> enum_names(Coverage) {
  return {"reached", "unreached", "excluded", "optional", "untested"};
}

/// The region of a finding that does not depend on the inputs' values.
inline constexpr const char* any_region = "any";
/// The region of a call whose items come from several.
inline constexpr const char* mixed_regions = "mixed";
/// The region of a user's own input that lies in no other.
inline constexpr const char* no_region = "elsewhere";

/// The regions of the cases around a kernel's own cut-offs, and of those that are counted through.
inline constexpr const char* found_region = "found cut-offs";
inline constexpr const char* enumerated_region = "enumerated";

/// A size, or an array's stride.
struct NamedNumber {
  std::string name;
  std::int64_t value = 0;
  ULPGATE_FIELDS(name, value)
};

/// One input array of a case file. Floating-point values are hex floats.
struct SavedArray {
  std::string name;
  Element element = Element::f64;
  std::vector<std::string> values;
  ULPGATE_FIELDS(name, element, values)
};

/// What making a failing call again has shown.
enum class Recurrence { repeats, race, after_earlier_call };
constexpr std::array<std::string_view, 3> enum_names(Recurrence) {
  return {"repeats", "race", "after-earlier-call"};
}

/// A case file: the inputs of one call, bit for bit, and the finding that they showed.
struct SavedCase {
  int format = record_format;
  std::string operation;
  Format number_format = Format::f64;
  std::string backend;
  std::string kind;
  std::string region;
  std::uint64_t n = 0;
  std::vector<SavedArray> inputs;
  /// All sizes, the count included. Empty if `n` is the only one.
  std::vector<NamedNumber> sizes;
  /// For each array with gaps.
  std::vector<NamedNumber> strides;
  /// If not 0, only this many items are listed, and the call repeats them in turn up to `n`.
  std::uint64_t period = 0;
  /// For an operation that is a formula: its text, the prototype that it was called through, and the kernel's
  /// other keys, as lines of TOML.
  std::string formula;
  std::string function;
  std::string contract;
  /// The calls that the same process must make first, in this order, for the finding to show.
  std::vector<SavedCase> earlier_calls;
  /// For an earlier call: how often it is made.
  std::uint64_t times = 1;
  Recurrence recurrence = Recurrence::repeats;
  ULPGATE_FIELDS(format, operation, number_format, backend, kind, region, n, sizes, strides, period, formula,
                 function, contract, inputs, earlier_calls, times, recurrence)
};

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

struct RegionResult {
  std::string name;
  Coverage coverage = Coverage::unreached;
  std::uint64_t cases = 0;
  double worst_error = 0;
  double budget = 0;
  /// Cases whose right answer is not zero, and those of them on which zeros would have passed all the same.
  std::uint64_t nonzero_cases = 0;
  std::uint64_t blunt_cases = 0;
  ULPGATE_FIELDS(name, coverage, cases, worst_error, budget, nonzero_cases, blunt_cases)
};

/// How many of one output's values the sweep met, and how many of them had an answer to be held to.
struct OutputResult {
  std::string name;
  std::uint64_t values = 0;
  std::uint64_t judged = 0;
  ULPGATE_FIELDS(name, values, judged)
};

struct CutoffResult {
  std::string name;
  std::string quantity;
  double value = 0;
  /// The largest change of the signed error between two inputs that straddle the cut-off.
  double jump = 0;
  std::uint64_t pairs = 0;
  ULPGATE_FIELDS(name, quantity, value, jump, pairs)
};

/// A mean over many cases. The sum is in fixed point, so that its order does not matter.
struct PoolResult {
  static constexpr double unit = 0x1p-24;
  std::string name;
  std::string region;
  double budget = 0;
  std::uint64_t least_samples = 0;
  std::uint64_t samples = 0;
  std::int64_t sum = 0;
  double mean = 0;
  ULPGATE_FIELDS(name, region, budget, least_samples, samples, sum, mean)
};

/// What the bits of an item's result were seen to depend on, beside the item itself.
struct Invariance {
  /// How many items were compared. With none, it was not measured.
  std::uint64_t items = 0;
  bool place = false;
  bool neighbours = false;
  bool size = false;
  ULPGATE_FIELDS(items, place, neighbours, size)
};

/// Values of one input at which a kernel may change its ways, although nobody declared them.
struct FoundCutoffs {
  std::string input;
  /// Such as "its result turns infinite".
  std::string origin;
  std::vector<double> values;
  /// Those with a failure around them, and those with a failure far past the budget.
  std::vector<double> failed;
  std::vector<double> clearly_failed;
  ULPGATE_FIELDS(input, origin, values, failed, clearly_failed)
};

/// Inputs that follow one another, of which the first, the last and some between them fail.
struct FailingRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint64_t failures = 0;
  /// Those two inputs, for reading.
  std::string from;
  std::string to;
  ULPGATE_FIELDS(first, last, failures, from, to)
};

/// What counting through an operation's inputs showed.
struct Enumeration {
  static constexpr std::size_t bins = 512;
  /// The inputs that the domain's bounds leave. Every `step`th is tried, and none if that is 0.
  std::uint64_t inputs = 0;
  std::uint64_t step = 0;
  std::uint64_t tried = 0;
  /// Of those: the ones with a defined result, the ones that nothing decided, and the ones that a requirement
  /// rules out.
  std::uint64_t judged = 0;
  std::uint64_t undecided = 0;
  std::uint64_t outside = 0;
  std::uint64_t correctly_rounded = 0;
  std::uint64_t failures = 0;
  double worst_error = 0;
  std::uint64_t worst_index = 0;
  std::string worst_input;
  std::vector<FailingRange> failing;
  /// The worst error in each of equal parts of the inputs, in ascending order, and the middle input of fewer
  /// such parts.
  std::vector<double> errors;
  std::vector<std::string> marks;
  /// With --exhaustive, an undecided input makes the sweep incomplete.
  bool was_asked_for = false;
  bool proved = false;
  /// Of the tried inputs, those whose bound admits any finite result.
  std::uint64_t unbounded = 0;
  /// The inputs were tried only in long calls, and so not in a vector's tail.
  bool long_calls_only = false;
  ULPGATE_FIELDS(inputs, step, tried, judged, undecided, outside, correctly_rounded, failures, worst_error,
                 worst_index, worst_input, failing, errors, marks, was_asked_for, proved, unbounded,
                 long_calls_only)
};

struct Result {
  std::string operation;
  Format number_format = Format::f64;
  std::string backend;
  Status status = Status::not_run;
  std::string reason;
  std::string contract;
  /// The options that choose this backend on a command line.
  std::string selector;
  int sweep_version = 1;
  std::uint64_t cases = 0;
  /// The case that came nearest to its budget, or went furthest past it.
  double worst_error = 0;
  double budget = 0;
  std::uint64_t worst_call = 0;
  std::uint64_t worst_item = 0;
  bool worst_confirmed = true;
  /// Its place among the item's values. It is needed only until the case is confirmed, and is not stored.
  std::uint64_t worst_value = 0;
  /// Cases whose reference changed with its precision.
  std::uint64_t unsettled = 0;
  /// Set when the backend hung or crashed so often that the rest of the sweep was skipped.
  bool abandoned = false;
  std::vector<Finding> findings;
  std::vector<RegionResult> regions;
  std::vector<CutoffResult> cutoffs;
  std::vector<Profile> profiles;
  std::vector<PoolResult> pools;
  /// Of the unsettled cases, those on which the reference changed with the processor's rounding mode.
  std::uint64_t rounded_in_double = 0;
  /// Values that are not judged because the operation leaves them undefined, such as 0 / 0.
  std::uint64_t undefined = 0;
  /// Items that the backend's weaker contract does not cover.
  std::uint64_t left_out = 0;
  /// The region that stands for real use, or empty.
  std::string realistic_region;
  /// Why some calls could not be made, or empty.
  std::string untried;
  Invariance invariance;
  /// Digests of a plug-in's file, of the user's own inputs, and of what decides which calls are made.
  std::string build;
  std::string inputs;
  std::string plan;
  /// A bit for each call with a failure, and for each with a clear one; see call_set.hpp.
  std::string failed_calls;
  std::string clearly_failed_calls;
  std::vector<FoundCutoffs> found_cutoffs;
  Enumeration enumeration;
  /// The realistic ones first.
  std::vector<Cause> causes;
  /// A case for each cause that a search of its own met. A finding has only its worst case, behind which a
  /// second fault may hide. They are kept as long as `Evidence` is.
  std::vector<Finding> clues;
  std::vector<ErrorMap> maps;
  std::vector<OutputResult> outputs;
  /// With fewer distinct cases than this, the sweep has seen too little of the domain.
  std::uint64_t least_cases = 0;
  ULPGATE_FIELDS(operation, number_format, backend, status, reason, contract, selector, sweep_version, cases,
                 least_cases, worst_error, budget, worst_call, worst_item, worst_confirmed, unsettled,
                 rounded_in_double, undefined, left_out, realistic_region, untried, abandoned, invariance,
                 build, inputs, plan, failed_calls, clearly_failed_calls, causes, findings, clues, regions,
                 outputs, cutoffs, profiles, maps, pools, found_cutoffs, enumeration)
};

/// Accepts a known finding. An empty format, backend, kind or region matches any.
struct Waiver {
  std::string operation;
  std::string number_format;
  std::string backend;
  std::string kind;
  std::string region;
  std::string reason;
  double ceiling = 0;
  ULPGATE_FIELDS(operation, number_format, backend, kind, region, reason, ceiling)
};

/// What made a record.
struct Provenance {
  std::string version;
  std::string commit;
  std::string compiler;
  std::string flags;
  std::string processor;
  std::string gpu;
  std::string date;
  /// The user's own commit and machine, by which a history is ordered and split.
  std::string label;
  std::string machine;
  ULPGATE_FIELDS(version, commit, compiler, flags, processor, gpu, date, label, machine)
};

/// What looks worse than a baseline from another sweep may be new, or only newly seen.
enum class Trend { worse, better, wider_sweep };
constexpr std::array<std::string_view, 3> enum_names(Trend) { return {"worse", "better", "wider-sweep"}; }

/// One difference from a baseline.
struct Change {
  Trend trend = Trend::worse;
  std::string subject;
  std::string detail;
  ULPGATE_FIELDS(trend, subject, detail)
};

/// A range of one quantity or size in which neither the sweep nor a fresh one, kept to it, found a failure.
struct SafeRange {
  /// The title of the result.
  std::string subject;
  std::string quantity;
  double low = 0;
  double high = 0;
  /// Such as "-3 <= x <= 88".
  std::string text;
  /// The part of the realistic inputs that lies in it.
  double realistic_share = 1;
  std::uint64_t fresh_cases = 0;
  /// What to paste: a `require` line for the formula, or a table for ulpgate.toml.
  std::vector<std::string> lines;
  ULPGATE_FIELDS(subject, quantity, low, high, text, realistic_share, fresh_cases, lines)
};

struct Report {
  int format = record_format;
  Status verdict = Status::inconclusive;
  std::uint64_t seed = 1;
  Effort effort = Effort::standard;
  int shard = 1;
  int shards = 1;
  Provenance provenance;
  /// Each budget and domain that the configuration changed, in words.
  std::vector<std::string> configuration;
  std::vector<Waiver> waivers;
  std::vector<std::string> required;
  std::vector<std::string> notes;
  /// What the run was compared with, or empty.
  std::string baseline;
  std::vector<Change> changes;
  std::vector<Result> results;
  /// Checking one takes the kernel and all of its failures, so shards and their merger have none.
  std::vector<SafeRange> safe_ranges;
  ULPGATE_FIELDS(format, verdict, seed, effort, shard, shards, provenance, configuration, waivers, required,
                 notes, baseline, changes, safe_ranges, results)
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

/// Visits all of a result that may have a case file. Findings come first.
template <class AnyResult, class Visitor>
void for_each_case(AnyResult& result, Visitor visit) {
  for (auto& finding : result.findings) visit(finding);
  for (auto& clue : result.clues) visit(clue);
  for (auto& cause : result.causes) visit(cause.best_case);
}

inline std::string title_of(const Result& result) {
  return result.operation + " " + std::string(name_of(result.number_format)) + " " + result.backend;
}

}  // namespace ulpgate
