// A sweep varies values and sizes at once, which finds faults and hides their reasons. Here each is varied
// alone. A finding comes of its sizes if realistic inputs of those sizes fail too, and otherwise of its
// values.
#include <ulpgate/engine/explain/explain.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/wording.hpp>
#include <ulpgate/engine/explain/path_causes.hpp>
#include <ulpgate/engine/explain/size_scan.hpp>
#include <ulpgate/engine/explain/value_causes.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

constexpr std::uint32_t realistic_tries = 3;
constexpr std::size_t least_alike_failures = 4;
constexpr std::int64_t far_stride = std::int64_t{1} << 24;

std::string key_of_sizes(const std::string& symptom) { return symptom + " at some sizes"; }

class Explainer {
 public:
  Explainer(const Sweep& sweep, Runner& runner, bool is_steady)
      : operation_(sweep.operation()),
        runner_(runner),
        is_steady_(is_steady),
        census_(sweep, runner, is_steady),
        causes_(find_value_causes(census_, runner)),
        paths_(census_, causes_, runner) {}

  Evidence evidence_for(const Finding& finding) {
    const Call call = load_case(operation_, finding.saved, "a finding's case");
    const std::string symptom = symptom_class(finding.kind);
    Witness witness{call, finding.region};
    // A hang would only be waited for again.
    if (symptom != fault_kind::hang) look_at(witness, symptom);
    Evidence evidence = evidence_of(symptom, witness);
    // Results that change from run to run are garbage, and whatever else that call shows comes of the same.
    if (std::ranges::count(witness.symptoms, fault_kind::unrepeatable) > 0 &&
        symptom != fault_kind::unrepeatable)
      evidence.same_as.emplace_back(fault_kind::unrepeatable);
    for (const std::string& other : witness.symptoms) {
      if (other != symptom && !is_of_values(other) && !fails_on_realistic_inputs(symptom, call) &&
          !fails_on_realistic_inputs(other, call))
        evidence.same_as.push_back(other);
    }
    return evidence;
  }

  std::vector<Finding> clues() {
    std::vector<Finding> found;
    for (const ValueCause& cause : causes_) {
      if (!cause.cluster.is_sharp && is_steady_) continue;
      const Observation& worst = **std::ranges::max_element(cause.cluster.failures, {}, &Observation::used);
      const Call repeated = census_.call_of(worst);
      const Call alone = call_of_result(operation_, repeated, 0);
      const bool alone_is_fair =
          !fails_on_realistic_inputs(cause.symptom, alone) || fails_by_value(cause.symptom);
      add_clue(alone_is_fair ? alone : repeated, cause.symptom, census_.regions_of(worst)[0], cause.evidence,
               found);
    }
    for (std::size_t axis = 0; axis < census_.sizes.size() && operation_.most_shapes == 0; ++axis) {
      if (!is_steady_ || fails_by_value(fault_kind::accuracy)) break;
      for (const SizeRule& rule : scan(fault_kind::accuracy, census_.sizes, axis).rules) {
        Sizes sizes = census_.sizes;
        sizes[axis] = rule.onset;
        const Call call = census_.realistic_call(sizes, 0).call;
        if (rule.text.empty() || !fails_on_realistic_inputs(fault_kind::accuracy, call)) continue;
        Witness witness{call, realistic_name()};
        look_at(witness, fault_kind::accuracy);
        std::optional<Evidence> evidence = evidence_of_a_path(fault_kind::accuracy, witness);
        if (!evidence) evidence = evidence_of_sizes(fault_kind::accuracy, call);
        if (evidence) add_clue(call, fault_kind::accuracy, realistic_name(), *evidence, found);
      }
    }
    return found;
  }

 private:
  struct Witness {
    const Call& call;
    std::string region;
    std::vector<std::string> symptoms;
    /// Of the result that failed worst, if there is one.
    std::vector<double> values;
    std::optional<std::size_t> result;
    Observation failure;
  };

  const std::string& realistic_name() const {
    return census_.sweep.regions()[census_.sweep.realistic_region()].name;
  }

  void look_at(Witness& witness, const std::string& symptom) {
    Prober(operation_, runner_, 1).run(witness.call, [&](const Trial& trial) {
      witness.symptoms = symptoms_in(trial);
      const Fault* fault = trial.worst_fault(symptom, symptom_class);
      if (fault == nullptr || !fault->result || witness.call.count() == 0) return;
      witness.values = values_of(census_.features, Item(witness.call, *fault->result));
      witness.result = fault->result;
      note_fault(operation_, trial, *fault, witness.failure);
    });
  }

  void add_clue(const Call& call, const std::string& symptom, const std::string& region,
                const Evidence& evidence, std::vector<Finding>& found) {
    Prober(operation_, runner_, 1).run(call, [&](const Trial& trial) {
      const Fault* fault = trial.worst_fault(symptom, symptom_class);
      if (fault == nullptr) return;
      Finding& clue = found.emplace_back(Finding{.kind = fault->kind,
                                                 .region = region,
                                                 .origin = region,
                                                 .error = fault->error,
                                                 .budget = fault->budget,
                                                 .detail = trial.explain(*fault),
                                                 .evidence = {evidence}});
      attach_case(operation_, runner_.name(), call, clue);
    });
  }

  // Then there are no sizes at which realistic inputs pass, to compare others with.
  bool fails_by_value(const std::string& symptom) const {
    std::size_t realistic = 0;
    std::size_t failed = 0;
    for (const Observation& observation : census_.observations) {
      realistic += observation.is_realistic ? 1 : 0;
      failed += observation.is_realistic && observation.symptom == symptom ? 1 : 0;
    }
    return !census_.passing_items && 2 * failed > realistic;
  }

  // With the sizes and strides of this call.
  bool fails_on_realistic_inputs(const std::string& symptom, const Call& call) {
    const auto [known, is_new] = on_realistic_inputs_.try_emplace({symptom, call.sizes, call.strides}, true);
    Prober prober(operation_, runner_, realistic_tries);
    for (std::uint32_t variant = 0; is_new && known->second && variant < realistic_tries; ++variant) {
      Batch batch = census_.realistic_call(call.sizes, variant);
      batch.call.strides = call.strides;
      known->second = !batch.is_void && batch.call.sizes == call.sizes &&
                      std::ranges::count(prober.symptoms_of(batch.call), symptom) > 0;
      if (census_.passing_items || symptom == fault_kind::hang) break;
    }
    return known->second;
  }

  const SizeScan& scan(const std::string& symptom, const Sizes& held, std::size_t axis) {
    return scans_.try_emplace({symptom, held, axis}, census_, runner_, symptom, held, axis).first->second;
  }

  std::vector<std::string> stride_conditions(const Call& call) const {
    std::vector<std::string> conditions;
    for (const auto& [array, axis, stride] : call.strides) {
      const std::string& name = operation_[array].name;
      std::string condition = stride < 0 ? name + " has a negative stride"
                              : stride < far_stride
                                  ? name + " has gaps"
                                  : fmt::format("{} has a stride as large as {}", name, stride);
      if (axis > 0 && stride > 0) condition = fmt::format("axis {} of {} has a step of its own", axis, name);
      if (axis == operation_[array].axes.size()) condition = name + "'s steps are no whole number of items";
      if (stride == 0) condition = name + " is broadcast";
      conditions.push_back(std::move(condition));
    }
    return conditions;
  }

  std::optional<Evidence> evidence_of_a_path(const std::string& symptom, const Witness& witness) {
    if (!is_steady_ || !witness.result) return {};
    return paths_.evidence_for(symptom, witness.call, *witness.result);
  }

  // Empty if no rule of sizes says more than the values do.
  std::optional<Evidence> evidence_of_sizes(const std::string& symptom, const Call& call) {
    Evidence evidence{.key = is_of_values(symptom) ? key_of_sizes(symptom) : symptom,
                      .realistic_tried = 1,
                      .realistic_failed = 1,
                      .realistic_where = "in such calls",
                      .regions = {realistic_name()}};
    std::vector<std::string> conditions = stride_conditions(call);
    const bool scans = conditions.empty() && symptom != fault_kind::hang;
    std::vector<std::string> irregular;
    Observations failures;
    for (std::size_t axis = 0; scans && axis < operation_.sizes.size(); ++axis) {
      const SizeScan& along = scan(symptom, call.sizes, axis);
      for (const Observation& failure : along.failures) failures.push_back(&failure);
      if (!along.places.empty()) evidence.details.push_back(along.places);
      if (along.rules.empty()) irregular.push_back(operation_.sizes[axis].name);
      if (along.rules.empty() || along.rules[0].text.empty()) continue;
      // Two ranges with passes between them are two faults.
      const bool is_of_the_second = along.rules.size() > 1 && call.sizes[axis] >= along.rules[1].onset;
      if (is_of_the_second) evidence.key += ", and again";
      conditions.push_back(along.rules[is_of_the_second ? 1 : 0].text);
      if (const auto onset = static_cast<std::int64_t>(along.rules[0].onset); onset > evidence.onset.value)
        evidence.onset = {operation_.sizes[axis].name, onset};
    }
    // A few failures share a value by chance.
    const std::string what = is_of_values(symptom) && failures.size() >= least_alike_failures
                                 ? what_goes_wrong(failures)
                                 : symptom_of(symptom);
    if (!conditions.empty()) {
      const std::string condition = fmt::format("{}", fmt::join(conditions, " and "));
      evidence.sentence = fmt::format("{} when {}", what, condition);
      if (!irregular.empty())
        evidence.sentence += fmt::format(", at some values of {}", fmt::join(irregular, " and "));
      evidence.same_as = {condition};
      return evidence;
    }
    const auto is_of_it = [&](const ValueCause& cause) {
      return cause.symptom == symptom && cause.evidence.realistic_failed > 0;
    };
    if (evidence.details.empty() && std::ranges::any_of(causes_, is_of_it)) return {};
    const bool is_irregular = !scans || !irregular.empty();
    evidence.sentence =
        what + (is_irregular ? " at some sizes, such as " + sizes_text(operation_, call) : " at every size");
    return evidence;
  }

  // A slight failure just outside the intervals is their fringe. A gross one would belie their sentence.
  static bool contradicts(const Witness& witness, const ValueCause& cause) {
    return witness.failure.used > gross_error && !cause.cluster.intervals.empty() &&
           !cause.cluster.holds(witness.values);
  }

  const ValueCause* value_cause_of(const std::string& symptom, const Witness& witness) const {
    const ValueCause* largest = nullptr;
    for (const ValueCause& cause : causes_) {
      if (cause.symptom != symptom) continue;
      if (cause.cluster.holds(witness.values)) return &cause;
      if (largest == nullptr || std::pair(!cause.cluster.is_sharp, cause.cluster.failures.size()) >
                                    std::pair(!largest->cluster.is_sharp, largest->cluster.failures.size()))
        largest = &cause;
    }
    // Only a lone item that is far wrong, outside an interval of one input in which all fail, is a fault of
    // its own.
    const bool stands_apart = largest != nullptr && largest->cluster.is_sharp &&
                              witness.failure.used > gross_error &&
                              census_.features[largest->cluster.intervals[0].feature].input &&
                              witness.call.count() == 1 && !operation_.has_sized_shapes();
    return stands_apart ? nullptr : largest;
  }

  // The census's causes show at its own sizes. A gross failure that no shrinking brought down to those is of
  // none of them.
  bool needs_larger_sizes(const Witness& witness) const {
    constexpr std::size_t small_size = 16;
    const Sizes sizes = witness.call.sizes;
    for (std::size_t i = 0; i < sizes.size() && witness.failure.used > gross_error; ++i) {
      if (sizes[i] > std::max(census_.sizes[i], small_size)) return true;
    }
    return false;
  }

  // For a failure that neither experiment met. A fault of sizes may need some values too.
  Evidence lone_evidence(const std::string& symptom, const Witness& witness, const ValueCause* nearest) {
    // "NaN or infinite" would be false of a number that stands where a NaN should.
    const std::string what = symptom == fault_kind::not_finite && witness.result
                                 ? what_goes_wrong({&witness.failure})
                                 : symptom_of(symptom);
    Evidence evidence{.key = symptom,
                      .sentence = fmt::format("{} on some inputs in '{}'", what, witness.region),
                      .realistic_tried = static_cast<std::uint64_t>(
                          std::ranges::count(census_.observations, true, &Observation::is_realistic))};
    if (needs_larger_sizes(witness)) {
      evidence.key += " in large calls";
      evidence.sentence = fmt::format("{} on some inputs of longer calls, such as {}", what,
                                      sizes_text(operation_, witness.call));
    }
    if (std::ranges::max(witness.call.sizes) > 1)
      evidence.details.push_back("no smaller call than " + sizes_text(operation_, witness.call) +
                                 " was seen to fail");
    if (nearest != nullptr) {
      evidence.key += " beside " + nearest->evidence.key;
      evidence.same_as = {nearest->evidence.key};
      return evidence;
    }
    if (is_of_values(symptom) && (witness.call.count() > 1 || operation_.has_sized_shapes()))
      evidence.same_as = {key_of_sizes(symptom)};
    // What is merely wrong at these sizes may overflow with some values.
    if (symptom == fault_kind::not_finite && !fails_by_value(fault_kind::accuracy) &&
        fails_on_realistic_inputs(fault_kind::accuracy, witness.call))
      evidence.same_as.push_back(key_of_sizes(fault_kind::accuracy));
    return evidence;
  }

  Evidence evidence_of(const std::string& symptom, const Witness& witness) {
    if (std::optional<Evidence> evidence = evidence_of_a_path(symptom, witness)) return *evidence;
    const bool has_gaps = !witness.call.strides.empty();
    if ((has_gaps || !fails_by_value(symptom)) && fails_on_realistic_inputs(symptom, witness.call)) {
      if (std::optional<Evidence> evidence = evidence_of_sizes(symptom, witness.call)) return *evidence;
    }
    const ValueCause* cause = value_cause_of(symptom, witness);
    // Where every such value fails at any size, a long case is one that shrinking left long.
    if (cause != nullptr && needs_larger_sizes(witness) &&
        !(cause->cluster.is_sharp && cause->cluster.holds(witness.values)))
      cause = nullptr;
    if (cause == nullptr || contradicts(witness, *cause)) return lone_evidence(symptom, witness, cause);
    Evidence evidence = cause->evidence;
    if (operation_.results(witness.call.sizes) > 1)
      evidence.details.push_back("an item fails only beside others: no smaller call than " +
                                 sizes_text(operation_, witness.call) + " was seen to fail");
    return evidence;
  }

  const Operation& operation_;
  Runner& runner_;
  /// Otherwise each failing call is dear, and chance or state may hide any fault behind a finding.
  bool is_steady_;
  const Census census_;
  const std::vector<ValueCause> causes_;
  PathCauses paths_;
  std::map<std::tuple<std::string, Sizes, std::vector<Stride>>, bool> on_realistic_inputs_;
  std::map<std::tuple<std::string, Sizes, std::size_t>, SizeScan> scans_;
};

}  // namespace

void explain(const Sweep& sweep, Runner& runner, Unsteadiness unsteadiness, Result& result) {
  const auto has_own_evidence = [](const Finding& finding) {
    return is_large(finding) || is_of_a_series(finding);
  };
  if (!sweep.generates() || !sweep.has_plain_calls() ||
      std::ranges::all_of(result.findings, has_own_evidence))
    return;
  const SteadyCalls steady(sweep.operation(), runner, unsteadiness);
  Explainer explainer(sweep, unsteadiness.any() ? steady.runner() : runner, !unsteadiness.any());
  // An experiment that missed failures would draw false intervals.
  for (Finding& finding : result.findings) {
    if (finding.saved.operation.empty() || !finding.evidence.empty()) continue;
    if (Evidence evidence = explainer.evidence_for(finding); !steady.fell_short())
      finding.evidence = {std::move(evidence)};
  }
  if (std::vector<Finding> clues = explainer.clues(); !steady.fell_short()) result.clues = std::move(clues);
}

}  // namespace ulpgate
