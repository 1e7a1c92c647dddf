// What a container or a batch system allows this process. Infinity stands for no limit.
#pragma once

#include <cmath>
#include <filesystem>

namespace ulpgate {

struct CgroupLimits {
  /// Seconds of processor time a second, which may be a fraction.
  double cores = HUGE_VAL;
  double memory_bytes = HUGE_VAL;
};

/// The tightest limits on the process's control groups and their ancestors, of version 1 or 2.
/// `root` holds proc/ and the mount points.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace ulpgate
