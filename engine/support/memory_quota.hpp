// Keeps the memory of all of a sweep's threads together within one limit.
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
class MemoryQuota {
 public:
  explicit MemoryQuota(std::size_t bytes) : limit_(bytes) {}

  /// Waits until its bytes are free. One that needs more than the limit runs alone.
  class Hold {
   public:
    Hold(MemoryQuota& quota, std::size_t bytes) : quota_(quota), bytes_(std::min(bytes, quota.limit_)) {
      std::unique_lock lock(quota_.mutex_);
      quota_.freed_.wait(lock, [this] { return quota_.held_ + bytes_ <= quota_.limit_; });
      quota_.held_ += bytes_;
    }
    ~Hold() {
      const std::scoped_lock lock(quota_.mutex_);
      quota_.held_ -= bytes_;
      quota_.freed_.notify_all();
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;

   private:
    MemoryQuota& quota_;
    std::size_t bytes_;
  };

 private:
  std::size_t limit_;
  std::size_t held_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace ulpgate
