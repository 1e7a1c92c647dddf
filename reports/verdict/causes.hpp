// Groups findings into causes, so that one fault in a kernel is told once.
#pragma once

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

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
