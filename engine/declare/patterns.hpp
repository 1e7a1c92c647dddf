// Hostile ways to fill one row of an array.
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
  /// It runs along the longest axis, in every array; see lone_extremes.hpp.
  bool walks = false;
};

/// The first is Gaussian, which is the realistic one.
std::span<const Pattern> all_patterns();

}  // namespace ulpgate
