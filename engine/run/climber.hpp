// Takes one backend up the climbs of a sweep. What a kernel takes at one step foretells the next, and a
// kernel that is slow or hungry only lowers the reach.
#pragma once

#include <atomic>

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/generate/plan_large.hpp>
#include <ulpgate/engine/support/memory_quota.hpp>

namespace ulpgate {

Capacity capacity_of(const Operation& operation, const Runner& runner);

class Climber {
 public:
  /// Judges the climb's call of this place on the runner that it is given. False if no more should follow.
  using Judge = std::function<bool(std::size_t place, Runner& runner)>;

  /// Refers to its arguments.
  Climber(const Operation& operation, Runner& runner, Effort effort);

  /// From any thread. Returns what kept the kernel from the top, or nothing.
  std::string run(const Climb& climb, const Judge& judge);

 private:
  /// What a kernel takes for one call.
  struct Needs {
    double seconds = 0;
    double bytes = 0;
  };
  Outcome timed_call(const Call& call, double next_rise, Needs& needs, std::string& obstacle);

  const Operation& operation_;
  Runner& runner_;
  double most_seconds_a_call_;
  std::atomic<double> seconds_left_;
  std::size_t room_;
  MemoryQuota arrays_;
};

}  // namespace ulpgate
