// The judgement of one call on one backend.
#pragma once

#include <ulpgate/engine/execute/outcome.hpp>
#include <ulpgate/engine/judge/score.hpp>

namespace ulpgate {

/// What a trial learns beside its scores and faults.
struct TrialCounts {
  std::size_t unsettled = 0;
  std::size_t rounded_in_double = 0;
  std::size_t undefined = 0;
  /// The results that the backend's weaker contract does not cover.
  std::vector<std::size_t> left_out;
};

/// One backend's outcome on one call, measured against the reference. Refers to its arguments.
class Trial {
 public:
  /// A search meets failures by the million, and confirms only the one that it reports.
  enum class Failures { confirmed, unconfirmed };

  Trial(const Operation& operation, const Call& call, Oracle& oracle, const Contract& contract,
        Outcome outcome, Failures failures = Failures::confirmed, std::string backend = "");
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  /// Empty if the kernel left no outputs.
  const std::vector<Score>& scores() const { return scores_; }
  const std::vector<Fault>& faults() const { return outcome_.faults; }
  const TrialCounts& counts() const { return counts_; }
  /// Without its outputs.
  const Outcome& outcome() const { return outcome_; }
  const Oracle& oracle() const { return oracle_; }

  /// Whether an earlier result has the same inputs and got the same bits, and so says all that this one does.
  bool is_repeat(std::size_t result) const { return twins_[result] != result; }
  Scorer::Zeros zeros(std::size_t result) const;
  bool is_unbounded(std::size_t result) const { return scorer_.is_unbounded(result); }

  /// The fault of this kind, or of this class of kinds, that is furthest past its budget.
  const Fault* worst_fault(std::string_view kind,
                           std::string (*class_of)(const std::string&) = nullptr) const;
  std::string explain(const Fault& fault) const;
  /// Which value of its result a fault of measure is about.
  std::optional<Place> place_of(const Fault& fault) const;
  /// The value that a score is of, as the kernel gave it.
  double got(std::size_t result, const Score& score) const;
  /// The least and the greatest that any run gave for one value of an output. NaN if one gave that.
  std::pair<double, double> range_got(std::size_t result, const ResultPart& part, std::size_t index) const;
  /// Whether each of its values is within half an ulp of the exact one.
  bool is_correctly_rounded(std::size_t result) const;
  std::vector<double> signed_errors(std::size_t result) const;
  void measure_ulps(std::size_t result, const ResultPart& part, UlpErrors& errors) const {
    scorer_.measure_ulps(decoded_, result, part, errors);
  }
  void sample(const Pool& pool, std::size_t result, std::vector<double>& samples) const;
  /// Adds a fault for each pool that this call alone shows to be over its budget.
  void judge_pools();

 private:
  void find_twins();
  void leave_out(const Contract& contract, std::vector<bool>& skipped);
  void note_unwritten(std::vector<bool>& skipped);
  void confirm_failures();
  void confirm_worst();
  void note_doubts();
  void add_faults(std::size_t result);
  void add_grade(const Rule& rule, std::size_t result);
  bool obeys(const Rule& rule, const Call& inputs, std::size_t result) const;
  const char* kind_of_error(std::size_t result) const;
  std::string name_of_value(Place place, std::size_t run) const;
  std::string raw_outputs(std::size_t result) const;

  const Operation& operation_;
  const Call& call_;
  Oracle& oracle_;
  std::string backend_;
  Scorer scorer_;
  Outcome outcome_;
  /// Kept only where rules need what `decode` overwrites.
  std::vector<Call> raw_;
  std::vector<Call> decoded_;
  std::vector<Score> scores_;
  std::vector<std::size_t> twins_;
  /// For each result, if some rule is graded.
  std::vector<Grade::Zeros> zeros_by_rules_;
  /// The results that are judged, and are no repeats.
  std::vector<std::size_t> distinct_;
  TrialCounts counts_;
};

}  // namespace ulpgate
