// The tolerance and the cost that scalar code gives its operation.
#pragma once

#include <ulpgate/engine/scalar/runs.hpp>

namespace ulpgate {

struct TrackedTolerance {
  scalar::Terms terms;
  double floor = 0;
  bool admits_nan = false;
  /// Each input is one number, so what a value may lose is limited.
  bool is_pointwise = false;
  /// Its users run the reference itself, so a kernel that is as good as that passes.
  bool is_run_as_it_is = false;
};

/// Sets the operation's bounded reference. It has its regions already.
void judge_by(const SharedRuns& runs, const TrackedTolerance& tolerance, Operation& operation);

/// Sets what a call costs, from the steps that the code takes at a few small sizes, and the cases that go
/// with that.
void set_work(const ScalarRuns& runs, Operation& operation);

}  // namespace ulpgate
