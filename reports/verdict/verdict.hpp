// From a run's counts, and any baseline, to each result's status, the verdict and the exit status.
#pragma once

#include <ulpgate/reports/record/record.hpp>
#include <ulpgate/reports/verdict/merge.hpp>

namespace ulpgate {

/// Turns counts into statuses and a verdict. One shard of several is judged only on its own failures,
/// and keeps its counts as they are for merging.
void conclude(Run& run);

/// The verdict from the statuses alone, or from the changes if there is a baseline.
Status verdict_of(const Report& report);

/// Whether a `--require` word names this result's backend, operation or family.
bool is_named_by(const Result& result, const std::string& word);

/// 0 for a pass, 1 for a failure and 3 for anything else.
int exit_status(Status verdict);

/// What else a result has to say of its sweep, a sentence each.
std::vector<std::string> remarks_on(const Result& result);

/// Lists what changed since `baseline`, and makes the verdict depend on that instead of on the findings.
/// An error has grown when it is more than `factor` times the old one, taken as at least one epsilon.
void compare_with_baseline(Report& report, const Report& baseline, const std::string& name, double factor);

}  // namespace ulpgate
