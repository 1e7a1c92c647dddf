// What the errors of one cause have in common, in words.
#pragma once

#include <ulpgate/engine/explain/clusters.hpp>

namespace ulpgate {

/// Such as "NaN", "0 instead of a number" or "wrong".
std::string what_goes_wrong(const Cluster& cluster);

/// What else its errors have in common, a phrase each: their outputs, their format, or a power law.
std::vector<std::string> shape_of_errors(const Cluster& cluster, const Census& census);

/// For each declared cut-off at which the level of the error changes: its place among those, and a phrase.
std::vector<std::pair<std::size_t, std::string>> steps_at_cutoffs(const Census& census, Runner& runner);

}  // namespace ulpgate
