// The search behind `ulpgate hunt`.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/search/locate.hpp>

namespace ulpgate {

struct HuntOptions {
  double seconds = 60;
  std::uint64_t seed = 1;
  std::size_t threads = 1;
  /// Off, it only draws random cases, which is what the search is measured against.
  bool refine = true;
  std::function<void(double)> progress;
};

struct Hunted {
  /// With every fault as a finding, not yet concluded.
  Result result;
  /// The worst case, whether or not it is past the budget.
  Finding worst;
  std::vector<LocatedCutoff> cutoffs;
};

/// Searches for the backend's worst input, and for its cut-offs. It uses the operation's regions and
/// quantities, and never its declared cut-offs or known cases. The time limit makes runs differ.
Hunted hunt(const Operation& operation, Runner& runner, const HuntOptions& options);

}  // namespace ulpgate
