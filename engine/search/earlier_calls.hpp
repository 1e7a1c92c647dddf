// Finds and shrinks the calls that must come before a failing one.
#pragma once

#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/search/new_process.hpp>

namespace ulpgate {

/// Seeks calls after which `last`, which passes in a new process, fails there. Without `is_thorough`, only
/// one call is sought. `planned` is the number of the sweep's calls that came before the failure.
std::optional<CallSequence> find_earlier_calls(const Sweep& sweep, NewProcess& process, const Call& last,
                                               std::size_t planned, bool is_thorough);

/// Lessens the sizes of the calls, together and one by one, and then tries plain values, while `fails` holds
/// and the process has time.
void shrink_sequence(const NewProcess& process, CallSequence& sequence,
                     const std::function<bool(const CallSequence&)>& fails);

}  // namespace ulpgate
