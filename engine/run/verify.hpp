// Judges backends on whole sweeps. Every verdict, from the command line, Python or a test, comes through
// here.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/generate/plan_large.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/support/parallel.hpp>
#include <ulpgate/reports/verdict/merge.hpp>

namespace ulpgate {

enum class Mode {
  /// Every call is made, and every finding shrunk.
  full,
  /// A backend is left at its first fault, and no case is kept.
  first_fault,
  /// Each call is judged on its own, and kept as it is.
  replay,
  /// Only looks for hidden cut-offs, so that another build can be tried on them.
  discover,
  /// Every call is made, and no case is kept.
  count
};

struct VerifyOptions {
  std::uint64_t seed = 1;
  Effort effort = Effort::standard;
  /// Counted from 1.
  int shard = 1;
  int shards = 1;
  std::size_t threads = usable_cores();
  Mode mode = Mode::full;
  /// Told the fraction of a sweep that is done, from any thread.
  std::function<void(double)> progress;
  /// Also tries every input. Throws InputError for an operation that has too many.
  bool exhaustive = false;
  /// The cut-offs that were found in this report's kernels are tried again.
  const Report* earlier = nullptr;
  /// Whether a full run seeks the causes of its findings, and safe ranges.
  bool explains = true;
  /// Whether a replay judges pools too.
  bool judges_pools = true;
  /// Further calls, for the operations that have these sizes. A result is inconclusive unless it reaches
  /// them.
  std::vector<NamedShape> named_shapes;
};

/// For a case of that kind. Only a pool's own case keeps its numbers, and a mean over simplified ones is
/// one-sided in a right kernel too.
VerifyOptions replay_options(const Operation& operation, const std::string& kind);

/// Makes a sweep's calls on every runner that offers its operation, and adds the results to the run.
/// Verdicts are left to `conclude`.
void verify(const Sweep& sweep, const Runners& runners, const VerifyOptions& options, Run& run);

/// Sweeps and concludes.
Report verify(const std::vector<const Operation*>& operations, const Runners& runners,
              const VerifyOptions& options);

/// Judges the runners on a saved case, after its earlier calls. A race's case is made thousands of times, and
/// is inconclusive if it never fails. The runners should be new. Throws InputError, naming `source`, if the
/// case does not fit the operation.
void replay_case(const Operation& operation, const SavedCase& saved, const std::string& source,
                 const Runners& runners, Run& run);

}  // namespace ulpgate
