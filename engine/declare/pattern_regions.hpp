// Makes a region of each pattern, for the arrays of one scope. Declarations and formulas differ only in how
// they keep values within their domains.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/engine/declare/patterns.hpp>

namespace ulpgate {

struct PatternedArrays {
  /// The pattern that an array is to follow in one case.
  using Choice = std::function<const Pattern&(ArrayId)>;

  /// What the regions' names begin with.
  std::string prefix;
  Scope scope = Scope::item;
  /// Those that show patterns, as single numbers and indices do not.
  std::vector<ArrayId> arrays;
  /// Fills the scope's inputs for the region of one pattern.
  std::function<void(const Pattern&, const Choice&, Random&, Draft)> fill;
  /// By default, that all arrays are Gaussian.
  Predicate is_realistic;
  /// What the operation does along its rows.
  bool sums = true;
  bool sums_exponentials = false;
  bool seeks_extremes = true;
};

void add_pattern_regions(const PatternedArrays& arrays, Operation& operation);

/// Fills each line along one axis, within the magnitudes. Most often that is an axis which `is_summed`.
void fill_lines(const Pattern& pattern, Magnitudes magnitudes, const std::vector<std::size_t>& extents,
                const std::vector<bool>& is_summed, Random& random, std::span<double> values);

}  // namespace ulpgate
