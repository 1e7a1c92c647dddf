// Small questions that domains and regions ask of an array.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace ulpgate {

using Values = std::span<const double>;

inline double largest_magnitude(Values values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

/// The largest magnitude over the smallest that is not zero.
inline double spread(Values values) {
  double smallest = HUGE_VAL;
  for (const double value : values) smallest = value == 0 ? smallest : std::min(smallest, std::abs(value));
  return largest_magnitude(values) / smallest;
}

inline bool all_between(Values values, double low, double high) {
  return std::ranges::all_of(values, [=](double value) { return low <= value && value <= high; });
}

inline std::size_t zeros_in(Values values) {
  return static_cast<std::size_t>(std::ranges::count(values, 0.0));
}

inline void multiply_by(std::span<double> values, double factor) {
  for (double& value : values) value *= factor;
}

template <std::size_t Size>
std::array<double, Size> magnitudes(Values values) {
  std::array<double, Size> sizes{};
  std::ranges::transform(values, sizes.begin(), [](double value) { return std::abs(value); });
  return sizes;
}

}  // namespace ulpgate
