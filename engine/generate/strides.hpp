// The strides of a planned call, as `Call::strides` holds them. A backend whose contract admits no negative
// stride gets its size, and one with `int_offsets` the largest within that limit.
#pragma once

#include <ulpgate/engine/generate/plan.hpp>

namespace ulpgate {

std::vector<Stride> choose_strides(const Operation& operation, const Sizes& sizes,
                                   const PlannedCall& planned);

}  // namespace ulpgate
