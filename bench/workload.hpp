// What a kernel is timed on: its arrays, with realistic inputs on the host or a device, and its ceiling.
#pragma once

#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/execute/workspace.hpp>

namespace ulpgate {

class Workload {
 public:
  /// A few hundred items repeat until the per-item arrays take about `bytes`.
  Workload(const Operation& operation, std::size_t bytes, Device* device);

  std::size_t count() const { return sizes_[0]; }
  const Sizes& sizes() const { return sizes_; }
  std::size_t bytes() const;
  Workspace& memory() { return memory_; }

  /// Ready to run, with any packing done.
  PreparedCall prepare(const Kernel& kernel) const;
  /// Runs the call once, and says what is wrong with its outputs, or nothing.
  std::string check(const PreparedCall& call, const Contract& contract,
                    const std::string& backend = "") const;

 private:
  void fill_input(std::size_t array) const;
  Call read_outputs(std::size_t first) const;

  const Operation& operation_;
  Workspace memory_;
  Call pattern_;
  Sizes sizes_;
  std::vector<std::vector<std::byte>> stored_inputs_;
  std::vector<void*> arrays_;
  std::vector<const void*> host_inputs_;
  CallRequest request_;
  std::vector<const std::int64_t*> steps_;
};

// Kernels that only move memory or only launch, whose speed no real kernel can beat.

/// Reads the operation's per-item inputs and writes its outputs, with the widest vectors and no arithmetic.
Kernel cpu_ceiling(const Operation& operation, const Sizes& call_sizes = {1});

#ifdef ULPGATE_HAS_CUDA
/// Enqueues the driver's own copy, which moves twice `bytes`.
void enqueue_device_copy(void* destination, const void* source, std::size_t bytes, void* stream);
void enqueue_empty_kernel(void* stream);
#endif

}  // namespace ulpgate
