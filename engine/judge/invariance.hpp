// Whether an item's result depends on its place, its neighbours or the size of the call.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>

namespace ulpgate {

/// Runs some of a map's items again, in other places and alone, and notes in the outcome what their bits
/// depend on. That is a fault if the backend has promised that they depend on nothing.
void measure_invariance(const Operation& operation, const Call& call, Runner& runner, Outcome& outcome);

}  // namespace ulpgate
