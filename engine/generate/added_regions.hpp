// Regions that no declaration lists, and every sweep adds where they apply.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// The longest call that is made outside a plan.
inline constexpr std::size_t most_unplanned_items = std::size_t{1} << 14U;

/// How one lost term of a reduction can be made to show. Regions are by their place among the added ones.
struct SumProbes {
  /// The draw of the sparse region whose term is zero.
  static constexpr std::uint32_t zero_term = 0;

  std::optional<std::size_t> exact;
  std::optional<std::size_t> sparse;
  /// The longest sums in which a lost term still shows: of realistic terms, of exact ones, and of equal ones.
  std::size_t longest_dense = SIZE_MAX;
  std::size_t longest_exact = 0;
  std::size_t most_terms = 1;
};

/// The regions that the engine derives from a declaration. A sweep may miss any of them.
struct AddedRegions {
  static constexpr const char* crossed_name = "special values crossed";
  static constexpr const char* exact_name = "exact terms";
  static constexpr const char* sparse_name = "sparse terms";
  static constexpr const char* range_ends_name = "ends of the range";
  static constexpr std::array names{crossed_name,    exact_name,   sparse_name,
                                    range_ends_name, found_region, enumerated_region};

  explicit AddedRegions(const Operation& operation);

  std::vector<Region> regions;
  SumProbes sums;
};

/// Inputs around those at which a map's result turns subnormal, reaches zero or overflows, or its domain
/// ends. For exp, subnormal results come of one bit pattern in 2,000, which a declared region can easily
/// miss. Empty if there are none. The generator refers to nothing; `cases` is how many draws it deserves.
struct RangeEnds {
  Generator generate;
  std::size_t cases = 0;
};
std::optional<RangeEnds> find_range_ends(const Operation& operation);

}  // namespace ulpgate
