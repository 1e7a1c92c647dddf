// How the error depends on the inputs, as reports plot it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include <ulpgate/core/fields.hpp>

namespace ulpgate {

/// The worst error in logarithmic bins of a quantity's magnitude. Most bins lie from `low` to `high`, and a
/// few wide ones on either side reach `least` and `most`. The end bins take what lies beyond those.
struct Profile {
  static constexpr std::size_t bins = 96;
  static constexpr double empty = -1;
  /// A place is a bin with its sign: the negative ones from the largest magnitude down, zero, and the
  /// positive ones.
  static constexpr std::size_t places = 2 * bins + 1;
  static constexpr std::size_t zero_place = bins;
  static constexpr char lost_mark = 'x';

  static constexpr std::size_t bin_at(std::size_t place) {
    return place < zero_place ? zero_place - 1 - place : std::max(place, zero_place + 1) - zero_place - 1;
  }

  /// A range of magnitudes whose bins are equally wide.
  struct Zone {
    double from = 0;
    double to = 0;
    double first_bin = 0;
    double end_bin = 0;
  };
  /// In ascending order. The outer ones may have no bins.
  std::array<Zone, 3> zones() const {
    constexpr double wide_bins = 12;
    const double begin = least > 0 && least < low ? wide_bins : 0;
    const double end = bins - (most > high ? wide_bins : 0);
    return {{{least, low, 0, begin}, {low, high, begin, end}, {high, most, end, bins}}};
  }

  std::size_t place_of(double value) const {
    if (value == 0) return zero_place;
    const double size = std::abs(value);
    const Zone zone = zones()[size >= high ? 2 : size >= low ? 1 : 0];
    const double part =
        (std::log2(size) - std::log2(zone.from)) / (std::log2(zone.to) - std::log2(zone.from));
    const double steps = zone.first_bin + (zone.end_bin - zone.first_bin) * std::fmin(std::fmax(part, 0), 1);
    const auto bin = static_cast<std::size_t>(std::fmin(steps, bins - 1));
    return value < 0 ? zero_place - 1 - bin : zero_place + 1 + bin;
  }

  /// The magnitude at which a bin begins, or a point within it.
  double magnitude_at(double bin) const {
    const std::array all = zones();
    const Zone& zone = all[bin < all[1].first_bin ? 0 : bin <= all[1].end_bin ? 1 : 2];
    const double part = (bin - zone.first_bin) / (zone.end_bin - zone.first_bin);
    return std::fmin(std::exp(std::lerp(std::log(zone.from), std::log(zone.to), part)), zone.to);
  }

  std::string quantity;
  double low = 0;
  double high = 0;
  std::vector<double> worst_error;
  std::vector<double> budget;
  /// By place: the worst error that has a size, its budget, and a mark where a result had none, such as a
  /// NaN. All are empty in a record from the first release.
  std::vector<double> signed_error;
  std::vector<double> signed_budget;
  std::string lost;
  /// Both are 0 in a record that has no wide bins.
  double least = 0;
  double most = 0;
  ULPGATE_FIELDS(quantity, low, high, least, most, worst_error, budget, signed_error, signed_budget, lost)
};

/// The worst outcome in each cell of a grid over two sizes, or over two quantities.
struct ErrorMap {
  /// In rising order, so that the worse of two cells is the larger.
  enum Grade : char { untried = '0', good, within_budget, past_budget, far_past_budget, gross, lost };
  /// In budgets: the largest error of `good`, and of each grade after it but the last two.
  static constexpr double grade_limits[] = {0.5, 1, 10, 1000};

  /// A size has a cell for 0, for 1, and for each octave up to and including a power of two.
  static constexpr std::size_t size_cells = 19;
  static constexpr std::size_t cell_of_size(std::size_t size) {
    return size == 0 ? 0 : std::min<std::size_t>(1 + std::bit_width(size - 1), size_cells - 1);
  }

  /// A quantity has a cell for zero, and for every few bins of its profile on either side.
  static constexpr std::size_t bins_a_cell = 4;
  static constexpr std::size_t zero_cell = Profile::bins / bins_a_cell;
  static constexpr std::size_t quantity_cells = 2 * zero_cell + 1;
  static constexpr std::size_t cell_of_place(std::size_t place) {
    return place <= Profile::zero_place ? place / bins_a_cell
                                        : zero_cell + 1 + Profile::bin_at(place) / bins_a_cell;
  }

  std::size_t side() const { return of_sizes ? size_cells : quantity_cells; }

  bool of_sizes = false;
  std::string x;
  std::string y;
  /// A grade for each cell, with x fastest.
  std::string cells;
  ULPGATE_FIELDS(of_sizes, x, y, cells)
};

}  // namespace ulpgate
