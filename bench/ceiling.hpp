// Kernels that only move memory or only launch, whose speed no real kernel can beat.
#pragma once

#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// Reads the operation's per-item inputs and writes its outputs, with the widest vectors and no arithmetic.
Kernel cpu_ceiling(const Operation& operation, const Sizes& call_sizes = {1});

#ifdef ULPGATE_HAS_CUDA
/// Enqueues the driver's own copy, which moves twice `bytes`.
void enqueue_device_copy(void* destination, const void* source, std::size_t bytes, void* stream);
void enqueue_empty_kernel(void* stream);
#endif

}  // namespace ulpgate
