// A Python callable as a plug-in. The package describes it in a file, which --plugin names in a library's
// place, so that a report's replay command works for it too. Its workers are the user's own interpreter.
#pragma once

#include <ulpgate/engine/formula/formulas.hpp>

namespace ulpgate {

bool is_python_kernel(const std::string& library);

/// Declares the formula as the kernel's file asks, and says how to call it. `notes` gets whatever that leaves
/// out of the sweep.
BackendSource bind_python_kernel(const KernelEntry& kernel, Formulas& formulas, Catalog& catalog,
                                 std::vector<std::string>& notes);

}  // namespace ulpgate
