#include <ulpgate/engine/declare/call.hpp>

#include <fmt/format.h>

#include <functional>
#include <numeric>

namespace ulpgate {

std::size_t ArraySpec::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

std::size_t ArraySpec::size(const Sizes& sizes) const {
  std::size_t values = size();
  for (const Extent& extent : extents) values *= extent.of(sizes);
  return values;
}

std::vector<std::size_t> ArraySpec::axes(const Sizes& sizes) const {
  std::vector<std::size_t> all = shape;
  for (const Extent& extent : extents) all.push_back(extent.of(sizes));
  if (has_items()) all.insert(all.begin(), sizes[0]);
  return all;
}

std::string element_name(const ArraySpec& array, std::size_t index, const Sizes& sizes) {
  const std::vector<std::size_t> axes = array.axes(sizes);
  std::string indices;
  for (std::size_t axis = axes.size(); axis > 1; --axis) {
    const std::size_t extent = std::max<std::size_t>(axes[axis - 1], 1);
    indices = fmt::format("[{}]{}", index % extent, indices);
    index /= extent;
  }
  return axes.empty() ? array.name : fmt::format("{}[{}]{}", array.name, index, indices);
}

Sizes Call::sizes() const {
  Sizes all(1 + other_sizes.size(), count);
  std::ranges::copy(other_sizes, all.begin() + 1);
  return all;
}

void Column::set_exact(Element element, std::size_t index, long double value) {
  values[index] = round_to(element, static_cast<double>(value));
  if (value != values[index]) remainders.resize(values.size());
  if (!remainders.empty()) remainders[index] = static_cast<double>(value - values[index]);
}

}  // namespace ulpgate
