// Room for one array of a guarded call: between guard pages, or one allocation of a device.
#pragma once

#include <span>
#include <vector>

#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/execute/blackboard.hpp>

namespace ulpgate {

class Arena {
 public:
  explicit Arena(Device* device = nullptr) : device_(device) {}

  /// Makes the arena at least this large. Both of its ends are aligned to `largest_alignment`.
  void reserve(std::size_t bytes);
  /// Makes it address space of this size, with memory only under `parts`. Returns false if there is no room.
  bool reserve_sparse(std::size_t bytes, std::span<const ByteRange> parts);
  /// Gives back all but a small arena.
  void trim();

  std::size_t size() const { return size_; }
  std::byte* address(std::size_t offset) const { return memory_.get() + offset; }
  /// For an array in it, with the address space on either side in which every access faults.
  Whereabouts whereabouts(const std::byte* origin) const;

  /// Chooses the parts that the host can see: the memory itself, or a copy for a device.
  void open_windows(std::vector<ByteRange> parts);
  const std::vector<ByteRange>& windows() const { return windows_; }
  /// For an offset within a window.
  std::byte* host_address(std::size_t window, std::size_t offset);
  void upload_windows();
  void download_windows();

 private:
  Device* device_;
  std::shared_ptr<std::byte> memory_;
  std::size_t size_ = 0;
  bool is_sparse_ = false;
  std::vector<ByteRange> windows_;
  std::vector<std::vector<std::byte>> copies_;
};

}  // namespace ulpgate
