// The host screen's work on one tile of cases, in the widest vectors that the processor has.
#pragma once

#include <array>

#include <ulpgate/engine/execute/bulk.hpp>
#include <ulpgate/engine/execute/screen/rules.hpp>

namespace ulpgate::screen {

inline constexpr std::size_t lanes = 256;
/// The doubles in the widest vector that the screen is compiled for.
inline constexpr std::size_t most_vector_lanes = 8;
using Values = std::array<double, lanes>;

struct alignas(most_vector_lanes * sizeof(double)) Tile {
  /// Given by the caller. `signals` is 1 for a signalling NaN, and otherwise 0.
  std::array<Values, most_inputs> inputs;
  std::array<Values, most_inputs> signals;
  std::array<Values, most_outputs> got;
  /// As in Estimate, over all outputs. An error may also be `outside_the_domain`.
  Values errors;
  Values least_ulps;
};

/// Fills in each case's estimate.
void estimate_tile(const Program& program, Tile& tile);

/// Fills in the first estimate, as if its result were that of every value of the one input from `low` to
/// `high`. The derived bound is known only for a point, so it counts as 0.
void estimate_range(const Program& program, double low, double high, Tile& tile);

/// A short cut for one function of one input, in ulps, which is all of `math`. It gives at least the worst
/// error, or infinity if anything is not plain.
double worst_of_one_function(const Program& program, const Tile& tile);

/// Adds the cases that are judged, correctly rounded and unbounded. Returns whether some error is past
/// `notable`, is a doubt, or is outside the domain.
bool count_tile(const Tile& tile, std::size_t count, double notable, BlockSummary& block);

}  // namespace ulpgate::screen
