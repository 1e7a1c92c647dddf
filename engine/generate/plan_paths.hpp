// The calls that bring every region to each shape for which a kernel may have a path of its own.
#pragma once

#include <ulpgate/engine/generate/plan.hpp>

namespace ulpgate {

std::vector<PlannedCall> plan_paths(const Operation& operation, const std::vector<Region>& regions,
                                    Effort effort);

}  // namespace ulpgate
