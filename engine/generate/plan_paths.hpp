#pragma once

#include <ulpgate/engine/generate/plan.hpp>

namespace ulpgate {

/// The calls that bring every region to each shape for which a kernel may have a path of its own.
std::vector<PlannedCall> plan_paths(const Operation& operation, const std::vector<Region>& regions,
                                    Effort effort);

}  // namespace ulpgate
