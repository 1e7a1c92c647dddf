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

}  // namespace ulpgate
