// Chooses the sizes at which a kernel does best, and observes every region there.
#include <ulpgate/engine/explain/census.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/search/hidden_cutoffs.hpp>
#include <ulpgate/engine/support/numbers.hpp>

namespace ulpgate {
namespace {

// Whole vectors of any width, so that no item lies in a tail.
constexpr std::size_t whole_vectors = 64;
constexpr int most_census_crashes = 12;
// For each region, where an item is cheap and where each case takes a call or a row.
constexpr std::size_t cheap_cases = 192;
constexpr std::size_t dear_cases = 32;
constexpr std::size_t realistic_factor = 4;
constexpr std::size_t most_cases_a_region = 2048;
// Other sizes are chosen only if this much less fails there.
constexpr double clearly_fewer = 0.25;
// A prime, as in the sweep's long calls.
constexpr std::size_t distinct_in_a_long_call = 13;

class CensusTaker {
 public:
  CensusTaker(Census& census, Runner& runner)
      : census_(census),
        sweep_(census.sweep),
        operation_(sweep_.operation()),
        runner_(runner),
        prober_(operation_, runner, most_census_crashes),
        realistic_(sweep_.realistic_region()) {
    for (std::uint32_t region = 0; region < sweep_.regions().size(); ++region) {
      if (sweep_.regions()[region].scope == Scope::call) shared_.push_back(region);
    }
  }

  void run(bool seeks_cutoffs) {
    if (census_.sizes.empty()) choose_sizes();
    const bool is_cheap = operation_.has_item_results() && !operation_.has_sized_shapes();
    const std::size_t cases = is_cheap ? cheap_cases : dear_cases;
    observe_region(realistic_, realistic_factor * cases, false);
    if (is_cheap) keep_passing_items();
    for (std::uint32_t region = 0; region < sweep_.regions().size(); ++region) {
      const Region& own = sweep_.regions()[region];
      const bool is_planned = own.name != found_region && own.name != enumerated_region;
      if (own.scope == Scope::call || own.only_least_cases || own.count || !is_planned) continue;
      if (region != realistic_)
        observe_region(region, std::clamp(own.least_cases, cases, most_cases_a_region), false);
      if (shared_.size() > 1)
        observe_region(region, region == realistic_ ? cases * shared_.size() : cases, true);
    }
    if (seeks_cutoffs && seeks_hidden_cutoffs(sweep_, runner_)) observe_found_cutoffs();
  }

 private:
  // A sum of different items has no one value of a feature, so a reduction repeats one.
  Batch draw(std::uint32_t region, const Sizes& sizes, std::uint32_t variant,
             std::optional<std::uint32_t> shared) const {
    return sweep_.make(sweep_.plan_sample(region, sizes, operation_.results(sizes), variant, shared));
  }

  double failing_share(const Sizes& sizes) {
    constexpr std::uint32_t most_calls = 8;
    double failing = 0;
    double tried = 0;
    for (std::uint32_t variant = 0; variant < most_calls && tried < whole_vectors; ++variant) {
      const Batch batch = draw(realistic_, sizes, variant, {});
      const auto results = static_cast<double>(operation_.results(batch.call.sizes));
      bool is_lost = true;
      if (!batch.is_void) {
        prober_.run(batch.call, [&](const Trial& trial) {
          is_lost = trial.scores().empty() || !trial.outcome().unwritten.empty();
          if (!is_lost) failing += static_cast<double>(std::ranges::count_if(trial.scores(), &Score::fails));
        });
      }
      if (is_lost) return 2;
      tried += results;
    }
    return failing / tried;
  }

  void choose_sizes() {
    const std::size_t count = operation_.has_sized_shapes() ? 16 : whole_vectors;
    double least = HUGE_VAL;
    for (const auto& [items, others] :
         {std::pair<std::size_t, std::size_t>(count, 16), {8, 8}, {3, 3}, {1, 1}}) {
      Sizes wanted(operation_.sizes.size(), others);
      wanted[0] = items;
      const Sizes sizes = valid_sizes_near(operation_, wanted, 0).value_or(equal_sizes(operation_, 1));
      if (const double share = failing_share(sizes); share < least - clearly_fewer) {
        least = share;
        census_.sizes = sizes;
      }
      if (least <= clearly_fewer) return;
    }
  }

  void observe_region(std::uint32_t region, std::size_t cases, bool varies_shared) {
    const std::size_t a_call = std::max<std::size_t>(operation_.results(census_.sizes), 1);
    for (std::uint32_t variant = 0; variant * a_call < cases; ++variant) {
      const auto other =
          varies_shared ? std::optional(shared_[1 + shared_draws_++ % (shared_.size() - 1)]) : std::nullopt;
      observe(draw(region, census_.sizes, variant, other));
    }
  }

  void observe_found_cutoffs() {
    std::vector<FoundCutoffs> found = find_cutoffs(sweep_, runner_);
    try_cutoffs(sweep_, found, [&](Batch batch, std::size_t, bool) {
      const std::size_t items = batch.regions.size();
      const std::size_t a_call = std::max<std::size_t>(census_.sizes[0], 1);
      for (std::size_t first = 0; first < items; first += a_call) {
        std::vector<std::size_t> chosen(a_call);
        for (std::size_t i = 0; i < a_call; ++i) chosen[i] = std::min(first + i, items - 1);
        observe({select_items(operation_, batch.call, chosen), std::vector(a_call, batch.regions[0])});
      }
      return std::vector<ItemVerdict>(items);
    });
  }

  void observe(Batch batch) {
    if (batch.is_void || batch.regions.empty()) return;
    prober_.run(batch.call, [&](const Trial& trial) { note(batch, trial); });
    census_.batches.push_back(std::move(batch));
  }

  void note(const Batch& batch, const Trial& trial) {
    std::vector<const Fault*> faults(trial.scores().size());
    for (const Fault& fault : trial.faults()) {
      if (fault.result && faults[*fault.result] == nullptr) faults[*fault.result] = &fault;
    }
    for (std::size_t result = 0; result < std::min(faults.size(), batch.regions.size()); ++result) {
      const Item item(batch.call, result);
      const Score& score = trial.scores()[result];
      // A region of a few values would otherwise outweigh all the others.
      const std::uint64_t hash =
          fingerprint(operation_, item, Scope::item, fingerprint(operation_, item, Scope::call, 0));
      if (!score.judged || !seen_.insert(hash).second) continue;
      Observation& own = census_.observations.emplace_back(Observation{
          .batch = census_.batches.size(),
          .result = result,
          .is_realistic =
              batch.regions[result] == realistic_ && (shared_.empty() || batch.shared_region == shared_[0]),
          .values = values_of(census_.features, item),
          .error = score.error,
          .used = budget_used(score.error, score.budget)});
      if (faults[result] == nullptr || !note_fault(operation_, trial, *faults[result], own)) continue;
      if (operation_.has_sized_shapes() || !operation_.splits_items()) continue;
      // The two parts of a complex number may share an error.
      for (const double error : trial.signed_errors(result))
        own.wrong_values.push_back(
            std::abs(error) >
            score.budget /
                (operation_.measure.complex || std::ranges::any_of(operation_.arrays, &ArraySpec::is_complex)
                     ? 1.5
                     : 1));
    }
  }

  void keep_passing_items() {
    std::vector<std::size_t> items;
    for (const Observation& observation : census_.observations) {
      if (observation.batch == 0 && observation.kind.empty() && items.size() < distinct_in_a_long_call)
        items.push_back(observation.result);
    }
    if (!items.empty()) census_.passing_items = select_items(operation_, census_.batches[0].call, items);
  }

  Census& census_;
  const Sweep& sweep_;
  const Operation& operation_;
  Runner& runner_;
  Prober prober_;
  std::uint32_t realistic_;
  std::vector<std::uint32_t> shared_;
  std::size_t shared_draws_ = 0;
  std::set<std::uint64_t> seen_;
};

}  // namespace

bool note_fault(const Operation& operation, const Trial& trial, const Fault& fault,
                Observation& observation) {
  observation.kind = fault.kind;
  observation.symptom = symptom_class(fault.kind);
  observation.used = budget_used(fault.error, fault.budget);
  if (!fault.result || *fault.result >= trial.scores().size()) return false;
  const Score& score = trial.scores()[*fault.result];
  if (!score.fails() || score.is_of_a_rule || trial.oracle().wanted(*fault.result).empty()) return false;
  observation.got = trial.got(*fault.result, score);
  observation.wanted = trial.oracle().wanted(*fault.result)[score.value].high;
  observation.overflows =
      std::isinf(round_to(operation[trial.oracle().part_of(score.value).array].element, observation.wanted));
  return true;
}

Census::Census(const Sweep& of, Runner& runner, Sizes at)
    : sweep(of), features(features_of(of.operation())), sizes(std::move(at)) {
  CensusTaker(*this, runner).run(false);
}

Census::Census(const Sweep& of, Runner& runner, bool seeks_cutoffs)
    : sweep(of), features(features_of(of.operation())) {
  CensusTaker(*this, runner).run(seeks_cutoffs);
}

Batch Census::realistic_call(const Sizes& wanted, std::uint32_t variant) const {
  const Operation& operation = sweep.operation();
  const std::uint32_t realistic = sweep.realistic_region();
  if (passing_items) {
    return {.call = repeat_items(operation, *passing_items, wanted[0]),
            .regions = std::vector(std::min(passing_items->count(), wanted[0]), realistic),
            .is_void = !sizes_are_valid(operation, wanted)};
  }
  return sweep.make(sweep.plan_sample(realistic, wanted, distinct_in_a_long_call, variant));
}

Call Census::call_of(const Observation& observation) const {
  const Call& call = batches[observation.batch].call;
  if (!sweep.operation().has_item_results()) return call;
  const Call item = select_items(sweep.operation(), call, std::array{observation.result});
  return repeat_items(sweep.operation(), item, call.count());
}

std::vector<std::string> Census::regions_of(const Observation& observation) const {
  const Batch& batch = batches[observation.batch];
  std::vector<std::string> names{sweep.regions()[batch.region_of(observation.result)].name};
  if (batch.shared_region && batch.shared_region != sweep.first_region(Scope::call))
    names.push_back(sweep.regions()[*batch.shared_region].name);
  return names;
}

}  // namespace ulpgate
