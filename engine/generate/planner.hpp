// Collects planned calls. It numbers each region's draws, and keeps every call valid and within memory.
#pragma once

#include <array>

#include <ulpgate/engine/generate/plan.hpp>

namespace ulpgate {

class Planner {
 public:
  using RegionAt = std::function<std::uint32_t(std::size_t item)>;

  /// A prime, so that repeated items move through the lanes.
  static constexpr std::size_t repeated_items = 61;

  /// `all` is the number of regions, the added ones included. Draws are numbered from `first_draw`.
  Planner(const Operation& operation, const std::vector<Region>& regions, std::size_t all,
          std::uint32_t first_draw);

  /// `value` for one size, and the usual for the others. Empty if the operation allows nothing near it.
  std::optional<Sizes> sizes_with(std::size_t index, std::size_t value);

  /// Adds a call with at most `distinct` different items. One that is too large is split, or else cut short.
  /// Returns the calls that came of it, until the next is added.
  std::span<PlannedCall> add(const std::optional<Sizes>& sizes, std::size_t distinct,
                             const RegionAt& region_at, std::optional<std::uint32_t> shared_region = {});
  /// Regions take turns, from a start that moves with each call, so each lands in every lane.
  std::span<PlannedCall> add_mixed(const std::optional<Sizes>& sizes, std::size_t distinct);
  /// Vector code takes other paths when all lanes agree.
  std::span<PlannedCall> add_pure(const std::optional<Sizes>& sizes, std::size_t distinct,
                                  std::uint32_t region, std::optional<std::uint32_t> shared_region = {});

  /// Empty if the operation has no shared arrays.
  std::optional<std::uint32_t> realistic_shared() const;

  Draw draw(std::uint32_t region) { return {region, first_draw_ + drawn[region]++}; }
  std::vector<PlannedCall> take() { return std::move(calls_); }

  /// Regions by their use: of items, of items that may be mixed, and of shared arrays.
  std::vector<std::uint32_t> item_regions, mixable_regions, shared_regions;
  /// How many draws each region has had.
  std::vector<std::uint32_t> drawn;
  std::size_t cases = 0;
  double work = 0;
  Random random;

 private:
  void push_within_memory(PlannedCall call);

  const Operation& operation_;
  std::uint32_t first_draw_;
  std::size_t mixed_calls_ = 0;
  std::vector<PlannedCall> calls_;
};

/// Each is made in one placement only.
void make_brief(std::span<PlannedCall> calls, bool measures_invariance = false);

/// Counts that every sweep has, beside the small ones.
inline constexpr std::array<std::size_t, 6> counts_around_blocks{255, 256, 257, 1023, 1024, 1025};

/// The calls that try an operation's sizes and strides.
std::vector<PlannedCall> plan_sizes(const Operation& operation, const std::vector<Region>& regions,
                                    const AddedRegions& added, Effort effort);

/// The calls that bring every region to each shape for which a kernel may have a path of its own.
std::vector<PlannedCall> plan_paths(const Operation& operation, const std::vector<Region>& regions,
                                    Effort effort);

}  // namespace ulpgate
