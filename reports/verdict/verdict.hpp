// From a run's counts, and any baseline, to causes, each result's status, the verdict and the exit status.
#pragma once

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
/// The first of them.
std::string remark_on_reach(const Reach& reach);

/// Lists what changed since `baseline`, and makes the verdict depend on that instead of on the findings.
/// An error has grown when it is more than `factor` times the old one, taken as at least one epsilon.
void compare_with_baseline(Report& report, const Report& baseline, const std::string& name, double factor);

/// What the key of evidence begins with if a failure comes of chance or of state, and not of its inputs.
inline constexpr const char* unsteady_key = "unsteady ";

/// Whether a finding is of a race, or needs an earlier call. Where its failures lay then says little.
bool is_unsteady(const Result& result);

/// Groups a result's findings by their evidence, with the realistic causes first and the waived ones last.
/// Findings that have no evidence are grouped by their kind.
std::vector<Cause> group_findings(const Result& result);

/// The result's own, or for a record that has none, those of its findings.
std::vector<Cause> causes_of(const Result& result);

/// Those of all results that no waiver covers, with the realistic ones first.
std::vector<std::pair<const Result*, Cause>> open_causes(const Report& report);

bool is_part_of(const Finding& finding, const Cause& cause);

}  // namespace ulpgate
