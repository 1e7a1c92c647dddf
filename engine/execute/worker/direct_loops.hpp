// Calls without libffi, which takes longer than most functions of one number do, and has no vector types.
#pragma once

#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/execute/binding.hpp>

namespace ulpgate {

/// Calls a function of a few floats, doubles or vectors on every item. Empty for any other function.
std::function<int(const Arguments&)> direct_loop(const Binding& binding, void* function);

/// Why this processor cannot run a function of vectors, or nothing.
std::string lacked_instructions(const Binding& binding);

}  // namespace ulpgate
