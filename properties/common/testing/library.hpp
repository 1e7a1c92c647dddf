// Runs a test on a family's library directly, on each backend.
#pragma once

#include <algorithm>

#include <ulpgate/properties/common/backends.hpp>
#include <ulpgate/properties/common/testing/subjects.hpp>

namespace ulpgate::subjects {

/// Calls `test(kernels, memory, name)` with a family's library on each backend. `cuda` is null in a build
/// without it.
template <class Kernels, class Test>
void for_each_library(const Kernels& (*simd)(Target), std::type_identity_t<DeviceFactory<Kernels>> cuda,
                      const Test& test) {
  for (const Backend* backend : backends()) {
    Workspace memory(device_of(*backend), 1);
    if (memory.device() != nullptr) {
      test(*cuda(static_cast<Stream>(memory.stream())), memory, backend->name);
    } else {
      test(simd(*std::ranges::find(all_targets, backend->name, name_of<Target>)), memory, backend->name);
    }
  }
}

}  // namespace ulpgate::subjects

#ifdef ULPGATE_HAS_CUDA
#define ULPGATE_IF_CUDA(factory) factory
#else
#define ULPGATE_IF_CUDA(factory) nullptr
#endif
