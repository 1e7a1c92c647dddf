// Reaches a region within a domain that the configuration has narrowed.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// The sizes of every call in which the domain is searched.
Sizes searched_sizes(const Operation& operation);

/// A region's generator knows nothing of the domain that the configuration leaves, and may never land in it
/// although the two overlap. This gathers items that are inside, and makes the region's cases from those.
class DomainSearch {
 public:
  /// Refers to both arguments. The regions are those of `all_regions`.
  DomainSearch(const Operation& operation, const std::vector<Region>& regions, std::uint64_t seed);

  /// Writes an item that may well lie in both. The caller checks.
  void generate(std::uint32_t region, Random& random, Draft item) const;

  /// Whether it is a side of a cut-off that has allowed items on both sides, and so lies inside the domain.
  bool is_inside(std::uint32_t region) const {
    return region < crossings_.size() && crossings_[region].has_value();
  }

 private:
  void gather(std::uint64_t seed);
  void find_crossing(std::size_t cutoff);

  const Operation& operation_;
  const std::vector<Region>& regions_;
  /// Each has one item.
  std::vector<Call> inside_;
  /// For each region, the places of its own items among those.
  std::vector<std::vector<std::size_t>> members_;
  std::vector<std::optional<Generator>> crossings_;
};

}  // namespace ulpgate
