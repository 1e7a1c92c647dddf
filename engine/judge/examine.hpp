// The stage "judge" begins here: a Call and its Oracle go in, and a Trial comes out.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/judge/trial.hpp>

namespace ulpgate {

struct Examination {
  CallOptions call;
  /// It is always measured if the backend promises it.
  bool measures_invariance = false;
  Trial::Failures failures = Trial::Failures::confirmed;
};

/// Runs a call on a backend, and judges it. The sweep, the shrinker and the hunt all come through here.
Trial examine(const Operation& operation, const Call& call, Oracle& oracle, Runner& runner,
              const Examination& examination = {});

/// Runs some of a map's items again, in other places and alone, and notes in the outcome what their bits
/// depend on. That is a fault if the backend has promised that they depend on nothing.
void measure_invariance(const Operation& operation, const Call& call, Runner& runner, Outcome& outcome);

}  // namespace ulpgate
