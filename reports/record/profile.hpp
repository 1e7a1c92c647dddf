// How the error depends on the inputs, as reports plot it.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include <ulpgate/core/fields.hpp>

namespace ulpgate {

/// The worst error in logarithmic bins of a quantity's magnitude; the end bins take what lies beyond.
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

  std::size_t place_of(double value) const {
    if (value == 0) return zero_place;
    const double first = std::log2(low);
    const double steps = (std::log2(std::abs(value)) - first) / ((std::log2(high) - first) / bins);
    const auto bin = static_cast<std::size_t>(std::fmin(std::fmax(steps, 0), bins - 1));
    return value < 0 ? zero_place - 1 - bin : zero_place + 1 + bin;
  }

  /// The magnitude at which a bin begins, or a point within it.
  double magnitude_at(double bin) const {
    return std::exp(std::lerp(std::log(low), std::log(high), bin / bins));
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
  ULPGATE_FIELDS(quantity, low, high, worst_error, budget, signed_error, signed_budget, lost)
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
