#pragma once

#include <ulpgate/reports/record/record.hpp>
#include <ulpgate/reports/writers/markup.hpp>

namespace ulpgate {

/// Draws the plots of one operation in one format. `backends` are all of the report's, and fix the colours.
void draw_error_plots(const std::vector<const Result*>& results, const std::vector<std::string>& backends,
                      Tag parent);

}  // namespace ulpgate
