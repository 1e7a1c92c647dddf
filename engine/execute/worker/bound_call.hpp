// Makes kernels of a library's C functions.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/protocol.hpp>

namespace ulpgate {

/// The kernel that calls `function` as the binding says. It refers to the catalog, for its device.
Kernel bound_kernel(const Catalog& catalog, const Binding& binding, void* function);
/// The same for the function that a variable points to at the time of each call.
Kernel kernel_behind_pointer(const Catalog& catalog, const Binding& binding, void* const* pointer);
/// The same for a binding that has a `lapack_routine`.
Kernel lapack_kernel(const Binding& binding, void* function);

/// The functions of a kernel that keeps its inputs in a layout of its own.
struct Stages {
  void* prepare;
  void* run;
  void* fetch;
  void* release;
};

/// A `Kernel::prepare`, for stages that share out the parameters of the kernel that `whole` describes.
std::function<PreparedCall(const Arguments&)> in_stages(const Operation& operation, const Binding& whole,
                                                        Stages stages);

// Calls without libffi, which takes longer than most functions of one number do, and has no vector types.

/// Calls a function of a few floats, doubles or vectors on every item. Empty for any other function.
std::function<int(const Arguments&)> direct_loop(const Binding& binding, void* function);

/// Why this processor cannot run a function of vectors, or nothing.
std::string lacked_instructions(const Binding& binding);

}  // namespace ulpgate
