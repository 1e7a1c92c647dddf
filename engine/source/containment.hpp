// Runs a user's reference inside the gate, where neither its crash nor its endless loop may take the gate
// along.
#pragma once

#include <functional>
#include <string>

namespace ulpgate::source {

/// Runs `work` on a stack that has room for arrays of tracked numbers. Returns how it went wrong, or nothing.
/// It is taken to hang if `progress` stands still for seconds of processor time. `work` may not throw.
std::string run_contained(const std::function<void()>& work, const std::uint64_t& progress);

/// Ends that work at once.
[[noreturn]] void leave_containment();

}  // namespace ulpgate::source
