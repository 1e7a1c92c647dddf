// The fewest distinct cases with which a sweep that planned this many has seen enough of the domain.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

std::uint64_t enough_cases(const Operation& operation, std::size_t planned);

}  // namespace ulpgate
