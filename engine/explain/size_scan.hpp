// The experiment on sizes: at which sizes, and at which places within a call, a kernel fails, in words.
#pragma once

#include <ulpgate/engine/explain/census.hpp>

namespace ulpgate {

/// Whether each size that was tried failed.
using SizeOutcomes = std::map<std::size_t, bool>;

struct SizeRule {
  /// The least size that fails by it.
  std::size_t onset = 0;
  /// Such as "513 <= cols <= 1023" or "n is no multiple of 8". Empty if all sizes failed.
  std::string text;
};

/// One rule that fits every outcome, or two ranges that do, in ascending order. Otherwise there is none.
std::vector<SizeRule> rules_of_sizes(const std::string& name, SizeOutcomes outcomes);

/// For each size that failed, the places along it that did, in ascending order.
using FailingPlaces = std::map<std::size_t, std::vector<std::size_t>>;

/// Such as "only the last n mod 8 items". Empty if no simple rule fits, or if all places fail.
std::string rule_of_places(const std::string& name, const std::string& noun, const FailingPlaces& places);

/// What realistic inputs show of one symptom along one size, with the others held.
struct SizeScan {
  /// Given an item, the calls repeat that instead.
  SizeScan(const Census& census, Runner& runner, const std::string& symptom, const Sizes& held,
           std::size_t axis, const Call* item = nullptr);

  /// As `rules_of_sizes` and `rule_of_places` give them.
  std::vector<SizeRule> rules;
  std::string places;
  /// The worst failure of each call that had one.
  std::vector<Observation> failures;
};

}  // namespace ulpgate
