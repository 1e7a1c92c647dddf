// How many cores and how much memory the gate may use, and a loop that spreads over those cores.
#pragma once

#include <cmath>
#include <cstddef>
#include <filesystem>
#include <functional>

namespace ulpgate {

/// What a container or a batch system allows this process. Infinity stands for no limit.
struct CgroupLimits {
  /// Seconds of processor time a second, which may be a fraction.
  double cores = HUGE_VAL;
  double memory_bytes = HUGE_VAL;
};

/// The tightest limits on the process's control groups and their ancestors, of version 1 or 2.
/// `root` holds proc/ and the mount points.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

/// How many threads to use on `cores` cores, and at least one.
std::size_t threads_within(const CgroupLimits& limits, std::size_t cores);

/// The cores that this process can keep busy, which a container or a batch system may have limited.
std::size_t usable_cores();
/// The machine's memory in bytes, or as much of it as this process may use.
std::size_t usable_memory();

/// Calls `work(index, thread)` for each index below `count`, handing them out in order.
/// The first exception stops the handing out, and is thrown again here.
void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace ulpgate
