// A kernel's own branches, which nobody declared. They are sought where each input of an item is one number.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/search/extra_calls.hpp>

namespace ulpgate {

bool seeks_hidden_cutoffs(const Sweep& sweep, const Runner& runner);

/// From the constants in its code, and from where its results and its errors change. The same seed and build
/// give the same ones.
std::vector<FoundCutoffs> find_cutoffs(const Sweep& sweep, Runner& runner);

/// Adds those of another run that are not there yet.
void add_earlier_cutoffs(std::vector<FoundCutoffs>& found, const std::vector<FoundCutoffs>& earlier);

/// Judges each cut-off and its neighbours, and notes which fail.
void try_cutoffs(const Sweep& sweep, std::vector<FoundCutoffs>& found, const ExtraJudge& judge);

}  // namespace ulpgate
