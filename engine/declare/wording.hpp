// Calls in words, for people.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// With the fewest digits that the element needs.
std::string value_text(Element element, double value, double remainder = 0);

/// Such as "u[2][1]", for a place among the values of one item's result. The shapes are fixed.
std::string result_value_name(const Operation& operation, std::size_t value);

/// Such as "rows = 2, cols = 513".
std::string sizes_text(const Operation& operation, const Call& call);

/// Such as "x = 1 2 3", or only the values that are not zero if those are few. A long array is cut short.
std::string describe_values(const ArraySpec& array, std::span<const double> values, const Sizes& sizes,
                            std::span<const double> remainders = {});

/// A line for each input, stride and quantity of a call that has no period.
std::vector<std::string> describe_inputs(const Operation& operation, const Call& call);

}  // namespace ulpgate
