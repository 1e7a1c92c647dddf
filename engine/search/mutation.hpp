// Moves some or all of an item's own inputs by up to `reach` of their size. The item is then settled, and
// the result says whether it is still in the allowed domain.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

bool nudge(const Operation& operation, Random& random, double reach, Draft item);

}  // namespace ulpgate
