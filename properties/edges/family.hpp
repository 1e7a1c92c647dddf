// The edges family: where each block of reaction numbers lies in a sorted array.
#pragma once

#include <ulpgate/device/edges/kernels.hpp>
#include <ulpgate/properties/common/backends.hpp>

namespace ulpgate::edges {

/// Every subset of the six blocks and the five gaps, but the empty one.
inline constexpr std::size_t subsets = 2047;

Declared<Kernels> declare_find();
void add_sweep(Operation& operation, ArrayId rxn);

void add_family(Catalog& catalog);

}  // namespace ulpgate::edges
