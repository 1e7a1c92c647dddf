// Makes kernels of a library's C functions.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/binding.hpp>

namespace ulpgate {

/// The kernel that calls `function` as the binding says. It refers to the catalog, for its device.
Kernel bound_kernel(const Catalog& catalog, const Binding& binding, void* function);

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

}  // namespace ulpgate
