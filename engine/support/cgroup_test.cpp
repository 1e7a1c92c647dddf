// Limits of both cgroup versions, read from made-up copies of /proc and /sys.
#include <ulpgate/engine/support/parallel.hpp>

#include <ulpgate/reports/testing/scratch.hpp>

namespace ulpgate {
namespace {

using Cgroup = ScratchTest;

TEST_F(Cgroup, Version2TakesTheTightestAncestor) {
  write_file(here / "proc/self/cgroup", "0::/jobs/7\n");
  write_file(here / "proc/self/mountinfo", "30 2 0:5 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
  write_file(here / "sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
  write_file(here / "sys/fs/cgroup/jobs/memory.max", "max\n");
  write_file(here / "sys/fs/cgroup/jobs/7/cpu.max", "max 100000\n");
  write_file(here / "sys/fs/cgroup/jobs/7/memory.max", "4096\n");
  write_file(here / "sys/fs/cgroup/jobs/8/memory.max", "1024\n");
  EXPECT_EQ(read_cgroup_limits(here).cores, 1.5);
  EXPECT_EQ(read_cgroup_limits(here).memory_bytes, 4096);
}

TEST_F(Cgroup, Version1InAContainerThatSeesOnlyItsOwnGroup) {
  write_file(here / "proc/self/cgroup", "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/\n");
  write_file(here / "proc/self/mountinfo",
             "31 2 0:6 /docker/abc /c/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
             "32 2 0:7 /docker/abc /c/memory rw - cgroup cgroup rw,memory\n");
  write_file(here / "c/cpu/cpu.cfs_period_us", "100000\n");
  write_file(here / "c/cpu/cpu.cfs_quota_us", "300000\n");
  write_file(here / "c/memory/memory.limit_in_bytes", "8192\n");
  EXPECT_EQ(read_cgroup_limits(here).cores, 3);
  EXPECT_EQ(read_cgroup_limits(here).memory_bytes, 8192);
  write_file(here / "c/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(read_cgroup_limits(here).cores, HUGE_VAL);
}

TEST_F(Cgroup, ThreadsFitBothLimits) {
  EXPECT_EQ(threads_within(read_cgroup_limits(here), 64), 64);
  EXPECT_EQ(threads_within({.cores = 2.5}, 64), 3);
  EXPECT_EQ(threads_within({.cores = 8}, 2), 2);
  EXPECT_EQ(threads_within({.memory_bytes = 0x1p30}, 64), 4);
  EXPECT_EQ(threads_within({.cores = 0.1, .memory_bytes = 1e6}, 64), 1);
}

}  // namespace
}  // namespace ulpgate
