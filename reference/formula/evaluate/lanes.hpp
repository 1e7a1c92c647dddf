// The fast level's arithmetic on many values at once, for ordinary ones only. A lane that meets anything else
// becomes NaN, and is left to the walker. Every processor gives the same bits, whatever its vectors' width.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>

#include <ulpgate/reference/formula/evaluate/cell.hpp>

namespace ulpgate::formula {

inline constexpr std::size_t most_lanes = 128;
/// Lanes are computed in whole groups of this many. Those past the count hold anything.
inline constexpr std::size_t lane_group = 8;

template <class T>
using PerLane = std::array<T, most_lanes>;

/// A Cell<Fast> in each lane, but for its `least`. The bound has the value's exponent. Where `high` is not
/// finite, the lane's other members mean nothing.
struct alignas(lane_group * sizeof(double)) Cells {
  PerLane<double> high, low, radius, exponent, bound;
  bool either_zero;
  /// A lane whose bound is narrow may have a `least` too, so that these cannot be divisors.
  bool lacks_least;

  bool is_finite(std::size_t lane) const { return std::isfinite(high[lane]); }
  Fast value(std::size_t lane) const { return {high[lane], low[lane], radius[lane], exponent[lane]}; }
  Rough bound_of(std::size_t lane) const { return Rough::of(bound[lane], exponent[lane]); }
  /// The lanes that may be the largest or the smallest, or whose bounds may reach it.
  std::bitset<most_lanes> rivals(std::size_t count, bool largest) const;
  /// Must be followed by `admit` or `repeat_first`.
  void set(std::size_t lane, const Fast& x, Rough its_bound) {
    high[lane] = x.known() ? x.high : not_a_number;
    low[lane] = x.low;
    radius[lane] = x.radius;
    exponent[lane] = x.exponent;
    bound[lane] = scaled(its_bound.leading, its_bound.exponent - x.exponent);
    if (bound[lane] == 0 && !its_bound.is_zero()) high[lane] = not_a_number;
  }
};

/// Values of an input at a fixed distance.
struct Run {
  const double* first = nullptr;
  std::ptrdiff_t stride = 0;
};

/// Which lanes are in use. Their positions rise from 0, and the last one is repeated to the end of its group.
struct Lanes {
  std::size_t count = 0;
  const std::int64_t* positions = nullptr;

  /// `position_of` gives a lane's, and `room` holds them.
  template <class PositionOf>
  static Lanes at(std::size_t count, PerLane<std::int64_t>& room, PositionOf position_of) {
    for (std::size_t lane = 0; lane < count; ++lane)
      room[lane] = static_cast<std::int64_t>(position_of(lane));
    for (std::size_t lane = count; lane % lane_group != 0; ++lane) room[lane] = room[count - 1];
    return {count, room.data()};
  }
  std::int64_t last() const { return positions[count - 1]; }
  bool are_consecutive() const { return last() < static_cast<std::int64_t>(count); }
};

/// An input's values: lane l starts at `first[slope * positions[l]]`, and goes on by `stride`.
struct Runs : Run {
  std::ptrdiff_t slope = 0;

  Run in(Lanes lanes, std::size_t lane) const { return {first + slope * lanes.positions[lane], stride}; }
};

struct RunSum {
  Fast value;
  Terms terms;
};

/// A sum so far. The exact one is within `lost` of high + low.
struct Tally {
  double high, low, lost;
  /// Of the terms that are not zero: their number, the sum of their sizes, and the least of their lowest
  /// bits.
  double count, total, lowest_bit;
  /// Not 0 if a term is no double.
  double inexact;

  /// No term was infinite or NaN, or so large or small that it needed an exponent of its own.
  bool is_in_range() const {
    return total <= most_leading && !std::isnan(lost) && lowest_bit >= least_leading * 0x1p-52;
  }
  RunSum sum(double exponent = 0) const {
    const DoubleDouble both = DoubleDouble::sum(high, low);
    RunSum result{Fast{both.high, both.low, lost, exponent}.normalized(),
                  {count, Rough::of(total, exponent)}};
    if (count > 0) result.terms.lowest_bit = inexact == 0 ? lowest_bit_of(lowest_bit) : -infinity;
    return result;
  }
};

/// The finite lanes of some cells, added up.
struct CellSum {
  RunSum sum;
  Rough bound;
  bool has_all = false;
};

/// From here on, the errors of a sum in double are nothing beside its bound.
inline constexpr double least_unit_for_double = 0x1p-24;

/// In each lane, a sum in double of terms that are inexact, with their number and the sum of their sizes.
struct WeightedSums {
  PerLane<double> value{}, radius{}, bound{}, count{}, total{};
};

/// The operations for this processor. Each leaves its result in its first cells. `unit` is Arithmetic's.
struct LaneArithmetic {
  void (*admit)(Cells&, std::size_t count);
  void (*repeat_first)(Cells&, std::size_t count);
  void (*read)(Cells&, Lanes, Runs, double unit);
  void (*negate)(Cells&, std::size_t count);
  void (*abs)(Cells&, std::size_t count);
  void (*add)(Cells&, const Cells&, std::size_t count, double unit);
  void (*multiply)(Cells&, const Cells&, std::size_t count, double unit);
  void (*divide)(Cells&, const Cells&, std::size_t count, double unit);
  /// As accurate as `fast_exp`, whose steps it takes: to 2^-68.
  void (*exp)(Cells&, std::size_t count, double unit);
  void (*store)(Cells&, std::size_t count, double stored_unit, Rough underflow);
  CellSum (*sum)(const Cells&, std::size_t count);
  Tally (*sum_of_products)(Run, Run, std::ptrdiff_t length);
  /// The same in each lane, and in double where that decides.
  void (*sums_of_products)(Tally*, Lanes, Runs, Runs, std::ptrdiff_t length, double unit);
  /// Adds each of `length` weights times its value of each lane's run. Returns false if a weight is vast, or
  /// is exact and not 0, since the sums might then be exact too.
  bool (*add_weighted)(WeightedSums&, Lanes, const Cells& weights, std::size_t length, Runs, double runs_unit,
                       double unit);
};

const LaneArithmetic& lane_arithmetic();

}  // namespace ulpgate::formula
