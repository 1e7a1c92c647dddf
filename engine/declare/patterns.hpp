// Hostile ways to fill one row of an array, and the regions that are made of them.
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
  /// It runs along the longest axis, in every array; see `walking_pattern`.
  bool walks = false;
  /// See Region.
  bool rounds_at_random = false;
};

/// From this length on, sparse rows all have terms at their ends.
inline constexpr std::size_t shortest_long_row = 256;

/// The first is Gaussian, which is the realistic one.
std::span<const Pattern> all_patterns();

/// Those of them that a region or a plan treats in a way of its own.
struct KnownPatterns {
  const Pattern& positive;
  const Pattern& positive_offset;
  const Pattern& negative_offset;
  const Pattern& sparse;
  const Pattern& outlier;
  const Pattern& sorted;
  const Pattern& small_integers;
};
const KnownPatterns& known_patterns();

/// A few values whose exponentials outweigh all the others', however long the row is.
const Pattern& pattern_of_sparse_logits();

// A walk moves a row's extremes one place on with each case of its region, to find a place that a kernel's
// maximum or minimum skips.

/// So many steps of a walk meet every remainder by this number, however long the row is.
inline constexpr std::size_t walked_lanes = 64;

/// A row with one greatest value, one least, and one nearest to zero, placed by the case's index.
const Pattern& walking_pattern();

/// The steps in which each extreme visits both ends, the middle, and then this many places.
std::size_t walk_steps(std::size_t places);

/// Makes a region of each pattern, for the arrays of one scope. Declarations and formulas differ only in how
/// they keep values within their domains.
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
