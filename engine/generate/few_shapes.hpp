// Holds a plan to the operation's limit, if it has one. Every case is still made, in a call of another
// shape.
#pragma once

#include <ulpgate/engine/generate/plan.hpp>

namespace ulpgate {

std::vector<PlannedCall> with_few_shapes(const Operation& operation, std::vector<PlannedCall> plan);

}  // namespace ulpgate
