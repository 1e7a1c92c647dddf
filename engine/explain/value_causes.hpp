// The causes that lie in the inputs' values.
#pragma once

#include <ulpgate/engine/explain/clusters.hpp>

namespace ulpgate {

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

/// Such as "NaN", "0 instead of a number" or "wrong".
std::string what_goes_wrong(const Cluster& cluster);

/// What else its errors have in common, a phrase each: their outputs, their format, or a power law.
std::vector<std::string> shape_of_errors(const Cluster& cluster, const Census& census);

/// For each declared cut-off at which the level of the error changes: its place among those, and a phrase.
std::vector<std::pair<std::size_t, std::string>> steps_at_cutoffs(const Census& census, Runner& runner);

}  // namespace ulpgate
