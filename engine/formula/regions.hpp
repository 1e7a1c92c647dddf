// The regions and cut-offs that a formula gets without anybody declaring them.
#pragma once

#include <ulpgate/engine/formula/domain.hpp>

namespace ulpgate::derived {

/// For a pointwise formula: inputs of every size, near the numbers where functions change, and in pairs.
void add_point_regions(const SharedDomain& domain, Operation& operation);

/// For any other: each pattern along the arrays' axes.
void add_array_regions(const SharedDomain& domain, Operation& operation);

/// For the same, after those: magnitudes beyond the patterns', as far as the formula leaves room.
void add_far_regions(const SharedDomain& domain, Operation& operation);

/// For the same, after those: both sides of each comparison.
void add_comparison_regions(const SharedDomain& domain, Operation& operation);

/// For any formula that decodes inputs, after all those: every code, and extreme scales.
void add_code_regions(const SharedDomain& domain, Operation& operation);

/// For any formula, after those: the region of its `typical` statements, which comes first.
void add_typical_regions(const SharedDomain& domain, Operation& operation);

using RegionMaker = void (*)(const SharedDomain&, Operation&);

/// The regions that `add_regions` makes, on each side of every `or` in the requirements, and one more for
/// each side.
void add_regions_within_conditions(const SharedDomain& domain, Operation& operation, RegionMaker add_regions);

/// Makes the regions so far use all bits of a 64-bit integer, and adds one of large integers that are close.
void fill_wide_integers(const SharedDomain& domain, Operation& operation);

/// For a pointwise formula: where a comparison turns, the domain ends, or a value overflows, underflows or
/// cancels.
void add_cutoffs(const SharedDomain& domain, Operation& operation);

/// What the names of a scope's regions begin with, for a formula that is not pointwise.
std::string region_prefix(const Signature& signature, Scope scope);

/// Numbers of this element that lie nearest to a multiple of pi / 2, a few for each exponent.
const std::vector<double>& hard_angles(Element element);

}  // namespace ulpgate::derived
