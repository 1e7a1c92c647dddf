// The gate inside another program, such as a test runner.
#pragma once

#include <ulpgate/engine/run/verify.hpp>

namespace ulpgate {

struct EmbeddedRun {
  bool passed = false;
  /// The table and the findings.
  std::string text;
};

/// Runs the gate inside another program, such as a test runner. Workers are that program started again with
/// `worker_arguments`, which must lead it to this same call.
EmbeddedRun run_embedded(const std::vector<std::string>& worker_arguments, const Catalog& catalog,
                         const VerifyOptions& options = {});

}  // namespace ulpgate
