#pragma once

#include <ulpgate/engine/explain/clusters.hpp>

namespace ulpgate {

/// Failures of one class that come of the inputs' values.
struct ValueCause {
  std::string symptom;
  Cluster cluster;
  Evidence evidence;
};

/// They refer to the survey's observations.
std::vector<ValueCause> find_value_causes(const Survey& survey, Runner& runner);

}  // namespace ulpgate
