// Makes each statement of `ensure` a rule of the operation.
#pragma once

#include <ulpgate/engine/formula/signature.hpp>

namespace ulpgate::derived {

/// They are named ensure-1, ensure-2 and so on, in the order of the text.
void add_ensured_rules(const Specification& specification, const Signature& signature, Operation& operation);

}  // namespace ulpgate::derived
