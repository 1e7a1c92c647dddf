#pragma once

#include <ulpgate/engine/explain/size_patterns.hpp>
#include <ulpgate/engine/explain/survey.hpp>

namespace ulpgate {

/// What realistic inputs show of one symptom along one size, with the others held.
struct SizeScan {
  SizeScan(const Survey& survey, Runner& runner, const std::string& symptom, const Sizes& held,
           std::size_t axis);

  /// As `rules_of_sizes` and `rule_of_places` give them.
  std::vector<SizeRule> rules;
  std::string places;
};

}  // namespace ulpgate
