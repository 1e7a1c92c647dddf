// The sweep's workers have made thousands of calls, in no fixed order. Here a kernel is called in a process
// whose every earlier call is known.
#pragma once

#include <chrono>
#include <map>

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/judge/oracle.hpp>

namespace ulpgate {

/// Equal for outcomes with the same outputs and the same broken guards.
std::uint64_t digest_of(const Outcome& outcome);

bool is_same_call(const Operation& operation, const Call& a, const Call& b);

/// What one outcome of a call comes to.
struct Showing {
  bool fails() const { return !faults.empty(); }

  /// Its digest.
  std::uint64_t bits = 0;
  std::vector<Fault> faults;
  /// Of the worst fault.
  std::string kind;
  std::string detail;
  bool lost_worker = false;
};

/// Judges many outcomes of one call, and each distinct one only once. Refers to its arguments.
class RepeatJudge {
 public:
  RepeatJudge(const Operation& operation, const Runner& runner, const Call& call);

  const Showing& operator()(const Outcome& outcome);

 private:
  const Operation& operation_;
  const Runner& runner_;
  const Call& call_;
  Oracle oracle_;
  std::map<std::uint64_t, Showing> known_;
};

struct EarlierCall {
  Call call;
  std::size_t times = 1;
};

/// Calls for a new process, of which the last is judged.
struct CallSequence {
  std::vector<EarlierCall> earlier;
  Call last;
  /// Each runs the kernel once, and not in every placement.
  bool brief = true;
};

class NewProcess {
 public:
  /// Starts nothing until it is called.
  NewProcess(const Operation& operation, Runner& origin) : operation_(operation), origin_(origin) {}

  const Operation& operation() const { return operation_; }
  Runner& origin() const { return origin_; }

  /// Grants the next step these seconds, and these starts however long they take. One may take seconds.
  void allow(double seconds, int starts);
  bool is_late() const { return Clock::now() > deadline_; }
  bool is_spent() const { return is_late() && starts_left_ <= 0; }
  double seconds_to_start() const { return seconds_to_start_; }
  /// Scales the time-out.
  void set_patience(double patience) { patience_ = patience; }
  /// Sets the patience for a kind of fault.
  void expect(const std::string& kind);

  /// The next call will be the first of its process.
  void restart();
  /// Whether it will be so without a restart.
  bool is_unused() const { return !own_; }
  /// False once a process could not be started. The calls then go to the sweep's workers.
  bool is_apart() const { return is_apart_; }

  Outcome call(const Call& call, bool brief);
  /// Restarts, and makes the calls. A sequence that loses its worker before the last call shows nothing.
  Showing play(const CallSequence& sequence);

 private:
  using Clock = std::chrono::steady_clock;

  const Operation& operation_;
  Runner& origin_;
  std::unique_ptr<Runner> own_;
  bool is_apart_ = true;
  double patience_ = 1;
  double seconds_to_start_ = 0;
  int starts_left_ = 0;
  Clock::time_point deadline_;
};

}  // namespace ulpgate
