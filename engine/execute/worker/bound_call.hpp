#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/binding.hpp>

namespace ulpgate {

/// The kernel that calls `function` as the binding says. It refers to the catalog, for its device.
Kernel bound_kernel(const Catalog& catalog, const Binding& binding, void* function);

}  // namespace ulpgate
