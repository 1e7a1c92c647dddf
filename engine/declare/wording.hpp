#pragma once

#include <ulpgate/engine/declare/operation.hpp>

// Calls in words, for people.
namespace ulpgate {

/// Such as "x = 1 2 3", or only the values that are not zero if those are few. A long array is cut short.
std::string describe_values(const ArraySpec& array, std::span<const double> values, const Sizes& sizes,
                            std::span<const double> remainders = {});

/// A line for each input, stride and quantity.
std::vector<std::string> describe_inputs(const Operation& operation, const Call& call);

}  // namespace ulpgate
