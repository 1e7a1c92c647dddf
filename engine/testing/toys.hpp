// Toy operations for the engine's own tests, and short ways to judge them.
#pragma once

#include <ulpgate/engine/run/verify.hpp>

namespace ulpgate::toys {

/// toy.scale is a map (y = k x, with a cut-off at x = 0.5), toy.sum a reduction, and toy.argmax a whole-array
/// operation. The backend "good" is right on all three, and each other backend has the fault that it is named
/// for.
Catalog make_catalog();
const Catalog& catalog();

struct Setting {
  /// Explaining a crash starts a hundred workers.
  VerifyOptions options{.effort = Effort::quick, .explains = false};
  WorkerOptions workers;
  const Catalog* catalog = &toys::catalog();
};

Result judge(const std::string& operation, const BackendSource& source, const Setting& setting = {});

/// Judges in this process, which is faster, and takes a catalog that no worker has.
Report judge_here(const Catalog& catalog, const std::string& operation,
                  const VerifyOptions& options = {.effort = Effort::quick});
Result judge_here(const Operation& operation, Kernel kernel, Contract contract = {},
                  const VerifyOptions& options = {.effort = Effort::quick});

/// Judges the first runner on a finding's case, read back from the text of its file.
Result replay(const Finding& finding, const Operation& operation, const Runners& runners);

/// Throws if there is none.
const Result& result_of(const Report& report, const std::string& backend);

/// The finding of this kind. Throws if there is none.
const Finding& finding_of(const Result& result, const std::string& kind);

}  // namespace ulpgate::toys
