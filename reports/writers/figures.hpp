// The tables and plots of reports, each as a file of its own.
#pragma once

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

struct FigureFile {
  /// Within the output folder.
  std::string path;
  std::string content;
};

/// The backends of all reports share a plot. Where several have the same name, their report's origin, such as
/// its folder, is added to it.
std::vector<FigureFile> figure_files(std::vector<Report> reports, const std::vector<std::string>& origins);

}  // namespace ulpgate
