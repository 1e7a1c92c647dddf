// Tries each shrunk finding in a new process. One that does not fail there every time gets its recurrence,
// its evidence and a case that replays. The others stay as they are, unless the shrinker was misled.
// `original_of` gives the call that a finding was shrunk from.
#pragma once

#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/search/steady_calls.hpp>

namespace ulpgate {

Unsteadiness check_recurrence(const Sweep& sweep, Runner& runner,
                              const std::function<Batch(const Finding&)>& original_of,
                              std::vector<Finding>& findings);

}  // namespace ulpgate
