// The numbers by which failing items are told from passing ones.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

/// A number that describes an item, and so may tell its failures from its passes.
struct Feature {
  /// Of two that do that equally well, the earlier sort is the plainer.
  enum class Sort { declared, magnitude, derived, flag };

  /// For a flag, which is 0 or 1: a condition, as in "x holds NaN".
  std::string name;
  std::function<double(Item)> of;
  Sort sort = Sort::declared;
  /// Set if it is the value, or the magnitude, of this input, which can then be varied alone.
  std::optional<ArrayId> input;
};

/// The declared quantities, the single numbers, their magnitudes, and the extremes of each array.
std::vector<Feature> features_of(const Operation& operation);

std::vector<double> values_of(const std::vector<Feature>& features, Item item);

}  // namespace ulpgate
