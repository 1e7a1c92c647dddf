// The catalog of built-in operations, which the ulpgate program judges.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>

namespace ulpgate {

/// The built-in operations, with their SIMD, CUDA and classic kernels.
Catalog builtin_catalog();

/// Gives the operations the worst inputs that hunts have found, for every sweep to try first.
void add_known_cases(Catalog& catalog);

}  // namespace ulpgate
