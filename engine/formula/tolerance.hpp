// Makes a formula an operation's reference and tolerance.
#pragma once

#include <ulpgate/engine/declare/screen_program.hpp>
#include <ulpgate/engine/formula/signature.hpp>
#include <ulpgate/engine/judge/wanted_value.hpp>

namespace ulpgate::derived {

/// The absolute error that costs nothing.
double floor_of(const Signature& signature);
/// Whether the sign of a zero counts, where the measure is in ulps.
bool signs_zeros(const Signature& signature);

/// Gives the operation its reference, its measure and its budget.
void set_tolerance(const Specification& specification, const Signature& signature,
                   const std::vector<screen::Limit>& limits, Operation& operation);

}  // namespace ulpgate::derived
