// A report as the terminal shows it.
#pragma once

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// The table, the findings and the verdict, as plain text.
std::string terminal_report(const Report& report, bool colour = false);

/// What a cause's findings have in common, and its best case.
std::string cause_text(const Cause& cause);

/// What went wrong, on which input, and how to see it again.
std::string finding_text(const Finding& finding);

}  // namespace ulpgate
