#pragma once

#include <ulpgate/properties/engine/catalog.hpp>

namespace ulpgate {

/// The built-in operations, with their SIMD, CUDA and classic kernels.
Catalog builtin_catalog();

}  // namespace ulpgate
