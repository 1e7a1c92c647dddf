// The backends and plug-ins that a job runs, and the rule that one which was named must have run.
#pragma once

#include <ulpgate/cli/support/job.hpp>

namespace ulpgate {

/// The backend of a plug-in that is given no name, and that of the outputs which `check` reads.
inline constexpr const char* unnamed_plugin = "plugin";
inline constexpr const char* checked_files = "files";

struct Backends {
  explicit Backends(const Job& job);

  Runners open(const Catalog& catalog) const;
  /// Makes the report require each plug-in and backend that was named and has no result, so that it cannot
  /// pass. A built-in backend that this machine cannot run is shown as not-run, and left to --require.
  void require_named(const Catalog& catalog, Report& report) const;

  std::vector<std::string> names;
  /// As --plugin gives them, until `Subjects` adds the listed kernels and says how each is called.
  std::vector<BackendSource> plugins;
  /// The default backends run beside them.
  bool with_defaults = false;
  WorkerOptions workers;
};

}  // namespace ulpgate
