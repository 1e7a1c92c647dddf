// Judges the runners on a saved case, after its earlier calls. A race's case is made thousands of times, and
// is inconclusive if it never fails. The runners should be new. Throws InputError, naming `source`, if the
// case does not fit the operation.
#pragma once

#include <ulpgate/engine/run/verify.hpp>

namespace ulpgate {

void replay_case(const Operation& operation, const SavedCase& saved, const std::string& source,
                 const Runners& runners, Run& run);

}  // namespace ulpgate
