// Where the values of an array lie in memory: an extent and a step for each axis.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include <ulpgate/core/fields.hpp>

namespace ulpgate {

inline std::size_t product_of(std::span<const std::size_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies<>());
}

/// Steps and offsets count elements. Axes may lie in any order and direction. No two values lie in one
/// place, except along an axis whose step is 0.
struct ArrayLayout {
  std::vector<std::size_t> extents;
  std::vector<std::int64_t> steps;
  ULPGATE_FIELDS(extents, steps)

  /// Values that are neighbours both in memory and in the order of their indices.
  struct Run {
    /// From the lowest address.
    std::size_t offset;
    /// The first one's place in the order of indices.
    std::size_t index;
    std::size_t length;
  };

  std::size_t values() const { return product_of(extents); }
  /// From the lowest value to just past the highest.
  std::size_t span() const { return values() == 0 ? 0 : reach(false) + 1; }
  /// Where the first value lies within that span.
  std::size_t origin() const { return values() == 0 ? 0 : reach(true); }

  /// Where the value with this place in the order of indices lies within the span.
  std::size_t offset_of(std::size_t index) const {
    std::size_t offset = origin();
    for (std::size_t axis = extents.size(); axis-- > 0; index /= extents[axis])
      offset += index % extents[axis] * static_cast<std::size_t>(steps[axis]);
    return offset;
  }

  /// In order of address, and only the first entry of an axis whose step is 0.
  template <class Visitor>
  void for_each_run(Visitor visit) const {
    if (values() == 0) return;
    std::size_t length = 1;
    std::size_t outer = extents.size();
    while (outer > 0 && (extents[outer - 1] == 1 || steps[outer - 1] == static_cast<std::int64_t>(length)))
      length *= extents[--outer];
    std::vector<std::size_t> axes(outer);
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::sort(axes, std::greater<>(), [&](std::size_t axis) { return distance(axis); });
    visit_along(axes, {0, 0, length}, visit);
  }

 private:
  std::size_t distance(std::size_t axis) const { return static_cast<std::size_t>(std::abs(steps[axis])); }

  std::size_t reach(bool only_backwards) const {
    std::size_t sum = 0;
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
      sum += only_backwards && steps[axis] > 0 ? 0 : (extents[axis] - 1) * distance(axis);
    return sum;
  }

  template <class Visitor>
  void visit_along(std::span<const std::size_t> axes, Run run, Visitor& visit) const {
    if (axes.empty()) return visit(run);
    const std::size_t axis = axes[0];
    const std::size_t inner = product_of(std::span(extents).subspan(axis + 1));
    for (std::size_t slot = 0; slot < (steps[axis] == 0 ? 1 : extents[axis]); ++slot) {
      const std::size_t entry = steps[axis] < 0 ? extents[axis] - 1 - slot : slot;
      visit_along(axes.subspan(1),
                  {run.offset + slot * distance(axis), run.index + entry * inner, run.length}, visit);
    }
  }
};

}  // namespace ulpgate
