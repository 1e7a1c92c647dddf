// Words each cluster of failures as a cause, and links a NaN to the lost digits that lead to it.
#include <ulpgate/engine/explain/value_causes.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t most_named_regions = 3;
constexpr double nearly_all = 0.9;
constexpr double widespread = 0.5;

double ratio(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

// Those with a failure, and the share that fails in each, from the largest down.
std::vector<std::pair<double, std::string>> failing_regions(const Cluster& cluster, const Census& census) {
  std::map<std::string, std::pair<std::size_t, std::size_t>> counts;
  for (const Observation& observation : census.observations) {
    for (const std::string& region : census.regions_of(observation)) ++counts[region].second;
  }
  for (const Observation* failure : cluster.failures) {
    for (const std::string& region : census.regions_of(*failure)) ++counts[region].first;
  }
  std::vector<std::pair<double, std::string>> regions;
  for (const auto& [name, count] : counts) {
    if (count.first > 0) regions.emplace_back(ratio(count.first, count.second), name);
  }
  std::ranges::stable_sort(regions, std::greater<>(), &std::pair<double, std::string>::first);
  return regions;
}

std::string conditions_of(const Cluster& cluster, const Census& census, Runner& runner) {
  const auto condition = [&](const Interval& interval) { return condition_of(interval, census, runner); };
  const std::vector<std::string> conditions = mapped(cluster.intervals, condition);
  return fmt::format("{}{}", fmt::join(conditions, ", or "),
                     cluster.narrowed ? " and " + condition(*cluster.narrowed) : "");
}

double share_in_intervals(const Cluster& cluster) {
  std::size_t tried = 0;
  for (const Interval& interval : cluster.intervals) tried += cluster.narrowed.value_or(interval).tried;
  return ratio(cluster.failures.size(), tried);
}

// Where nearly all realistic inputs fail, and most others, a condition only says what is spared.
void word_sentence(const Cluster& cluster, const Census& census, Runner& runner, Evidence& evidence) {
  const std::string what = what_goes_wrong(cluster.failures);
  const double share = ratio(cluster.failures.size(), census.observations.size());
  const bool is_general =
      share > widespread && ratio(evidence.realistic_failed, evidence.realistic_tried) >= nearly_all;
  const std::string condition = conditions_of(cluster, census, runner);
  if (is_general || (condition.empty() && evidence.regions.size() > most_named_regions)) {
    evidence.sentence = share >= nearly_all
                            ? fmt::format("{} on {} input", what, share == 1 ? "every" : "nearly every")
                            : fmt::format("{} in {} of all cases", what, percentage(share));
    if (is_general && share < nearly_all) {
      evidence.sentence =
          fmt::format("{} on {} realistic input, and in {} of all cases", what,
                      evidence.realistic_failed == evidence.realistic_tried ? "every" : "nearly every",
                      percentage(share));
    }
    // An array's extremes say only where a wrong result is too small to tell.
    const Operation& operation = census.sweep.operation();
    if (cluster.is_sharp && (census.features[cluster.intervals[0].feature].input ||
                             (operation.has_item_results() && !operation.has_sized_shapes())))
      evidence.details.push_back("only when " + condition);
  } else if (condition.empty()) {
    evidence.sentence =
        fmt::format("{} on some inputs in {}", what, listed(evidence.regions, most_named_regions));
  } else if (cluster.is_sharp) {
    evidence.sentence = fmt::format("{} when {}", what, condition);
  } else {
    evidence.sentence = fmt::format("{} in {} of the cases where {}", what,
                                    percentage(share_in_intervals(cluster)), condition);
  }
}

// A wrong sign points at one line of code, and errors of other sorts around it would blur its condition.
void add_wrong_signs(const Cluster& cluster, const Census& census, Runner& runner, Evidence& evidence) {
  const auto flipped =
      static_cast<std::size_t>(std::ranges::count_if(cluster.failures, has_only_the_wrong_sign));
  if (flipped == 0 || (cluster.is_sharp && flipped == cluster.failures.size())) return;
  Observations cases = cluster.failures;
  for (const Observation& observation : census.observations) {
    if (observation.kind.empty()) cases.push_back(&observation);
  }
  const std::optional<Interval> run = run_nearest_to_zero(cases, census.features, has_only_the_wrong_sign);
  if (!run) return;
  std::string text =
      fmt::format("{} when {}{}", symptom_of(fault_kind::sign), condition_of(*run, census, runner),
                  run->failures.size() < flipped ? ", and elsewhere" : "");
  // It does not lead where realistic inputs often fail in another way.
  constexpr double seldom = 0.02;
  const auto others =
      static_cast<std::size_t>(std::ranges::count_if(cluster.failures, [&](const Observation* one) {
        return one->is_realistic && !has_only_the_wrong_sign(one);
      }));
  if (others == 0 || ratio(others, evidence.realistic_tried) < seldom)
    text = "over all inputs: " + std::exchange(evidence.sentence, text);
  evidence.details.insert(evidence.details.begin(), std::move(text));
}

Evidence evidence_for(const Cluster& cluster, const Census& census, Runner& runner) {
  Evidence evidence{.details = shape_of_errors(cluster, census)};
  evidence.realistic_tried =
      static_cast<std::uint64_t>(std::ranges::count(census.observations, true, &Observation::is_realistic));
  evidence.realistic_failed =
      static_cast<std::uint64_t>(std::ranges::count(cluster.failures, true, &Observation::is_realistic));
  std::vector<std::string> shares;
  for (const auto& [share, name] : failing_regions(cluster, census)) {
    evidence.regions.push_back(name);
    if (shares.size() < most_named_regions && name != found_region)
      shares.push_back(fmt::format("'{}' ({})", name, percentage(share)));
  }
  word_sentence(cluster, census, runner, evidence);
  add_wrong_signs(cluster, census, runner, evidence);
  const Feature* sharp = cluster.is_sharp ? &census.features[cluster.intervals[0].feature] : nullptr;
  if (ratio(cluster.failures.size(), census.observations.size()) <= widespread && !shares.empty() &&
      (sharp == nullptr || (!sharp->input && sharp->sort != Feature::Sort::flag)))
    evidence.details.push_back(fmt::format("most often in {}", fmt::join(shares, ", ")));
  return evidence;
}

// A fault often loses its digits first and turns NaN only further on. A NaN in a place of its own is another.
bool leads_to(const ValueCause& wrong, const ValueCause& lost, const Census& census) {
  constexpr std::ptrdiff_t most_passes_between = 8;
  if (!lost.cluster.is_sharp) {
    return std::ranges::find_first_of(lost.evidence.regions, wrong.evidence.regions) !=
               lost.evidence.regions.end() &&
           std::ranges::any_of(wrong.cluster.failures,
                               [](const Observation* one) { return one->used > gross_error; });
  }
  for (const Interval& interval : lost.cluster.intervals) {
    const auto value = [&](const Observation* one) { return one->values[interval.feature]; };
    const double low = value(interval.failures.front());
    const double high = value(interval.failures.back());
    // The wrong values nearest to the interval, on either side.
    std::array<const Observation*, 2> nearest{};
    for (const Observation* one : wrong.cluster.failures) {
      if (value(one) <= low && (nearest[0] == nullptr || value(one) > value(nearest[0]))) nearest[0] = one;
      if (value(one) >= high && (nearest[1] == nullptr || value(one) < value(nearest[1]))) nearest[1] = one;
    }
    for (const Observation* one : nearest) {
      // One that has lost half of its digits is on its way to losing all.
      if (one == nullptr || one->error * std::sqrt(epsilon(census.sweep.operation().format)) < 1) continue;
      const auto lies_between = [&](const Observation& other) {
        return other.kind.empty() && std::min(value(one), high) < value(&other) &&
               value(&other) < std::max(value(one), low);
      };
      if (std::ranges::count_if(census.observations, lies_between) <= most_passes_between) return true;
    }
  }
  return false;
}

void add_steps(std::vector<ValueCause>& causes, const Census& census, Runner& runner) {
  const Operation& operation = census.sweep.operation();
  if (std::ranges::count(causes, fault_kind::accuracy, &ValueCause::symptom) == 0) return;
  for (const auto& step : steps_at_cutoffs(census, runner)) {
    const auto fails_beside_it = [&](const ValueCause& cause) {
      return std::ranges::any_of(all_sides, [&](Side side) {
        return std::ranges::count(cause.evidence.regions, cutoff_name(operation.cutoffs[step.first], side)) >
               0;
      });
    };
    const auto cause = std::ranges::find_if(causes, fails_beside_it);
    if (cause == causes.end()) continue;
    cause->evidence.details.push_back(step.second);
    // With no sharp condition, the steps are the best pointer to the code.
    if (cause->cluster.is_sharp) continue;
    const std::string lead = ", with a step at ";
    std::string& sentence = cause->evidence.sentence;
    sentence += (sentence.find(lead) == std::string::npos ? lead : " and at ") +
                cutoff_name(operation.cutoffs[step.first]);
  }
}

}  // namespace

std::vector<ValueCause> find_value_causes(const Census& census, Runner& runner) {
  std::vector<ValueCause> causes;
  for (const std::string symptom : {fault_kind::accuracy, fault_kind::not_finite}) {
    Observations cases;
    for (const Observation& observation : census.observations) {
      if (observation.kind.empty() || observation.symptom == symptom) cases.push_back(&observation);
    }
    for (Cluster& cluster : find_clusters(cases, census.features)) {
      Evidence evidence = evidence_for(cluster, census, runner);
      evidence.key = fmt::format("{} {}", symptom, causes.size());
      causes.push_back({symptom, std::move(cluster), std::move(evidence)});
    }
  }
  for (ValueCause& lost : causes) {
    for (const ValueCause& wrong : causes) {
      if (lost.symptom == fault_kind::not_finite && wrong.symptom == fault_kind::accuracy &&
          leads_to(wrong, lost, census)) {
        lost.evidence.same_as.push_back(wrong.evidence.key);
        // An infinity of the wrong sign is one more wrong sign.
        if (std::ranges::all_of(lost.cluster.failures, has_only_the_wrong_sign))
          lost.evidence = wrong.evidence;
      }
    }
  }
  add_steps(causes, census, runner);
  return causes;
}

}  // namespace ulpgate
