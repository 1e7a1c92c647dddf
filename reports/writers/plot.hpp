// Line plots on logarithmic axes, for the report and for the history.
#pragma once

#include <ulpgate/reports/writers/markup.hpp>

namespace ulpgate {

/// Smaller errors are drawn here, so that exact results still show on a logarithmic axis.
inline constexpr double least_plotted_error = 0.01;

struct Point {
  double x = 0;
  /// NaN breaks a line, and infinity is drawn at the top.
  double y = 0;
};

struct Series {
  std::string name;
  /// Picks the colour; the same backend keeps its colour across plots.
  std::size_t colour = 0;
  std::vector<Point> points;
  bool joined = true;
  /// Where a result had no measurable error, such as a NaN. These get a band of their own above the plot.
  std::vector<double> lost;
};

/// A labelled vertical line, such as a cut-off.
struct Mark {
  double x = 0;
  std::string label;
};

struct Axis {
  std::string label;
  double low = 1;
  double high = 10;
  /// If not empty, the axis is not logarithmic, and x counts these from 0.
  std::vector<std::string> categories;
  /// Zero has a place of its own before `low`, and negative values mirror the positive ones before that.
  bool has_zero = false;
  bool has_negatives = false;
  /// If not empty, these run from `low` to `high`, and each stretch between two gets the same room.
  std::vector<double> edges;

  void span(std::vector<double> stretch_edges) {
    edges = std::move(stretch_edges);
    low = edges.front();
    high = edges.back();
  }
};

struct Plot {
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<Point> budget;
  std::vector<Mark> marks;
};

/// The whole decades that hold the finite values, reaching at least from `low` to `high`.
Axis decades_around(const std::string& label, const std::vector<Series>& series, double Point::*coordinate,
                    double low, double high);

/// Appends an SVG element. It takes its colours from the page, and has its own where there is none.
void draw(const Plot& plot, Tag parent);

}  // namespace ulpgate
