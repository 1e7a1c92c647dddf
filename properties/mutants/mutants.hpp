// Kernels with planted faults, all of which the gate must catch.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>

namespace ulpgate::mutants {

/// The textbook kernels in working precision, which every mutant is one change away from.
inline constexpr const char* sound_backend = "plain";
/// Each mutant is a backend of this group, with one kernel.
inline constexpr const char* mutant_group = "mutants";

/// Adds both to the built-in catalog.
void add_mutants(Catalog& catalog);

}  // namespace ulpgate::mutants
