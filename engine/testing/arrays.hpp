// The family "array": operations with several sizes, strides, updates, padding and narrow types. A backend
// whose name begins with "good" is right, and each other one has the fault that it is named for.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>

namespace ulpgate::toys {

void add_arrays(Catalog& catalog);

}  // namespace ulpgate::toys
