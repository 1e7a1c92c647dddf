// A walk moves a row's extremes one place on with each case of its region, to find a place that a kernel's
// maximum or minimum skips.
#pragma once

#include <ulpgate/engine/declare/patterns.hpp>

namespace ulpgate {

/// So many steps of a walk meet every remainder by this number, however long the row is.
inline constexpr std::size_t walked_lanes = 64;

/// A row with one greatest value, one least, and one nearest to zero, placed by the case's index.
const Pattern& walking_pattern();

/// The steps in which each extreme visits both ends, the middle, and then this many places.
std::size_t walk_steps(std::size_t places);

}  // namespace ulpgate
