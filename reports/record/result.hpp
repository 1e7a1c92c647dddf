// What one sweep of one operation showed of one backend.
#pragma once

#include <ulpgate/reports/record/finding.hpp>
#include <ulpgate/reports/record/ulp_errors.hpp>

namespace ulpgate {

enum class Status { pass, fail, inconclusive, not_run };
constexpr std::array<std::string_view, 4> enum_names(Status) {
  return {"pass", "fail", "inconclusive", "not-run"};
}

/// A region is untested if its tolerance is so wide that a kernel which wrote zeros would pass.
enum class Coverage { reached, unreached, excluded, optional, untested };
constexpr std::array<std::string_view, 5> enum_names(Coverage) {
  return {"reached", "unreached", "excluded", "optional", "untested"};
}

struct RegionResult {
  std::string name;
  Coverage coverage = Coverage::unreached;
  std::uint64_t cases = 0;
  double worst_error = 0;
  double budget = 0;
  /// Cases whose right answer is not zero, and those of them on which zeros would have passed all the same.
  std::uint64_t nonzero_cases = 0;
  std::uint64_t blunt_cases = 0;
  std::vector<UlpErrors> errors;
  ULPGATE_FIELDS(name, coverage, cases, worst_error, budget, nonzero_cases, blunt_cases, errors)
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

/// One comparison in a scalar reference, and the cases on each side of it.
struct BranchResult {
  std::string place;
  std::string text;
  std::uint64_t true_cases = 0;
  std::uint64_t false_cases = 0;
  /// The regions beside its turn, and where that is if one value of one input says it.
  std::string true_region;
  std::string false_region;
  std::string turn;
  /// The part of its size by which an output of the reference jumps there.
  double jump = 0;
  std::string jumping_output;
  ULPGATE_FIELDS(place, text, true_cases, false_cases, true_region, false_region, turn, jump, jumping_output)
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

/// How large the calls were that a sweep judged.
struct Reach {
  /// The largest value of each size, in any call.
  std::vector<NamedNumber> sizes;
  /// The call that was the most work, about how much, and whether only some of its outputs were judged.
  std::vector<NamedNumber> largest_call;
  double work = 0;
  bool is_sampled = false;
  /// What kept the kernel from larger calls, or empty.
  std::string obstacle;
  ULPGATE_FIELDS(sizes, largest_call, work, is_sampled, obstacle)
};

/// The worst that the planned tests of noise and bias measured. Both have a budget of 4.
struct RoundingFigures {
  std::uint64_t values = 0;
  double noise = 0;
  double bias = 0;
  ULPGATE_FIELDS(values, noise, bias)
};

/// What an infinite worst error hides: the worst among the other cases, and how many had an infinite one.
struct FiniteWorst {
  double error = Profile::empty;
  double budget = 0;
  std::uint64_t other_cases = 0;
  ULPGATE_FIELDS(error, budget, other_cases)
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
  Reach reach;
  RoundingFigures rounding;
  std::vector<BranchResult> branches;
  /// Over all regions.
  std::vector<UlpErrors> errors;
  FiniteWorst finite_worst;
  ULPGATE_FIELDS(operation, number_format, backend, status, reason, contract, selector, sweep_version, cases,
                 least_cases, worst_error, budget, worst_call, worst_item, worst_confirmed, unsettled,
                 rounded_in_double, undefined, left_out, realistic_region, untried, abandoned, reach,
                 rounding, invariance, build, inputs, plan, failed_calls, clearly_failed_calls, causes,
                 findings, clues, regions, outputs, cutoffs, branches, profiles, maps, pools, found_cutoffs,
                 enumeration, errors, finite_worst)
};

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

/// Such as "stout.exp/f32".
inline std::string operation_key_of(const Result& result) {
  return result.operation + "/" + std::string(name_of(result.number_format));
}

}  // namespace ulpgate
