// The causes that lie in the inputs' values: a census's failures, grouped by the intervals that they lie in.
#pragma once

#include <ulpgate/engine/explain/census.hpp>

namespace ulpgate {

/// A stretch of one feature that begins and ends with a failure.
struct Interval {
  double purity() const { return static_cast<double>(failures.size()) / static_cast<double>(tried); }
  /// Up to the nearest values on either side that were seen to pass.
  bool reaches(double value) const { return !std::isnan(value) && !(value <= below) && !(value >= above); }

  std::size_t feature = 0;
  /// In ascending order.
  Observations failures;
  std::size_t tried = 0;
  /// The nearest values outside it, or NaN where there is none.
  double below = NAN;
  double above = NAN;
};

/// Failures that nothing tells apart.
struct Cluster {
  /// Whether a case with these values of the features lies in its intervals.
  bool holds(const std::vector<double>& values) const;

  Observations failures;
  /// They lie in one of these. There is none if no feature confines them.
  std::vector<Interval> intervals;
  /// A second feature that the failures in the one interval also depend on.
  std::optional<Interval> narrowed;
  /// Whether nearly all cases in its intervals fail.
  bool is_sharp = false;
};

/// An error of this many budgets is no accident of rounding.
inline constexpr double gross_error = 16;

/// `cases` are passes, and failures of one class. They form one cluster unless the evidence parts them.
std::vector<Cluster> find_clusters(const Observations& cases, const std::vector<Feature>& features);

using CaseTest = std::function<bool(const Observation*)>;

/// Of the intervals of one input in which nearly all cases meet the test, and many do.
std::optional<Interval> run_nearest_to_zero(const Observations& cases, const std::vector<Feature>& features,
                                            const CaseTest& test);

/// Failures of one class that come of the inputs' values.
struct ValueCause {
  std::string symptom;
  Cluster cluster;
  Evidence evidence;
};

/// They refer to the census's observations.
std::vector<ValueCause> find_value_causes(const Census& census, Runner& runner);

/// A failing interval in words, such as "2 < x <= 2.5". Where the feature is one input, each end is bisected
/// to the last bit. Otherwise it is the plainest number between a failure and the pass beside it.
std::string condition_of(const Interval& interval, const Census& census, Runner& runner);

/// Such as "NaN", "0 in place of NaN", "the wrong sign" or "wrong". There is at least one failure.
std::string what_goes_wrong(const Observations& failures);

/// Unlike the kind of a finding, this takes in infinities and values near 0, and forgives other errors.
bool has_only_the_wrong_sign(const Observation* failure);

/// What else its errors have in common, a phrase each: their outputs, their format, or a power law.
std::vector<std::string> shape_of_errors(const Cluster& cluster, const Census& census);

/// For each declared cut-off at which the level of the error changes: its place among those, and a phrase.
std::vector<std::pair<std::size_t, std::string>> steps_at_cutoffs(const Census& census, Runner& runner);

}  // namespace ulpgate
