// Checks a table's ranges, and merges those that overlap.
#include <algorithm>
#include <stdexcept>

#include <ulpgate/device/edges/kernels.hpp>

namespace ulpgate::edges {

Table::Table(std::vector<Range> ranges, std::optional<std::uint32_t> open_from)
    : blocks_(std::move(ranges)), edge_count_(2 * blocks_.size() + (open_from ? 1 : 0)) {
  if (open_from) blocks_.push_back({*open_from, UINT32_MAX});
  std::vector<Range> ascending = blocks_;
  std::ranges::sort(ascending, {}, &Range::low);
  for (const Range& range : ascending) {
    if (range.low > range.high) throw std::invalid_argument("edges: a range ends before it begins");
    if (covered_.empty() || range.low > covered_.back().high) covered_.push_back(range);
    covered_.back().high = std::max(covered_.back().high, range.high);
  }
}

const Table& Table::standard() {
  static const Table table({{11, 45}, {50, 90}, {91, 91}, {800, 801}, {818, 838}}, 900);
  return table;
}

std::uint32_t checked_count(std::size_t n) {
  if (n > UINT32_MAX) throw std::length_error("edges: places are 32 bits wide, so n must be under 2^32");
  return static_cast<std::uint32_t>(n);
}

}  // namespace ulpgate::edges
