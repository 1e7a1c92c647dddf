// The plan of a sweep: the sizes and regions of each call, before any value is drawn.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// Raise it when a release makes other calls, or judges them more sharply. A baseline of another version
/// cannot tell a new fault from one that is newly seen.
inline constexpr int sweep_version = 7;

/// One case: the `index`th of a region.
struct Draw {
  std::uint32_t region = 0;
  std::uint32_t index = 0;
};

/// Strides so large that the last row's offset passes `offset` elements.
struct FarStrides {
  std::vector<ArrayId> arrays;
  std::int64_t offset = 0;
};

/// How a call is run and counted, whatever its inputs are.
struct Handling {
  /// One placement will do, unless it leaves an output in doubt.
  bool brief = false;
  bool measures_invariance = false;
};

/// One call of a sweep, before any input is made.
struct PlannedCall {
  /// The count may exceed the number of draws, which then repeat.
  Sizes sizes;
  std::optional<Draw> shared;
  std::vector<Draw> items;
  /// Set if the items are pairs that straddle this cut-off.
  std::optional<std::size_t> straddled;
  /// How many cases come before this call.
  std::size_t first_case = 0;
  /// Chooses the strides. With 0 there are no gaps.
  std::uint32_t spacing = 0;
  FarStrides far;
  /// Its regions are searched for within the configured domain, where their own generators may never land.
  bool searches_domain = false;
  Handling handling;
  /// Only for a large call: the sizes that are listed, and how dense a sample of its outputs is.
  Sizes listed;
  double allowance = 1;
  /// What the gate is expected to spend on it, in the operations of a formula.
  double price = 0;
};

struct AddedRegions;

/// Lays out a sweep's calls. It does not depend on the seed. `regions` are those of `all_regions`, and the
/// added ones are numbered after them.
std::vector<PlannedCall> plan_sweep(const Operation& operation, const std::vector<Region>& regions,
                                    const AddedRegions& added, Effort effort);

/// Holds a plan to the operation's limit, if it has one. Every case is still made, in a call of another
/// shape.
std::vector<PlannedCall> with_few_shapes(const Operation& operation, std::vector<PlannedCall> plan);

/// Thins a plan that would take longer than its effort promises, and makes large calls of those that cannot
/// be listed whole.
std::vector<PlannedCall> within_ration(const Operation& operation, const std::vector<Region>& regions,
                                       std::vector<PlannedCall> plan, Effort effort);

/// The strides of a planned call, as `Call::strides` holds them. A backend whose contract admits no negative
/// stride gets its size, and one with `int_offsets` the largest within that limit.
std::vector<Stride> choose_strides(const Operation& operation, const Sizes& sizes,
                                   const PlannedCall& planned);

/// The fewest distinct cases with which a sweep that planned this many has seen enough of the domain.
std::uint64_t enough_cases(const Operation& operation, std::size_t planned);

}  // namespace ulpgate
