// Fills in a finding's case: the smallest call found within `batch` that still shows its kind of fault.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/generate/sweep.hpp>

namespace ulpgate {

void shrink(const Sweep& sweep, Runner& runner, Batch batch, Finding& finding);

}  // namespace ulpgate
