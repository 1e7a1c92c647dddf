// Compares a run with a stored one, so that only what got worse fails.
#pragma once

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// Lists what changed since `baseline`, and makes the verdict depend on that instead of on the findings.
/// An error has grown when it is more than `factor` times the old one, taken as at least one epsilon.
void compare_with_baseline(Report& report, const Report& baseline, const std::string& name, double factor);

}  // namespace ulpgate
