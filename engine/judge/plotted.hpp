// Counts trials into what reports plot: the profiles and the maps.
#pragma once

#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/judge/trial.hpp>

namespace ulpgate {

/// The profile places of a batch's distinct results, which all backends share: quantities, then results.
using ProfileBins = std::vector<std::vector<std::uint8_t>>;
ProfileBins profile_bins(const Operation& operation, const Batch& batch);

void add_blank_plots(const Operation& operation, Result& result);

void tally_plots(const Batch& batch, const ProfileBins& places, const Trial& trial, Result& result);

}  // namespace ulpgate
