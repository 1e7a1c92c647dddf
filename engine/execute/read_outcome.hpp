// Reads what a guarded call left, whether or not the worker survived it. Every size and index comes from the
// gate's own `request`, so no damage to the notes or the payload can lead outside them.
#pragma once

#include <ulpgate/engine/execute/blackboard.hpp>
#include <ulpgate/engine/execute/outcome.hpp>
#include <ulpgate/engine/execute/process.hpp>
#include <ulpgate/engine/execute/request.hpp>

namespace ulpgate {

Outcome read_outcome(const Operation& operation, const Contract& contract, const CallRequest& request,
                     const CallNotes& notes, std::span<const std::byte> payload, const Ending& ending);

}  // namespace ulpgate
