// What realistic inputs show of one symptom along one size, with the others held.
#pragma once

#include <ulpgate/engine/explain/census.hpp>
#include <ulpgate/engine/explain/size_patterns.hpp>

namespace ulpgate {

struct SizeScan {
  SizeScan(const Census& census, Runner& runner, const std::string& symptom, const Sizes& held,
           std::size_t axis);

  /// As `rules_of_sizes` and `rule_of_places` give them.
  std::vector<SizeRule> rules;
  std::string places;
};

}  // namespace ulpgate
