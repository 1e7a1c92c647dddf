// What `require` says of a complex input's parts and its modulus, and the room that its arithmetic needs.
#pragma once

#include <span>

#include <ulpgate/engine/formula/domain.hpp>

namespace ulpgate::derived {

/// Both take the parts of each value side by side. A value that `also` names is in any range, and stays.
bool are_within(const ComplexRange& range, const formula::Also& also, std::span<const double> values);
void bring_within(const ComplexRange& range, const formula::Also& also, std::span<double> values);

/// Whether no complex input of a pointwise formula is so near an end of the range that a sound product or
/// quotient would overflow, or lose its digits.
bool leaves_room_for_complex_steps(const Signature& signature, Item item);

}  // namespace ulpgate::derived
