// Fits a user's scalar C or C++ function to a formula that only declares, as its reference.
#pragma once

#include <ulpgate/engine/formula/domain.hpp>

namespace ulpgate::derived {

/// Declares a function of numbers, unless the text has declarations of its own. Throws InputError if the
/// reference cannot be built.
NamedFormula with_declarations(NamedFormula named);

/// Throws InputError unless each parameter has a meaning, and each array a parameter.
SharedRuns given_runs(const Specification& specification, const Signature& signature,
                      const Operation& operation);

/// For a signature that has items: whether the reference gives a call of many what it gives each alone, as
/// far as the operation's regions show.
bool treats_items_alone(const Specification& specification, const Signature& signature,
                        const Operation& operation);

/// Gives the operation, which has its regions, the reference's tolerance, cost and branches.
void use_given_code(const Specification& specification, const SharedDomain& domain, Operation& operation);

}  // namespace ulpgate::derived
