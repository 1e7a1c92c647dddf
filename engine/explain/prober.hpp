// Calls that are made to learn about a fault, and that count for no verdict.
#pragma once

#include <chrono>

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/judge/trial.hpp>

namespace ulpgate {

/// Whether the class belongs to single results, and not to a call as a whole.
bool is_of_values(const std::string& symptom);

/// Makes the calls of one experiment. Nothing that they show is counted, or changes a verdict.
class Prober {
 public:
  /// The experiment ends once it has lost that many workers, or at its first hang.
  Prober(const Operation& operation, Runner& runner, int most_crashes);

  /// False if the experiment has ended, and the call was not made.
  bool run(const Call& call, const std::function<void(const Trial&)>& inspect);
  /// The classes of the faults that a call shows.
  std::vector<std::string> symptoms_of(const Call& call);

 private:
  const Operation& operation_;
  Runner& runner_;
  int crashes_left_;
  std::chrono::steady_clock::time_point deadline_;
};

std::vector<std::string> symptoms_in(const Trial& trial);

}  // namespace ulpgate
