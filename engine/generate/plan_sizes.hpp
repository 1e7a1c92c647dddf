// The calls that try an operation's sizes and strides.
#pragma once

#include <array>

#include <ulpgate/engine/generate/plan.hpp>

namespace ulpgate {

/// Counts that every sweep has, beside the small ones.
inline constexpr std::array<std::size_t, 6> counts_around_blocks{255, 256, 257, 1023, 1024, 1025};

std::vector<PlannedCall> plan_sizes(const Operation& operation, const std::vector<Region>& regions,
                                    const AddedRegions& added, Effort effort);

}  // namespace ulpgate
