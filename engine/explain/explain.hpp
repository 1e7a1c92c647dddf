// Gives each of the result's shrunk findings its evidence, unless it has some, and adds its clues.
// `conclude` then groups them. What a finding gets depends on its own case alone, so that shards merge to
// the same causes.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/search/steady_calls.hpp>

namespace ulpgate {

void explain(const Sweep& sweep, Runner& runner, Unsteadiness unsteadiness, Result& result);

}  // namespace ulpgate
