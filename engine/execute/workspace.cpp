// Allocates, copies and calls on the host or on a device.
#include <ulpgate/engine/execute/workspace.hpp>

#include <fmt/format.h>

#include <cstring>
#include <new>

#include <ulpgate/engine/execute/worker/kernel_watch.hpp>

namespace ulpgate {

void* Workspace::allocate_bytes(std::size_t bytes) {
  if (device_ != nullptr) return allocations_.emplace_back(device_->allocate(bytes)).get();
  static constexpr std::align_val_t alignment{largest_alignment};
  auto* memory = static_cast<std::byte*>(::operator new(bytes, alignment));
  allocations_.emplace_back(memory, [](std::byte* owned) { ::operator delete(owned, alignment); });
  return std::memset(memory, 0, bytes);
}

void Workspace::copy(void* destination, const void* source, std::size_t bytes) const {
  if (bytes == 0) return;
  if (device_ == nullptr) {
    std::memcpy(destination, source, bytes);
    return;
  }
  const KernelWatch watch;
  device_->copy(destination, source, bytes);
}

void Workspace::call(const Kernel& kernel, const Sizes& sizes, std::span<const void* const> arrays) const {
  if (kernel.on_device != (device_ != nullptr)) {
    throw std::runtime_error("has some kernels on host pointers and others on device pointers");
  }
  const KernelWatch watch;
  const int status = kernel.call({sizes, const_cast<void* const*>(arrays.data()), stream()});
  if (status != 0) throw std::runtime_error(fmt::format("returned {}", status));
}

}  // namespace ulpgate
