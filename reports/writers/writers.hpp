// A report for the terminal, for people and for CI systems. Names and reasons stay text in each.
#pragma once

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// The table, the findings and the verdict, as plain text.
std::string terminal_report(const Report& report, bool colour = false);

/// What a cause's findings have in common, and its best case.
std::string cause_text(const Cause& cause);

/// What went wrong, on which input, and how to see it again.
std::string finding_text(const Finding& finding);

std::string junit_xml(const Report& report);
/// Short enough for a pull request.
std::string markdown_summary(const Report& report);
/// One file that needs no network and no script.
std::string html_report(const Report& report);

}  // namespace ulpgate
