// Regions draw doubles, which have 53 bits. This gives a 64-bit integer input its other 11.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// Whether an input may move from a double to this integer beside it.
using MayMove = std::function<bool(double from, long double to)>;

/// Moves most large values of one input to integers that no double holds. With `keeps_order`, equal doubles
/// always become equal integers.
void fill_low_bits(ArrayId input, Element element, bool keeps_order, const MayMove& may_move, Random& random,
                   Draft item);

/// Makes a region do that for each such input of its scope, but those with `has_own_low_bits`. It then refers
/// to the operation.
void add_low_bits(const Operation& operation, Region& region);

}  // namespace ulpgate
