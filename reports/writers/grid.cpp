// Draws an error map as coloured cells in SVG.
#include <ulpgate/reports/writers/error_plots.hpp>

#include <fmt/format.h>

#include <array>

namespace ulpgate {
namespace {

struct Frame {
  static constexpr double width = 560, height = 310, left = 70, right = 538, top = 20, bottom = 236;
};

// From `good` on. Blue passes and the rest fail, which those who confuse red and green can see too.
constexpr std::array<std::pair<const char*, const char*>, 6> grade_styles{
    {{"#b8d8ee", "under half the budget"},
     {"#4f9bd1", "within it"},
     {"#f6c85f", "up to 10 times it"},
     {"#ec8235", "up to 1,000 times"},
     {"#c62f28", "more"},
     {"#8250df", "NaN, infinite or a broken guard"}}};

// The cells along one axis that are drawn.
struct CellSpan {
  void include(std::size_t cell) {
    first = std::min(first, cell);
    end = std::max(end, cell + 1);
  }
  /// Where a cell begins, from 0 to 1.
  double fraction(double cell) const {
    return (cell - static_cast<double>(first)) / static_cast<double>(end - first);
  }
  /// Few enough that their labels do not touch.
  bool has_label(std::size_t cell, std::size_t anchor) const {
    constexpr std::size_t most_labels = 10;
    const std::size_t step = 1 + (end - first - 1) / most_labels;
    return cell % step == anchor % step;
  }

  std::size_t first = SIZE_MAX;
  std::size_t end = 0;
};

void add_label(Tag svg, const std::string& text, double x, double y, const char* anchor) {
  svg.add_text("text", text,
               {{"x", fmt::format("{:.0f}", x)}, {"y", fmt::format("{:.0f}", y)}, {"text-anchor", anchor}});
}

void add_grade_legend(Tag svg) {
  constexpr std::size_t in_a_row = 3;
  for (std::size_t i = 0; i < grade_styles.size(); ++i) {
    const std::size_t row = i / in_a_row;
    const double x = Frame::left + 145 * static_cast<double>(i % in_a_row);
    const double y = Frame::bottom + 50 + 16 * static_cast<double>(row);
    svg.add("path", {{"d", fmt::format("M{} {}h10v-10h-10z", x, y + 1)}, {"fill", grade_styles[i].first}});
    add_label(svg, grade_styles[i].second, x + 14, y, "start");
  }
}

}  // namespace

void draw(const Grid& grid, Tag parent) {
  const ErrorMap& map = grid.map;
  CellSpan across;
  CellSpan up;
  for (std::size_t cell = 0; cell < map.cells.size(); ++cell) {
    if (map.cells[cell] == ErrorMap::untried) continue;
    across.include(cell % map.side());
    up.include(cell / map.side());
  }
  if (across.end == 0) return;
  const auto x = [&](std::size_t cell, double within = 0) {
    return std::lerp(Frame::left, Frame::right, across.fraction(static_cast<double>(cell) + within));
  };
  const auto y = [&](std::size_t cell, double within = 0) {
    return std::lerp(Frame::bottom, Frame::top, up.fraction(static_cast<double>(cell) + within));
  };
  const std::string title = fmt::format("{}: the worst error over {} and {}", grid.title, map.x, map.y);
  const Tag svg =
      parent.add("svg", {{"xmlns", "http://www.w3.org/2000/svg"},
                         {"viewBox", fmt::format("0 0 {} {}", Frame::width, Frame::height)},
                         {"style", "font:11px system-ui,sans-serif;background:var(--paper,#fff)"},
                         {"data-topic", fmt::format("{} over {} and {}", grid.title, map.x, map.y)},
                         {"role", "img"},
                         {"aria-label", title}});
  for (std::size_t grade = 0; grade < grade_styles.size(); ++grade) {
    std::string path;
    for (std::size_t cell = 0; cell < map.cells.size(); ++cell) {
      if (static_cast<std::size_t>(map.cells[cell] - ErrorMap::good) != grade) continue;
      // Equal neighbours in a row are one rectangle.
      const std::size_t first = cell;
      while ((cell + 1) % map.side() != 0 && map.cells[cell + 1] == map.cells[first]) ++cell;
      path += fmt::format("M{0:.0f} {1:.0f}H{2:.0f}V{3:.0f}H{0:.0f}z", x(first % map.side()),
                          y(cell / map.side()), x(cell % map.side(), 1), y(cell / map.side(), 1));
    }
    if (!path.empty()) svg.add("path", {{"d", path}, {"fill", grade_styles[grade].first}});
  }
  svg.add("path",
          {{"d", fmt::format("M{0} {1}H{2}V{3}H{0}z", Frame::left, Frame::top, Frame::right, Frame::bottom)},
           {"style", "fill:none;stroke:var(--line,#d8dee4)"}});
  const std::size_t anchor = map.of_sizes ? 1 : ErrorMap::zero_cell;
  for (std::size_t cell = across.first; cell < across.end; ++cell) {
    if (across.has_label(cell, anchor))
      add_label(svg, grid.x_labels[cell], x(cell, 0.5), Frame::bottom + 14, "middle");
  }
  for (std::size_t cell = up.first; cell < up.end; ++cell) {
    if (up.has_label(cell, anchor))
      add_label(svg, grid.y_labels[cell], Frame::left - 5, y(cell, 0.5) + 4, "end");
  }
  add_label(svg, title, Frame::left, Frame::top - 7, "start");
  add_label(svg, map.x, (Frame::left + Frame::right) / 2, Frame::bottom + 30, "middle");
  svg.add_text(
      "text", map.y,
      {{"text-anchor", "middle"},
       {"transform", fmt::format("translate(11 {}) rotate(-90)", (Frame::top + Frame::bottom) / 2)}});
  add_grade_legend(svg);
}

}  // namespace ulpgate
