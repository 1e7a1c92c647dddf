// Groups a census's failures by the intervals of inputs that they lie in.
#pragma once

#include <ulpgate/engine/explain/census.hpp>

namespace ulpgate {

using Observations = std::vector<const Observation*>;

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

}  // namespace ulpgate
