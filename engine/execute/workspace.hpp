// Memory and calls for code that drives a backend through many kernels, without the guards.
// It honours the backend's contract, and hides whether the memory is the host's or a device's.
#pragma once

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/declare/catalog.hpp>

namespace ulpgate {

class Workspace {
 public:
  /// Arrays extend to a multiple of `padding` items.
  Workspace(Device* device, std::size_t padding) : device_(device), padding_(padding) {}
  /// Where `kernel` keeps its arrays is where this keeps all.
  Workspace(const Catalog& catalog, const Contract& contract, const Kernel& kernel)
      : Workspace(kernel.on_device ? &catalog.device() : nullptr, contract.padding) {}

  /// Null for a backend that works in the host's memory.
  Device* device() const { return device_; }
  void* stream() const { return device_ != nullptr ? device_->stream() : nullptr; }

  /// Zeros for `count` items of `size` elements and any padding. They last as long as the workspace.
  template <class T>
  T* allocate(std::size_t count, std::size_t size = 1) {
    return static_cast<T*>(allocate_bytes(round_up(count, padding_) * size * sizeof(T)));
  }

  /// A copy of `values`, which are items of `size` elements.
  template <class T>
  T* upload(std::span<const T> values, std::size_t size = 1) {
    T* array = allocate<T>(values.size() / size, size);
    copy(array, values.data(), values.size_bytes());
    return array;
  }

  /// To, from or within the workspace.
  void copy(void* destination, const void* source, std::size_t bytes) const;

  /// Throws if the kernel returns a status, or keeps its arrays elsewhere.
  void call(const Kernel& kernel, const Sizes& sizes, std::span<const void* const> arrays) const;

 private:
  void* allocate_bytes(std::size_t bytes);

  Device* device_;
  std::size_t padding_;
  std::vector<std::shared_ptr<std::byte>> allocations_;
};

}  // namespace ulpgate
