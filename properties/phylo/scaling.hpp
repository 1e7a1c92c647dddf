#pragma once

#include <ulpgate/properties/phylo/arrays.hpp>

namespace ulpgate::phylo {

/// Decodes a parent by its counts, and judges those by the scaling rule.
void add_scaling_rules(Operation& operation, const CombineArrays& arrays);

/// Sweeps the thresholds of one and two rescales.
void add_scaling_regions(Operation& operation, const CombineArrays& arrays);

}  // namespace ulpgate::phylo
