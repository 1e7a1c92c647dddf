// A lattice, the SU(3) links on it, and the settings of a smearing.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace ulpgate::stout {

inline constexpr std::size_t directions = 4;
/// A 3 x 3 complex matrix, row-major, as (re, im).
inline constexpr std::size_t link_size = 18;

/// A periodic lattice with x fastest and t slowest.
struct Lattice {
  std::array<std::size_t, directions> extents{};

  std::size_t slice_sites() const { return extents[0] * extents[1] * extents[2]; }
  std::size_t sites() const { return slice_sites() * extents[3]; }

  std::size_t neighbour(std::size_t site, std::size_t direction, bool forward) const {
    std::size_t stride = 1;
    for (std::size_t d = 0; d < direction; ++d) stride *= extents[d];
    const std::size_t place = site / stride % extents[direction];
    const std::size_t next = forward ? (place + 1 == extents[direction] ? 0 : place + 1)
                                     : (place == 0 ? extents[direction] : place) - 1;
    return site - place * stride + next * stride;
  }
};

/// Each site holds its links in x, y, z and t.
template <class Number>
struct GaugeField {
  Lattice lattice;
  std::vector<Number> links;

  const Number* link(std::size_t site, std::size_t direction) const {
    return &links[(site * directions + direction) * link_size];
  }
};

using Field = GaugeField<double>;

struct Smearing {
  double rho = 0.1;
  std::size_t steps = 1;
  /// Only the spatial links, with spatial staples.
  bool spatial = false;

  std::size_t smeared_directions() const { return spatial ? 3 : directions; }
};

/// Replaces every time slice by what `compute(first_site, slice)` makes of the old field, with three slices
/// of extra memory. `slice` starts as a copy, and may depend on the slices next to it.
template <class Number, class Compute>
void update_by_slices(GaugeField<Number>& field, Compute compute) {
  const std::size_t size = field.lattice.slice_sites() * directions * link_size;
  const std::size_t slices = field.lattice.extents[3];
  const auto in_field = [&](std::size_t t) { return std::span(field.links).subspan(t * size, size); };
  std::vector<Number> first;
  std::vector<Number> previous;
  std::vector<Number> current;
  for (std::size_t t = 0; t < slices; ++t) {
    current.assign(in_field(t).begin(), in_field(t).end());
    compute(t * field.lattice.slice_sites(), std::span(current));
    if (t >= 2) std::ranges::copy(previous, in_field(t - 1).begin());
    std::swap(t == 0 ? first : previous, current);
  }
  std::ranges::copy(previous, in_field(slices - 1).begin());
  std::ranges::copy(first, in_field(0).begin());
}

}  // namespace ulpgate::stout
