// What the text of an elementwise formula says of one output's values, whatever the inputs are.
#pragma once

#include <vector>

#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::formula {

/// An input that only multiplies or divides: each term of the output has a power of it between these.
struct Factor {
  /// Its place in Formula::inputs().
  std::size_t input = 0;
  double least_power = 0;
  double most_power = 0;
};

struct ShapeOfValues {
  /// No value lies outside these, which may be infinite.
  double lowest = 0;
  double highest = 0;
  std::vector<Factor> factors;
};

/// `output` is a place in Formula::outputs().
ShapeOfValues shape_of_values(const Formula& formula, std::size_t output);

}  // namespace ulpgate::formula
