// Finds this process's control groups through /proc, and walks from each mount point down to them.
#include <ulpgate/engine/support/parallel.hpp>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

struct Mount {
  /// The group that is seen at the mount point. In a container it is often the container's own.
  fs::path top_group;
  fs::path point;
  /// The controllers of version 1 are among them.
  std::string options;
  bool is_version_2 = false;
};

// A line is "ID PARENT DEVICE ROOT POINT ... - TYPE SOURCE OPTIONS"; see proc(5).
std::vector<Mount> cgroup_mounts(const fs::path& root) {
  std::vector<Mount> mounts;
  std::ifstream table(root / "proc/self/mountinfo");
  for (std::string line; std::getline(table, line);) {
    std::istringstream fields(line);
    std::string unused, top_group, point, type, options;
    fields >> unused >> unused >> unused >> top_group >> point;
    while (fields && unused != "-") fields >> unused;
    fields >> type >> unused >> options;
    if (type == "cgroup" || type == "cgroup2")
      mounts.push_back({top_group, root / fs::path(point).relative_path(), options, type == "cgroup2"});
  }
  return mounts;
}

// No limit is written as "max" or as -1, and a controller that is off has no file.
double limit_in(const fs::path& file) {
  double limit = 0;
  return std::ifstream(file) >> limit && limit > 0 ? limit : HUGE_VAL;
}

void tighten(CgroupLimits& limits, const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    quota = limit_in(group / "cpu.cfs_quota_us");
    period = limit_in(group / "cpu.cfs_period_us");
  }
  if (std::isfinite(period)) limits.cores = std::min(limits.cores, quota / period);
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"})
    limits.memory_bytes = std::min(limits.memory_bytes, limit_in(group / file));
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  const std::vector<Mount> mounts = cgroup_mounts(root);
  // A line is "ID:CONTROLLERS:GROUP", with no controllers in version 2.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    for (const Mount& mount : mounts) {
      const bool serves_it = controllers.empty()
                                 ? mount.is_version_2
                                 : (mount.options + ",").find("," + controllers + ",") != std::string::npos;
      const fs::path below = fs::path(group).lexically_relative(mount.top_group);
      if (!serves_it || below.string().starts_with("..")) continue;
      fs::path folder = mount.point;
      tighten(limits, folder);
      for (const fs::path& name : below) tighten(limits, folder /= name);
    }
  }
  return limits;
}

}  // namespace ulpgate
