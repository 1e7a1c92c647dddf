// A failing interval in words, such as "2 < x <= 2.5". Where the feature is one input, each end is bisected
// to the last bit. Otherwise it is the plainest number between a failure and the pass beside it.
#pragma once

#include <ulpgate/engine/explain/clusters.hpp>

namespace ulpgate {

std::string condition_of(const Interval& interval, const Census& census, Runner& runner);

}  // namespace ulpgate
