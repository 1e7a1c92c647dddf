#pragma once

#include <malloc.h>

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace ulpgate {

/// Each thread has a heap of its own, which keeps what the thread's largest call has freed. That spares page
/// faults, but all threads together may keep only so much.
inline void share_idle_heap(std::size_t threads) {
  constexpr std::size_t all_heaps = std::size_t{128} << 20U;
  const auto share = static_cast<int>(all_heaps / std::clamp<std::size_t>(threads, 2, 128));
  mallopt(M_TRIM_THRESHOLD, share);
  mallopt(M_MMAP_THRESHOLD, share / 2);
}

/// Lets threads hold only so many bytes at once, so that more threads take no more memory.
class MemoryTurns {
 public:
  explicit MemoryTurns(std::size_t bytes) : limit_(bytes) {}

  /// Waits until its bytes are free. One that needs more than the limit runs alone.
  class Turn {
   public:
    Turn(MemoryTurns& turns, std::size_t bytes) : turns_(turns), bytes_(std::min(bytes, turns.limit_)) {
      std::unique_lock lock(turns_.mutex_);
      turns_.freed_.wait(lock, [this] { return turns_.held_ + bytes_ <= turns_.limit_; });
      turns_.held_ += bytes_;
    }
    ~Turn() {
      const std::scoped_lock lock(turns_.mutex_);
      turns_.held_ -= bytes_;
      turns_.freed_.notify_all();
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

   private:
    MemoryTurns& turns_;
    std::size_t bytes_;
  };

 private:
  std::size_t limit_;
  std::size_t held_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace ulpgate
