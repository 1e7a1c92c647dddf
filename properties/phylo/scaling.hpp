// The scaling rule: a kernel may choose when to rescale, and is judged by what its output stands for.
#pragma once

#include <ulpgate/properties/phylo/arrays.hpp>

namespace ulpgate::phylo {

/// How often a kernel rescaled one group of a parent's values.
using Rescales = std::function<double(Item input, Item output, std::size_t group)>;

/// Decodes a parent, which has `size` values under each count, and judges the counts by the scaling rule.
void add_scaling_rule(Operation& operation, ArrayId parent, std::size_t size, const Rescales& rescales);
/// The same for partials and newview, with a rule for the total of fast scaling.
void add_scaling_rules(Operation& operation, const CombineArrays& arrays);

/// Sweeps the thresholds of one and two rescales.
void add_scaling_regions(Operation& operation, const CombineArrays& arrays);

}  // namespace ulpgate::phylo
