#pragma once

#include <array>

#include <ulpgate/engine/execute/screen/encoding.hpp>

namespace ulpgate::screen {

/// Few enough that a small formula's steps stay in the first-level cache.
inline constexpr std::size_t lanes = 256;
using Values = std::array<double, lanes>;

/// A program's steps on one tile of cases, each step for all of them before the next.
struct Tile {
  struct Intervals {
    Interval at(std::size_t lane) const { return {low[lane], high[lane]}; }
    void set(std::size_t lane, Interval value) { low[lane] = value.low, high[lane] = value.high; }
    Values low;
    Values high;
  };

  /// Given by the caller. An input may be a whole interval.
  std::array<Intervals, most_inputs> inputs;
  std::array<Values, most_outputs> got;
  /// If the first is set, each lane's inputs that are signalling NaNs make NaN of the steps that are open to
  /// them.
  bool spreads_nans = false;
  std::array<std::uint8_t, lanes> signalling_inputs;
  /// As in Estimate, over all outputs. An error may also be `outside_the_domain`.
  Values errors;
  Values least_ulps;

  std::array<Intervals, most_steps> exact;
  std::array<Intervals, most_steps> reach;
  /// 1 or 0, since a mask as wide as the values needs no packing.
  Values doubts;
  Values least_errors;
};

/// Fills in the first `count` errors, which must be a multiple of 4. Without a reach, the derived bound
/// counts as 0.
void estimate_tile(const Program& program, std::size_t count, Tile& tile, bool has_reach);

/// A short cut for one function of one input, in ulps, which is all of `math`. It reads only the lower ends
/// of the input, and gives at least the worst error, or infinity if anything is not plain.
double worst_of_one_function(const Program& program, Tile& tile);

struct TileCounts {
  std::uint32_t judged = 0;
  std::uint32_t correctly_rounded = 0;
  std::uint32_t unbounded = 0;
  /// Some error is past the given one, is a doubt, or is outside the domain.
  bool has_notable = false;
};

TileCounts count_tile(const Tile& tile, std::size_t count, double notable);

}  // namespace ulpgate::screen
