// Meets `require distinct(x)`. Values that are not finite may repeat.
#pragma once

#include <ulpgate/engine/formula/domain.hpp>

namespace ulpgate::derived {

bool are_distinct(std::span<const double> row);

/// Moves values that are equal to their neighbours in the range, and keeps their order.
void make_distinct(const Range& range, std::span<double> row);

}  // namespace ulpgate::derived
