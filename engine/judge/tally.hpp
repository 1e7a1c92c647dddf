// Counts trials into results, and into the profiles and maps that reports plot.
#pragma once

#include <ulpgate/engine/execute/protocol.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/judge/trial.hpp>
#include <ulpgate/reports/verdict/merge.hpp>

namespace ulpgate {

/// The profile places of a batch's distinct results, which all backends share: quantities, then results.
using ProfileBins = std::vector<std::vector<std::uint8_t>>;
ProfileBins profile_bins(const Operation& operation, const Batch& batch);

void add_blank_plots(const Operation& operation, Result& result);

void tally_plots(const Batch& batch, const ProfileBins& places, const Trial& trial, Result& result);

/// No change of compiler or processor moves an error by this factor of its budget.
inline constexpr double clear_margin = 2;

/// A result with every region, cut-off, profile and pool listed, and nothing counted.
Result blank_result(const Sweep& sweep, const std::string& backend, const BackendInfo& info);

/// Counts the call's sizes as reached, as `tally` does unless zeros would have kept to every bound.
void tally_reach(const Operation& operation, const Call& call, Result& result);

/// Marks the regions that the configuration ruled out. A region that has a case in the end counts as reached.
void tally_exclusions(const Batch& batch, Result& result);

void tally(const Sweep& sweep, std::size_t call, const Batch& batch, const ProfileBins& bins,
           const Trial& trial, Result& result);

/// Confirms the reference of a result's worst case, which lies in `batch`, unless that was done when it was
/// met.
void confirm_worst_case(const Operation& operation, const Batch& batch, Result& result);

/// Adds a finding for each pool whose mean so far is past its budget. `conclude` has the last word.
void add_pool_findings(Result& result);

void add_fingerprints(const Sweep& sweep, const Batch& batch, Fingerprints& fingerprints);

}  // namespace ulpgate
