#pragma once

#include <ulpgate/reports/record/profile.hpp>
#include <ulpgate/reports/writers/markup.hpp>

namespace ulpgate {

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
