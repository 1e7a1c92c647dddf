// A report for people and for CI systems. Names and reasons stay text in each.
#pragma once

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

std::string junit_xml(const Report& report);
/// Short enough for a pull request.
std::string markdown_summary(const Report& report);
/// One file that needs no network and no script.
std::string html_report(const Report& report);

}  // namespace ulpgate
