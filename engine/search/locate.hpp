// Finds the cut-offs of a map from its errors alone.
#pragma once

#include <chrono>

#include <ulpgate/engine/judge/examine.hpp>

namespace ulpgate {

/// A place where the level of the error changes.
struct LocatedCutoff {
  std::string quantity;
  double value = 0;
  /// The output whose error changes most, and how many times larger that is above the place than below.
  std::string output;
  double factor = 1;
  ULPGATE_FIELDS(quantity, value, output, factor)
};

struct LocateOptions {
  std::uint64_t seed = 1;
  std::size_t threads = 1;
  std::chrono::steady_clock::time_point deadline;
};

/// One item, and the logarithm of each of its outputs' errors.
struct MeasuredItem {
  Call call;
  std::vector<float> levels;
};

std::vector<float> error_levels(const Trial& trial, std::size_t result);

/// Takes each place where the probes' levels step along a quantity, and narrows it down with new cases.
/// A slope flattens out as the bracket shrinks, and only a cut-off keeps its step.
std::vector<LocatedCutoff> locate_cutoffs(const Operation& operation, Runner& runner,
                                          const std::vector<MeasuredItem>& probes,
                                          const LocateOptions& options);

}  // namespace ulpgate
