// The tolerances that values share: the two parts of a complex one, and a row under `measure norm`.
#pragma once

#include <span>
#include <vector>

#include <ulpgate/engine/formula/signature.hpp>
#include <ulpgate/reference/formula/evaluation.hpp>

namespace ulpgate::derived {

/// The steps of a complex product or quotient can be this many times the larger part of a value.
inline constexpr double complex_headroom = 4;

/// What is wanted of one part of a complex value, given what would be if it were real.
Wanted as_complex_part(Wanted wanted, const formula::Value& value, Element element, bool in_ulps);

/// Answers to one result that have an infinity or NaN where a complex value is within that room of
/// overflowing. Empty if none is.
std::vector<std::vector<Wanted>> answers_near_overflow(const Signature& signature, const Call& call,
                                                       std::span<const Wanted> wanted);

/// Raises each scale to the root mean square of those along its last axis. `wanted` has whole results.
void share_scales_along_rows(const Signature& signature, const Call& call, std::span<Wanted> wanted);

}  // namespace ulpgate::derived
