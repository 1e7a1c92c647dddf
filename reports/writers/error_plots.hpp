// The pictures in a report of how the error depends on the inputs and the sizes.
#pragma once

#include <ulpgate/reports/record/record.hpp>
#include <ulpgate/reports/writers/markup.hpp>

namespace ulpgate {

/// Draws the plots of one operation in one format. `backends` are all of the report's, and fix the colours.
void draw_error_plots(const std::vector<const Result*>& results, const std::vector<std::string>& backends,
                      Tag parent);

struct Grid {
  const ErrorMap& map;
  std::string title;
  /// One for each cell along the axis.
  std::vector<std::string> x_labels;
  std::vector<std::string> y_labels;
};

/// Appends an SVG element, cropped to the cells that were tried. Without any, it appends nothing.
void draw(const Grid& grid, Tag parent);

}  // namespace ulpgate
