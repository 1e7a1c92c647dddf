// The small kernels that timing needs on a GPU. They go through the driver alone, so that a Python worker has
// them too.
#pragma once

#include <ulpgate/engine/declare/backend.hpp>

namespace ulpgate {

/// Each member enqueues on the device's stream.
class GpuKernels {
 public:
  /// The names under which two of them appear in a trace.
  static constexpr const char* evict_name = "ulpgate_evict";
  static constexpr const char* tick_name = "ulpgate_tick";
  static constexpr int cycles_of_a_tick = 1 << 16;

  /// A process has one device.
  static GpuKernels& on(Device& device);

  /// Fills the L2 cache with other data. It only reads, so the next kernel pays for no write-back.
  void evict() const;
  /// Lasts a fixed number of cycles, so its time tells the clock's rate.
  void tick() const;
  void do_nothing() const;
  /// The driver's own copy, which moves twice `bytes`.
  void copy(void* destination, const void* source, std::size_t bytes) const;
  /// Enqueues so many operations on the unit that is fastest for the format.
  std::function<void()> spending(double flops, Format format) const;

 private:
  explicit GpuKernels(Device& device);
  void launch(void* function, std::size_t blocks, unsigned threads, int rounds = 1) const;

  Device& device_;
  std::size_t evicting_bytes_ = 0;
  std::shared_ptr<std::byte> evicting_;
  void* evict_ = nullptr;
  void* tick_ = nullptr;
  void* empty_ = nullptr;
};

}  // namespace ulpgate
