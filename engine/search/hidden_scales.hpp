// A kernel on arrays may treat large or small values apart, as a careful norm does. A fault where the two
// kinds meet shows only in an array whose values lie around that threshold.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/search/extra_calls.hpp>

namespace ulpgate {

bool seeks_hidden_scales(const Sweep& sweep);

/// For each floating input, the powers of two at the constants in the kernel's code.
std::vector<FoundCutoffs> find_scales(const Sweep& sweep, Runner& runner);

/// Judges realistic calls in which one input has been multiplied by each, and notes which fail.
void try_scales(const Sweep& sweep, std::vector<FoundCutoffs>& found, const ExtraJudge& judge);

}  // namespace ulpgate
