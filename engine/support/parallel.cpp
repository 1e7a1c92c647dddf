// Threads take indices from one counter. Their number fits the affinity mask and the control groups.
#include <ulpgate/engine/support/parallel.hpp>

#include <mpfr.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace ulpgate {
namespace {

// Each thread holds its calls and their references, and has a worker process for each backend.
constexpr double bytes_a_thread = 256 << 20;

const CgroupLimits& own_limits() {
  static const CgroupLimits limits = read_cgroup_limits();
  return limits;
}

std::size_t cores_in_affinity_mask() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&cores));
}

}  // namespace

std::size_t threads_within(const CgroupLimits& limits, std::size_t cores) {
  const double threads =
      std::min({static_cast<double>(cores), std::ceil(limits.cores), limits.memory_bytes / bytes_a_thread});
  return static_cast<std::size_t>(std::max(1.0, threads));
}

std::size_t usable_cores() { return threads_within(own_limits(), cores_in_affinity_mask()); }

std::size_t usable_memory() {
  const auto installed = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<std::size_t>(std::min(installed, own_limits().memory_bytes));
}

void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_indices = [&](std::size_t thread) {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index, thread);
      // MPFR keeps caches for each thread, which would leak when the thread ends.
      if (thread > 0) mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t thread = 1; thread < std::min(threads, count); ++thread) {
    helpers.push_back(std::async(std::launch::async, take_indices, thread));
  }
  take_indices(0);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace ulpgate
