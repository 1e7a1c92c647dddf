// Joins a condition on values to a rule of sizes, where neither alone tells the failures from the passes.
#include <ulpgate/engine/explain/path_causes.hpp>

#include <algorithm>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/explain/size_scan.hpp>
#include <ulpgate/engine/generate/sizes.hpp>

namespace ulpgate {
namespace {

// Each may take a census, which is as dear as a quick sweep.
constexpr int most_path_scans = 3;
// A census in longer calls has too few of them for its regions.
constexpr std::size_t longest_census_call = 128;
constexpr std::size_t realistic_items_to_try = 12;

}  // namespace

std::vector<std::string> PathCauses::symptoms_of(const Call& item, std::size_t count) {
  const Operation& operation = census_.sweep.operation();
  return Prober(operation, runner_, 1).symptoms_of(repeat_items(operation, item, count));
}

bool PathCauses::spares_a_realistic_item(std::size_t count) {
  std::size_t tried = 0;
  for (const Observation& observation : census_.observations) {
    if (!observation.is_realistic || !observation.kind.empty()) continue;
    const Call item = select_items(census_.sweep.operation(), census_.batches[observation.batch].call,
                                   std::array{observation.result});
    const std::vector<std::string> symptoms = symptoms_of(item, count);
    if (symptoms.empty()) return true;
    if (++tried == realistic_items_to_try || !std::ranges::all_of(symptoms, is_of_values)) break;
  }
  return false;
}

const std::vector<ValueCause>& PathCauses::causes_at(std::size_t count) {
  return other_censuses_.try_emplace(count, census_.sweep, runner_, count).first->second.causes;
}

std::optional<Evidence> PathCauses::evidence_for(const std::string& symptom, const Call& call,
                                                 std::size_t result) {
  const Operation& operation = census_.sweep.operation();
  if (!census_.passing_items || operation.sizes.size() != 1 || operation.most_shapes > 0 ||
      !is_of_values(symptom) || !call.strides.empty() || !sizes_are_valid(operation, {1}))
    return {};
  const Call item = select_items(operation, call, std::array{result});
  const auto fails_at = [&](std::size_t count) {
    return std::ranges::count(symptoms_of(item, count), symptom) > 0;
  };
  const bool is_in_the_census = fails_at(census_.sizes[0]);
  if ((is_in_the_census && fails_at(1)) || !fails_at(call.count()) || !spares_a_realistic_item(call.count()))
    return {};

  const std::vector<double> values = values_of(census_.features, Item(item, 0));
  const auto holds_it = [&](const ValueCause& cause) {
    return cause.symptom == symptom && (cause.cluster.intervals.empty() || cause.cluster.holds(values));
  };
  for (const auto& [cause, evidence] : known_) {
    if (holds_it(*cause) && fails_at(static_cast<std::size_t>(evidence.onset.value))) return evidence;
  }
  if (scans_++ >= most_path_scans) return {};
  const SizeScan scan(census_, runner_, symptom, call.sizes, 0, &item);
  if (scan.rules.size() != 1 || scan.rules[0].text.empty()) return {};
  const auto& [onset, rule] = scan.rules[0];
  if (!is_in_the_census && onset > longest_census_call) return {};
  const std::vector<ValueCause>& causes = is_in_the_census ? causes_ : causes_at(onset);
  const auto cause = std::ranges::find_if(causes, holds_it);
  if (cause == causes.end()) return {};

  Evidence evidence = cause->evidence;
  evidence.sentence += ", in calls where " + rule;
  if (!scan.places.empty()) evidence.details.push_back(scan.places);
  evidence.onset = {operation.sizes[0].name, static_cast<std::int64_t>(onset)};
  // Another census numbers its causes anew, and what fails at just these sizes is of one piece of code.
  if (!is_in_the_census) {
    evidence.key += " where " + rule;
    evidence.same_as = {rule};
  }
  known_.emplace_back(&*cause, evidence);
  return evidence;
}

}  // namespace ulpgate
