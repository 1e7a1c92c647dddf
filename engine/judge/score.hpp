// One result's error against its budget.
#pragma once

#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/judge/oracle.hpp>
#include <ulpgate/reports/record/ulp_errors.hpp>

namespace ulpgate {

/// The value of one result that comes nearest to its budget, or goes furthest past it.
struct Score {
  bool judged = false;
  double error = 0;
  double budget = 0;
  /// Its index among the result's values, and the run that gave it.
  std::size_t value = 0;
  std::size_t run = 0;
  /// It passes only since a flushed input leaves the result undefined.
  bool is_owed_nothing = false;
  /// The kernel chose other terms than the first among tied ones, so it was held to another answer, which has
  /// this value there.
  std::optional<double> wanted_by_choice;
  /// The error is that of a graded rule, and not of `value`.
  bool is_of_a_rule = false;
  /// It passes by a right answer that is not the oracle's first, as at a tie.
  bool has_other_answer = false;

  bool fails() const { return error > budget; }
};

/// Measures a backend's decoded outputs against the oracle's answers. Refers to its arguments.
class Scorer {
 public:
  Scorer(const Operation& operation, const Call& call, const Oracle& oracle, const Contract& contract,
         const std::string& backend)
      : operation_(operation), call_(call), oracle_(oracle), contract_(contract), backend_(backend) {}

  /// The worst over all runs.
  Score score(std::span<const Call> runs, std::size_t result) const;
  /// One value's error, with its sign.
  double error_of(const ResultPart& part, const Call& outputs, std::size_t result, std::size_t index,
                  const Wanted& wanted) const;
  /// Adds each value of one output to the statistics, from the run in which it is furthest off.
  void measure_ulps(std::span<const Call> runs, std::size_t result, const ResultPart& part,
                    UlpErrors& errors) const;

  /// Whether the right answer differs from zeros, and if so whether zeros would pass all the same.
  enum class Zeros { are_right, fail, pass };
  Zeros zeros(std::size_t result, double budget) const;
  /// Whether some value of the result has so wide a tolerance that every finite number would pass.
  bool is_unbounded(std::size_t result) const;

 private:
  double ulp_at(const ResultPart& part, std::span<const Wanted> wanted, std::size_t index) const;
  Score score_against(std::span<const Call> runs, std::size_t result,
                      std::span<const std::vector<Wanted>> others,
                      std::span<const std::vector<Wanted>> of_runs = {}) const;
  std::vector<std::vector<Wanted>> answers_of_runs(std::span<const Call> runs, std::size_t result) const;
  std::vector<Wanted> wanted_if_flushed(std::size_t result) const;

  const Operation& operation_;
  const Call& call_;
  const Oracle& oracle_;
  const Contract& contract_;
  const std::string& backend_;
};

}  // namespace ulpgate
