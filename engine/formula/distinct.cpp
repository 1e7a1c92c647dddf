// Pushes equal values up one by one, and then back down from the end of the range.
#include <ulpgate/engine/formula/distinct.hpp>

#include <algorithm>
#include <cmath>

namespace ulpgate::derived {
namespace {

// The next value up (1) or down (-1), past the magnitudes that are not swept.
double next_value(const Range& range, double value, int way) {
  if (value == (way > 0 ? range.upper : range.lower)) return value;
  const double next = from_ordinal(range.element, to_ordinal(range.element, value) + way);
  const double gap = std::max(range.least_magnitude, round_to(range.element, range.swept.smallest));
  if (std::abs(next) >= gap) return next;
  return way * value < 0 && range.holds(0) ? 0 : range.nearest_to(way * gap);
}

}  // namespace

bool are_distinct(std::span<const double> row) {
  std::vector<double> values(row.begin(), row.end());
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) == values.end();
}

void make_distinct(const Range& range, std::span<double> row) {
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (range.holds(row[i])) order.emplace_back(row[i], i);
  }
  std::ranges::sort(order);
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (order[i].first <= order[i - 1].first) order[i].first = next_value(range, order[i - 1].first, 1);
  }
  for (std::size_t i = order.size(); i-- > 1;) {
    if (order[i - 1].first >= order[i].first) order[i - 1].first = next_value(range, order[i].first, -1);
  }
  for (const auto& [value, place] : order) row[place] = value;
}

}  // namespace ulpgate::derived
