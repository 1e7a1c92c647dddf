// Arithmetic on extents, which keeps their text, and an array's extents, names and layout at a call's sizes.
#include <ulpgate/engine/declare/call.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/extent.hpp>

namespace ulpgate {
namespace {

using Arithmetic = std::size_t (*)(std::size_t, std::size_t);

std::string operand(const Extent& extent) {
  return extent.text().find(' ') == std::string::npos ? extent.text() : "(" + extent.text() + ")";
}

Extent combined(const Extent& a, const std::string& sign, const Extent& b, Arithmetic apply) {
  return {operand(a) + sign + operand(b),
          [=](const Sizes& sizes) { return apply(a.of(sizes), b.of(sizes)); }};
}

}  // namespace

bool ArraySpec::is_sized() const {
  return std::ranges::any_of(item_axes(), [](const Extent& axis) { return !axis.fixed(); });
}

std::vector<std::size_t> ArraySpec::extents(const Sizes& sizes) const {
  return mapped(axes, [&](const Extent& axis) { return axis.of(sizes); });
}

std::vector<std::size_t> ArraySpec::seen_extents(const Sizes& sizes) const {
  std::vector<std::size_t> seen = extents(sizes);
  if (is_split) seen.erase(seen.begin());
  return seen;
}

std::size_t ArraySpec::row_length(const Sizes& sizes) const {
  return parts() * (rank() > (is_split ? 1 : 0) ? axes[rank() - 1].of(sizes) : 1);
}

std::size_t ArraySpec::size(const Sizes& sizes) const {
  std::size_t values = 1;
  for (const Extent& axis : item_axes()) values *= axis.of(sizes);
  return values;
}

double ArraySpec::values(const Sizes& sizes) const {
  double values = 1;
  for (const Extent& axis : axes) values *= static_cast<double>(axis.of(sizes));
  return values;
}

std::string type_name(const ArraySpec& array) {
  return array.is_complex ? fmt::format("complex{}", 16 * size_of(array.element))
                          : std::string(type_of(array.element).name);
}

std::string element_name(const std::string& array, std::span<const std::size_t> extents, std::size_t index) {
  std::string indices;
  for (std::size_t axis = extents.size(); axis > 1; --axis) {
    const std::size_t extent = std::max<std::size_t>(extents[axis - 1], 1);
    indices = fmt::format("[{}]{}", index % extent, indices);
    index /= extent;
  }
  return extents.empty() ? array : fmt::format("{}[{}]{}", array, index, indices);
}

// A single number lies as one row of one value. As BLAS has it, even rows without values are one apart.
ArrayLayout Call::layout(ArrayId array, const ArraySpec& spec) const {
  ArrayLayout layout{spec.axes.empty() ? std::vector<std::size_t>{1} : spec.extents(sizes)};
  layout.steps.resize(layout.extents.size());
  std::int64_t tight = 1;
  for (std::size_t axis = layout.extents.size(); axis-- > 0;) {
    const auto given = std::ranges::find_if(
        strides, [&](const Stride& one) { return one.array == array && one.axis == axis; });
    const auto parts = static_cast<std::int64_t>(axis < spec.rank() ? spec.parts() : 1);
    layout.steps[axis] = given != strides.end()
                             ? std::clamp(given->step, -INT64_MAX / parts, INT64_MAX / parts) * parts
                             : std::max(tight, parts);
    if (axis > 0)
      tight = (given != strides.end() ? std::abs(layout.steps[axis]) : tight) *
              static_cast<std::int64_t>(layout.extents[axis]);
  }
  return layout;
}

std::size_t Call::pitch(ArrayId array, const ArraySpec& spec) const {
  const auto given = std::ranges::find_if(
      strides, [&](const Stride& one) { return one.array == array && one.axis == spec.axes.size(); });
  return given != strides.end() ? static_cast<std::size_t>(given->step) : size_of(spec.element);
}

void Column::set_exact(Element element, std::size_t index, long double value) {
  values[index] = round_to(element, static_cast<double>(value));
  if (value != values[index]) remainders.resize(values.size());
  if (!remainders.empty()) remainders[index] = static_cast<double>(value - values[index]);
}

Extent operator+(const Extent& a, const Extent& b) {
  return combined(a, " + ", b, [](std::size_t x, std::size_t y) { return x + y; });
}

Extent operator-(const Extent& a, const Extent& b) {
  return combined(a, " - ", b, [](std::size_t x, std::size_t y) { return x - std::min(x, y); });
}

Extent operator*(const Extent& a, const Extent& b) {
  return combined(a, " * ", b, [](std::size_t x, std::size_t y) { return x * y; });
}

Extent operator/(const Extent& a, const Extent& b) {
  return combined(a, " / ", b, [](std::size_t x, std::size_t y) { return y == 0 ? 0 : x / y; });
}

}  // namespace ulpgate
