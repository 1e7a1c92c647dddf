// Joins findings whose evidence has one key, and gives each group its most telling sentence and case.
#include <ulpgate/reports/verdict/verdict.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

using Findings = std::vector<const Finding*>;

constexpr std::size_t most_regions_in_a_sentence = 2;

// Keys that `same_as` has joined lead to one of them.
class JoinedKeys {
 public:
  std::string leader_of(std::string key) const {
    for (auto next = leaders_.find(key); next != leaders_.end(); next = leaders_.find(key))
      key = next->second;
    return key;
  }
  void join(const std::string& a, const std::string& b) {
    const auto [first, second] = std::minmax({leader_of(a), leader_of(b)});
    if (first != second) leaders_[second] = first;
  }

 private:
  std::map<std::string, std::string> leaders_;
};

const std::string& key_of(const Finding& finding) {
  return finding.evidence.empty() ? finding.kind : finding.evidence[0].key;
}

bool is_realistic(const Finding& finding, const Result& result) {
  return finding.region == result.realistic_region ||
         (finding.region == any_region && finding.evidence.empty());
}

double realistic_share(const Evidence& evidence) {
  return static_cast<double>(evidence.realistic_failed) /
         static_cast<double>(std::max<std::uint64_t>(evidence.realistic_tried, 1));
}

// One for each key, the most telling first: that which was seen apart from its findings, and is most
// realistic. A stray access explains the wrong values that come with it.
std::vector<const Evidence*> evidence_among(const Findings& cases, const Result& result) {
  std::vector<const Evidence*> all;
  std::map<std::string, bool> has_realistic_finding;
  for (const Finding* finding : cases) {
    for (const Evidence& own : finding->evidence) {
      all.push_back(&own);
      has_realistic_finding[own.key] |= is_realistic(*finding, result);
    }
  }
  std::ranges::stable_sort(all, std::greater<>(), [&](const Evidence* one) {
    return std::tuple(!one->regions.empty(), realistic_share(*one), one->key == "out-of-bounds",
                      has_realistic_finding[one->key], !one->same_as.empty());
  });
  std::vector<const Evidence*> distinct;
  for (const Evidence* one : all) {
    if (std::ranges::count(distinct, one->key, &Evidence::key) == 0) distinct.push_back(one);
  }
  return distinct;
}

void say_how_realistic(const Evidence* evidence, const Findings& own, const Result& result, Cause& cause) {
  std::uint64_t in_the_sweep = 0;
  for (const Finding* finding : own) in_the_sweep += is_realistic(*finding, result) ? finding->failures : 0;
  // Such a failure is not of its inputs, whichever of them it happened to strike.
  if (evidence != nullptr && evidence->key.starts_with(unsteady_key)) {
    cause.is_realistic = true;
    if (in_the_sweep > 0) cause.realistic = "realistic inputs fail: " + counted(in_the_sweep, "time");
    return;
  }
  cause.is_realistic = in_the_sweep > 0 || (evidence != nullptr && evidence->realistic_failed > 0);
  if (result.realistic_region.empty() && evidence == nullptr) return;
  if (!cause.is_realistic) {
    cause.realistic = "no realistic input failed";
  } else if (evidence == nullptr) {
    cause.realistic = "realistic inputs fail: " + counted(in_the_sweep, "time");
  } else if (!evidence->realistic_where.empty()) {
    cause.realistic = "realistic inputs fail " + evidence->realistic_where;
  } else if (evidence->realistic_failed > 0) {
    cause.realistic = fmt::format("realistic inputs fail: {} of a sample of {}",
                                  percentage(realistic_share(*evidence)), grouped(evidence->realistic_tried));
  } else {
    cause.realistic =
        fmt::format("some realistic inputs fail: {} in the sweep, though none in a further sample of {}",
                    counted(in_the_sweep, "time"), grouped(evidence->realistic_tried));
  }
}

// A clue's failures are counted under findings whose worst case is of another cause.
Findings findings_behind(const Finding& clue, const Result& result) {
  Findings of_its_kind;
  Findings in_its_regions;
  for (const Finding& finding : result.findings) {
    if (finding.kind != clue.kind) continue;
    of_its_kind.push_back(&finding);
    if (std::ranges::count(clue.evidence.at(0).regions, finding.region) > 0)
      in_its_regions.push_back(&finding);
  }
  // A kernel's state may have spoilt every call of the sweep that would have shown it.
  for (const Finding& finding : result.findings) {
    if (of_its_kind.empty() && finding.recurrence != Recurrence::repeats &&
        std::ranges::count(clue.evidence.at(0).regions, finding.region) > 0)
      in_its_regions.push_back(&finding);
  }
  if (in_its_regions.empty() && of_its_kind.empty() && is_unsteady(result)) return {result.findings.data()};
  return in_its_regions.empty() ? of_its_kind : in_its_regions;
}

std::string circumstances_of(const Finding& finding, const std::vector<std::string>& regions) {
  if (finding.recurrence == Recurrence::race) return " on the case of a race";
  if (finding.recurrence == Recurrence::after_earlier_call) return " after the case's earlier calls";
  return regions.empty() ? "" : " in " + listed(regions, most_regions_in_a_sentence);
}

// Findings come in order of their errors, and before any clue.
Cause cause_from(const Findings& cases, const Findings& own, const Result& result) {
  const std::vector<const Evidence*> evidence = evidence_among(cases, result);
  Cause cause;
  std::vector<std::string> regions;
  for (const Finding* finding : own.empty() ? findings_behind(*cases[0], result) : own) {
    cause.waived = (cause.findings.empty() || cause.waived) && !finding->waiver.empty();
    cause.findings.push_back({finding->kind, finding->region});
    if (finding->region != any_region) regions.push_back(finding->region);
  }
  cause.best_case = **std::ranges::max_element(cases, {}, [&](const Finding* one) {
    return std::tuple(one->waiver.empty(), !evidence.empty() && key_of(*one) == evidence[0]->key,
                      std::ranges::count(own, one) > 0, is_realistic(*one, result));
  });
  say_how_realistic(evidence.empty() ? nullptr : evidence[0], own, result, cause);
  if (evidence.empty()) {
    cause.sentence = symptom_of(cases[0]->kind) + circumstances_of(*cases[0], regions);
    return cause;
  }
  cause.best_case.evidence.clear();
  cause.sentence = evidence[0]->sentence;
  cause.details = evidence[0]->details;
  for (const Evidence* other : std::span(evidence).subspan(1))
    cause.details.push_back("with it: " + other->sentence);
  return cause;
}

}  // namespace

bool is_unsteady(const Result& result) {
  return std::ranges::any_of(
      result.findings, [](const Finding& finding) { return finding.recurrence != Recurrence::repeats; });
}

std::vector<Cause> group_findings(const Result& result) {
  Findings cases;
  JoinedKeys keys;
  for (const std::vector<Finding>* list : {&result.findings, &result.clues}) {
    for (const Finding& finding : *list) {
      if (list == &result.clues && finding.evidence.empty()) continue;
      cases.push_back(&finding);
      for (const Evidence& evidence : finding.evidence) {
        for (const std::string& other : evidence.same_as) keys.join(evidence.key, other);
      }
    }
  }
  // Where the bound is too wide to show a fault, the same fault shows as noise or bias.
  for (const Finding& finding : result.findings) {
    const auto is_its_cause = [&](const Finding& other) {
      return other.kind == "accuracy" && (other.region == finding.region || is_realistic(other, result));
    };
    const auto cause = std::ranges::find_if(result.findings, is_its_cause);
    if (is_of_a_series(finding) && cause != result.findings.end()) keys.join(rounding_key, key_of(*cause));
  }
  std::vector<Cause> causes;
  while (!cases.empty()) {
    const std::string leader = keys.leader_of(key_of(*cases[0]));
    const auto others = std::stable_partition(cases.begin(), cases.end(), [&](const Finding* one) {
      return keys.leader_of(key_of(*one)) == leader;
    });
    const Findings group(cases.begin(), others);
    cases.erase(cases.begin(), others);
    Findings own = group;
    std::erase_if(own, [&](const Finding* one) {
      return std::ranges::any_of(result.clues, [one](const Finding& clue) { return &clue == one; });
    });
    if (Cause cause = cause_from(group, own, result); !cause.findings.empty())
      causes.push_back(std::move(cause));
  }
  std::ranges::stable_sort(causes, {},
                           [](const Cause& cause) { return std::pair(cause.waived, !cause.is_realistic); });
  return causes;
}

std::vector<Cause> causes_of(const Result& result) {
  return result.causes.empty() ? group_findings(result) : result.causes;
}

std::vector<std::pair<const Result*, Cause>> open_causes(const Report& report) {
  std::vector<std::pair<const Result*, Cause>> all;
  for (const Result& result : report.results) {
    for (Cause& cause : causes_of(result)) {
      if (!cause.waived) all.emplace_back(&result, std::move(cause));
    }
  }
  std::stable_partition(all.begin(), all.end(), [](const auto& one) { return one.second.is_realistic; });
  return all;
}

bool is_part_of(const Finding& finding, const Cause& cause) {
  return std::ranges::any_of(cause.findings, [&](const FindingName& name) {
    return name.kind == finding.kind && name.region == finding.region;
  });
}

}  // namespace ulpgate
