#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// The magnitudes that a pattern may use, beside zero.
struct Magnitudes {
  double smallest = 0;
  double largest = 0;
};

/// A way to fill a row that breaks some kernel which sums it, or takes its maximum or its variance.
struct Pattern {
  const char* name;
  void (*fill)(Random&, Magnitudes, std::span<double> row);
  /// Whether a row that is not empty shows the pattern.
  bool (*shows)(std::span<const double> row);
  bool exposes_terms = false;
  /// It runs along the longest axis, in every array; see walk.hpp.
  bool walks = false;
};

/// The first is Gaussian, which is the realistic one.
std::span<const Pattern> all_patterns();

/// 0 if there are no axes.
std::size_t longest_axis(const std::vector<std::size_t>& axes);

/// Fills each line of an array along one of its axes, within the magnitudes.
void fill_along(const Pattern& pattern, Random& random, Magnitudes magnitudes,
                const std::vector<std::size_t>& axes, std::size_t axis, std::span<double> values);

/// Whether the first line along some axis shows the pattern. An empty array shows every one.
bool shows_along_an_axis(const Pattern& pattern, const std::vector<std::size_t>& axes,
                         std::span<const double> values);

}  // namespace ulpgate
