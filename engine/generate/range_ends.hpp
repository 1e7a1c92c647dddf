// Inputs around those at which a map's result turns subnormal, reaches zero or overflows, or its domain
// ends. For exp, subnormal results come of one bit pattern in 2,000, which a declared region can easily
// miss. Empty if there are none. The generator refers to nothing; `cases` is how many draws it deserves.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

struct RangeEnds {
  Generator generate;
  std::size_t cases = 0;
};
std::optional<RangeEnds> find_range_ends(const Operation& operation);

}  // namespace ulpgate
