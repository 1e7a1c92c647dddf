#pragma once

#include <ulpgate/engine/formula/formulas.hpp>

namespace ulpgate {

/// Declares the formula as a Python kernel's file asks, and says how to call it. `notes` gets whatever that
/// leaves out of the sweep.
BackendSource bind_python(const KernelEntry& kernel, Formulas& formulas, Catalog& catalog,
                          std::vector<std::string>& notes);

}  // namespace ulpgate
