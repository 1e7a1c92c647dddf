// The causes that need both a value and a place, as when only a kernel's vector loop or its tail mishandles
// some inputs.
#pragma once

#include <map>

#include <ulpgate/engine/explain/value_causes.hpp>

namespace ulpgate {

/// Fills calls with one failing item to find the sizes, and takes a census at the least to find the values.
class PathCauses {
 public:
  /// `causes` are those of the census.
  PathCauses(const Census& census, const std::vector<ValueCause>& causes, Runner& runner)
      : census_(census), causes_(causes), runner_(runner) {}

  /// For one failing result of a call. Empty if its values or the call's size explain it alone.
  std::optional<Evidence> evidence_for(const std::string& symptom, const Call& call, std::size_t result);

 private:
  struct CensusAtASize {
    CensusAtASize(const Sweep& sweep, Runner& runner, std::size_t count)
        : census(sweep, runner, Sizes{count}), causes(find_value_causes(census, runner)) {}
    Census census;
    std::vector<ValueCause> causes;
  };

  std::vector<std::string> symptoms_of(const Call& item, std::size_t count);
  bool spares_a_realistic_item(std::size_t count);
  const std::vector<ValueCause>& causes_at(std::size_t count);

  const Census& census_;
  const std::vector<ValueCause>& causes_;
  Runner& runner_;
  std::map<std::size_t, CensusAtASize> other_censuses_;
  std::vector<std::pair<const ValueCause*, Evidence>> known_;
  int scans_ = 0;
};

}  // namespace ulpgate
