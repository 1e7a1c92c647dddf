// Names the first part in which two declarations differ, such as "budget", or gives nothing. Functions
// cannot be compared, so unless one is a copy of the other, both are also tried on a few cases of each
// region.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

std::string first_difference(const Operation& a, const Operation& b);

}  // namespace ulpgate
