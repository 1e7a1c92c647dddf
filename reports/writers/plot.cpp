// Lays out a plot's axes, lines, marks and legend in SVG.
#include <ulpgate/reports/writers/plot.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ulpgate {
namespace {

constexpr double width = 560;
constexpr double left = 56;
constexpr double right = width - 22;
constexpr double band_middle = 11;
constexpr double band_height = 14;
constexpr double top = 22;
constexpr double bottom = 236;
constexpr double legend_top = bottom + 50;
constexpr double line_height = 16;

std::string number(double value) { return fmt::format("{:.1f}", value); }

double text_width(const std::string& text) { return 6.2 * static_cast<double>(text.size()); }

std::string colour_of(std::size_t index) {
  constexpr std::array fallbacks{"#0072b2", "#009e73", "#8250df", "#56b4e9",
                                 "#7a7a7a", "#d55e00", "#cc79a7", "#b8860b"};
  return fmt::format("var(--s{},{})", index % fallbacks.size(), fallbacks[index % fallbacks.size()]);
}

std::string stroke(const std::string& colour, double thickness, const char* dashes = "none") {
  return fmt::format(
      "fill:none;stroke:{};stroke-width:{};stroke-dasharray:{};stroke-linecap:round;stroke-linejoin:round",
      colour, thickness, dashes);
}

double part_of_the_way(double from, double to, double size) {
  return (std::log(size) - std::log(from)) / (std::log(to) - std::log(from));
}

double along_magnitudes(const Axis& axis, double size) {
  if (axis.edges.empty()) return part_of_the_way(axis.low, axis.high, size);
  const auto end = std::upper_bound(axis.edges.begin() + 1, axis.edges.end() - 1, size);
  return (static_cast<double>(end - axis.edges.begin() - 1) + part_of_the_way(*(end - 1), *end, size)) /
         static_cast<double>(axis.edges.size() - 1);
}

// From 0 to 1 along the axis. What lies beyond is drawn at the end.
double fraction(const Axis& axis, double value) {
  if (!axis.categories.empty()) return (value + 0.5) / static_cast<double>(axis.categories.size());
  const double size = axis.has_negatives ? std::abs(value) : value;
  const double along = along_magnitudes(axis, std::clamp(size, axis.low, axis.high));
  if (!axis.has_zero) return along;
  constexpr double room_for_zero = 0.045;
  const double zero = axis.has_negatives ? 0.5 : room_for_zero / 2;
  if (size <= 0) return zero;
  return zero + std::copysign(room_for_zero + along * (1 - zero - room_for_zero), value);
}

std::string power_label(int power) {
  return std::abs(power) < 4 ? fmt::format("{:g}", std::pow(10.0, power)) : fmt::format("1e{}", power);
}

// The roundest powers of ten come first, and each gets a tick if its label has room. `gap` is that room.
std::vector<Mark> uneven_ticks(const Axis& axis, int first, int last, double gap) {
  std::vector<Mark> ticks;
  if (axis.has_zero) ticks.push_back({0, "0"});
  const auto offer = [&](double value, const std::string& label) {
    if (value < axis.low * 0.999 || value / 1.001 > axis.high ||
        std::ranges::any_of(ticks, [&](const Mark& tick) {
          return std::abs(fraction(axis, tick.x) - fraction(axis, value)) < gap;
        }))
      return;
    ticks.push_back({value, label});
    if (axis.has_negatives) ticks.push_back({-value, "-" + label});
  };
  for (const int power : {0, last, first, 10, -10, 5, -5}) offer(std::pow(10.0, power), power_label(power));
  for (const int step : {50, 10, 2, 1}) {
    for (int power = first; power <= last; ++power) {
      if (power % step == 0) offer(std::pow(10.0, power), power_label(power));
    }
  }
  for (const double edge : {axis.high, axis.low}) offer(edge, fmt::format("{:.3g}", edge));
  return ticks;
}

std::vector<Mark> ticks_of(const Axis& axis, double gap) {
  std::vector<Mark> ticks;
  for (std::size_t i = 0; i < axis.categories.size(); i += 1 + (axis.categories.size() - 1) / 7) {
    ticks.push_back({static_cast<double>(i), axis.categories[i].substr(0, 10)});
  }
  if (!ticks.empty()) return ticks;
  const int first = static_cast<int>(std::ceil(std::log10(axis.low) - 1e-9));
  const int last = static_cast<int>(std::floor(std::log10(axis.high) + 1e-9));
  if (!axis.edges.empty()) return uneven_ticks(axis, first, last, gap);
  const int step = last - first > 80 ? 50 * (axis.has_negatives ? 2 : 1)
                                     : 1 + (last - first) / (axis.has_negatives ? 4 : 9);
  if (axis.has_zero) ticks.push_back({0, "0"});
  for (int power = first; power <= last; ++power) {
    const double value = std::pow(10.0, power);
    // The lowest label would run into zero's.
    if (power % step != 0 || (axis.has_zero && std::abs(fraction(axis, value) - fraction(axis, 0)) < 0.06))
      continue;
    const std::string label = power_label(power);
    ticks.push_back({value, label});
    if (axis.has_negatives) ticks.push_back({-value, "-" + label});
  }
  return ticks;
}

class Canvas {
 public:
  Canvas(const Plot& plot, Tag svg) : plot_(plot), svg_(svg) {}

  void draw_axes() const {
    std::string grid = fmt::format("M{} {}H{}V{}H{}Z", left, top, right, bottom, left);
    for (const Mark& tick : ticks_of(plot_.x, 44 / (right - left))) {
      grid += fmt::format("M{:.1f} {}V{}", x(tick.x), top, bottom);
      label(tick.label, x(tick.x), bottom + 14, "middle");
    }
    for (const Mark& tick : ticks_of(plot_.y, 22 / (bottom - top))) {
      grid += fmt::format("M{} {:.1f}H{}", left, y(tick.x), right);
      label(tick.label, left - 5, y(tick.x) + 4, "end");
    }
    svg_.add("path", {{"d", grid}, {"style", stroke("var(--line,#d8dee4)", 1)}});
    label(plot_.x.label, (left + right) / 2, bottom + 30, "middle");
    svg_.add_text("text", plot_.y.label,
                  {{"text-anchor", "middle"},
                   {"transform", fmt::format("translate(11 {}) rotate(-90)", (top + bottom) / 2)}});
  }

  // Each line starts at its own label, and the labels step down towards the side they point to, so that
  // no line crosses one.
  void draw_marks() const {
    const auto overflows = [&](const Mark& mark) { return x(mark.x) + text_width(mark.label) > right; };
    const bool leftwards = std::ranges::any_of(plot_.marks, overflows);
    std::vector<Mark> marks = plot_.marks;
    std::ranges::sort(marks, {}, [&](const Mark& mark) { return leftwards ? -mark.x : mark.x; });
    const double direction = leftwards ? -1 : 1;
    double row = 0;
    double reach = -width;
    for (const Mark& mark : marks) {
      const double at = x(mark.x);
      if (direction * at > reach) row = 0;
      reach = std::max(reach, direction * at + text_width(mark.label) + 8);
      const double start = top + 13 * std::fmod(row++, 6);
      const bool flipped = leftwards && at - text_width(mark.label) > left;
      svg_.add("path", {{"d", fmt::format("M{:.1f} {}V{}", at, start + 3, bottom)},
                        {"style", stroke("var(--faint,#57606a)", 1, "2 3")}});
      label(mark.label, at + (flipped ? -4 : 4), start + 12, flipped ? "end" : "start");
    }
  }

  // A point with no neighbour is a thicker stroke of no length, which its round cap makes a dot.
  void draw_line(const std::vector<Point>& points, bool joined, const std::string& style) const {
    const auto is_drawn = [&](std::size_t i) { return i < points.size() && !std::isnan(points[i].y); };
    std::string line;
    std::string dots;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!is_drawn(i)) continue;
      const std::string place = fmt::format("{:.0f} {:.0f}", x(points[i].x), y(points[i].y));
      if (joined && is_drawn(i - 1)) {
        line += "L" + place;
      } else {
        (joined && !is_drawn(i + 1) ? dots : line) += "M" + place + "h0";
      }
    }
    svg_.add("path", {{"d", line}, {"style", style}});
    if (!dots.empty()) svg_.add("path", {{"d", dots}, {"style", style + ";stroke-width:4"}});
  }

  void draw_band() const {
    const auto has_lost = [](const Series& series) { return !series.lost.empty(); };
    if (std::ranges::none_of(plot_.series, has_lost)) return;
    svg_.add(
        "path",
        {{"d", fmt::format("M{0} {1}H{2}v{3}H{0}z", left, band_middle - band_height / 2, right, band_height)},
         {"style", "fill:var(--fail-back,#ffe3e1)"}});
    label("NaN, inf", left - 5, band_middle + 4, "end");
    for (const Series& series : plot_.series) {
      std::string path;
      for (const double value : series.lost) path += fmt::format("M{:.0f} {}v8", x(value), band_middle - 4);
      if (!path.empty()) svg_.add("path", {{"d", path}, {"style", stroke(colour_of(series.colour), 2.5)}});
    }
  }

  void label(const std::string& text, double at_x, double at_y, const char* anchor) const {
    svg_.add_text("text", text, {{"x", number(at_x)}, {"y", number(at_y)}, {"text-anchor", anchor}});
  }

 private:
  double x(double value) const { return left + fraction(plot_.x, value) * (right - left); }
  double y(double value) const { return bottom - fraction(plot_.y, value) * (bottom - top); }

  const Plot& plot_;
  Tag svg_;
};

struct Key {
  std::string name;
  std::string style;
  Point place;
};

std::vector<Key> lay_out_legend(const Plot& plot) {
  std::vector<Key> keys;
  for (const Series& series : plot.series)
    keys.push_back({series.name.substr(0, 60), stroke(colour_of(series.colour), series.joined ? 1.6 : 7)});
  if (!plot.budget.empty()) keys.push_back({"budget", stroke("var(--ink,#1c2128)", 1.2, "6 4")});
  Point next{left, legend_top};
  for (Key& key : keys) {
    const double size = 32 + text_width(key.name);
    if (next.x + size > width && next.x > left) next = {left, next.y + line_height};
    key.place = next;
    next.x += size;
  }
  return keys;
}

}  // namespace

Axis decades_around(const std::string& label, const std::vector<Series>& series, double Point::*coordinate,
                    double low, double high) {
  for (const Series& one : series) {
    for (const Point& point : one.points) {
      const double value = point.*coordinate;
      if (!std::isfinite(value) || value <= 0) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
  const double first = std::floor(std::log10(std::clamp(low, 1e-300, 1e300)));
  return {label, std::pow(10, first),
          std::pow(10, std::max(first + 1, std::ceil(std::log10(std::clamp(high, 1e-300, 1e300)))))};
}

void draw(const Plot& plot, Tag parent) {
  const std::vector<Key> keys = lay_out_legend(plot);
  const double height = (keys.empty() ? legend_top : keys.back().place.y) + 8;
  const Tag svg = parent.add("svg", {{"xmlns", "http://www.w3.org/2000/svg"},
                                     {"viewBox", fmt::format("0 0 {} {}", width, height)},
                                     {"style", "font:11px system-ui,sans-serif;background:var(--paper,#fff)"},
                                     {"data-topic", plot.x.label},
                                     {"role", "img"},
                                     {"aria-label", plot.y.label + " against " + plot.x.label}});
  const Canvas canvas(plot, svg);
  canvas.draw_axes();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const bool is_budget = i == plot.series.size();
    const bool joined = is_budget || plot.series[i].joined;
    canvas.draw_line(is_budget ? plot.budget : plot.series[i].points, joined, keys[i].style);
    svg.add("path", {{"d", fmt::format("M{:.1f} {}h{}", keys[i].place.x + (joined ? 0 : 8),
                                       keys[i].place.y - 4, joined ? 16 : 0)},
                     {"style", keys[i].style}});
    canvas.label(keys[i].name, keys[i].place.x + 21, keys[i].place.y, "start");
  }
  canvas.draw_band();
  canvas.draw_marks();
}

}  // namespace ulpgate
