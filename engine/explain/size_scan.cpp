// Tries realistic inputs along one size, and bisects where they begin or cease to fail.
#include <ulpgate/engine/explain/size_scan.hpp>

#include <algorithm>
#include <set>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/explain/value_causes.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/support/bisect.hpp>

namespace ulpgate {
namespace {

constexpr int most_scan_crashes = 100;
constexpr std::uint32_t most_variants = 12;
constexpr int most_idle_variants = 2;
// Past the size that is known to fail, a call may have this many values and this much work.
constexpr double most_scanned_values = 0x1p17;
constexpr double most_scanned_work = 0x1p17;

std::set<std::size_t> sizes_to_scan(const Operation& operation, std::size_t known) {
  std::set<std::size_t> sizes{
      known, known + 1, known + 2, known + known / 2, 2 * known, known - std::min<std::size_t>(known, 1)};
  if (operation.most_shapes > 0) {
    sizes.insert({1, 2, 3, 4, 8, 15, 16, 17, 32, 33});
    return sizes;
  }
  for (std::size_t size = 0; size <= last_small_size; ++size) sizes.insert(size);
  for (const auto& list : {block_edge_sizes(), octave_sizes()}) sizes.insert(list.begin(), list.end());
  return sizes;
}

class Scanner {
 public:
  Scanner(const Census& census, Runner& runner, const std::string& symptom, const Sizes& held,
          std::size_t axis, const Call* item)
      : census_(census),
        operation_(census.sweep.operation()),
        prober_(operation_, runner, most_scan_crashes),
        symptom_(symptom),
        held_(held),
        axis_(axis),
        item_(item) {}

  void run() {
    // The size that is known comes first, since a crash at every other one would end the experiment.
    try_size(held_[axis_]);
    for (const std::size_t size : sizes_to_scan(operation_, held_[axis_])) try_size(size);
    if (used_.empty()) return;
    if (operation_.most_shapes == 0) {
      seek_a_period(held_[axis_]);
      seek_a_period(used_.begin()->first);
    }
    drop_faded_sizes();
    // A wrong result may be within the tolerance by chance, and one such size spoils every rule.
    int idle = 0;
    for (std::uint32_t variant = 1;
         variant < most_variants && idle < most_idle_variants && rules_of_sizes("", outcomes).size() != 1;
         ++variant) {
      const std::size_t known = used_.size();
      for (const auto& [size, failed] : SizeOutcomes(outcomes)) {
        if (!failed && size < used_.rbegin()->first) judge_size(size, variant);
      }
      idle = used_.size() == known ? idle + 1 : 0;
    }
    if (operation_.most_shapes > 0) return;
    bisect_edges();
    drop_faded_sizes();
    // A steady error fades smoothly, so that the last size to fail only just does.
    constexpr double only_just = 1.25;
    const auto [last, used] = *used_.rbegin();
    if (last > last_small_size && used < only_just)
      outcomes.erase(outcomes.upper_bound(last), outcomes.end());
  }

  SizeOutcomes outcomes;
  FailingPlaces places;
  std::vector<Observation> failures;

 private:
  bool is_affordable(const Sizes& sizes) const {
    if (sizes[axis_] <= held_[axis_] + held_[axis_] / 2 + 2 &&
        memory_for(operation_, sizes, 1) <= most_call_memory / 2)
      return true;
    return values_in(operation_, sizes) <= most_scanned_values &&
           work_of(operation_, operation_.listed_sizes(sizes, last_small_size)) <= most_scanned_work;
  }

  // A long size that fails between two that pass is seldom alone, but its like lie off the scan's own sizes.
  void seek_a_period(std::size_t known) {
    if (known <= last_small_size || !used_.contains(known)) return;
    for (const std::size_t neighbour : {known - 1, known + 1}) {
      try_size(neighbour);
      if (used_.contains(neighbour)) return;
    }
    for (std::size_t step = 4; step < known; step *= 2) {
      for (const std::size_t size : {known - step, known + step, known % step + step}) try_size(size);
    }
  }

  // A sum's tolerance grows with its length, until it hides a lost term. That is no end of the fault.
  void drop_faded_sizes() {
    const double worst =
        std::ranges::max_element(used_, {}, [](const auto& one) { return one.second; })->second;
    const double clear = std::min(gross_error, worst / 4);
    const auto last_clear =
        std::find_if(used_.rbegin(), used_.rend(), [&](const auto& one) { return one.second > clear; });
    if (last_clear == used_.rend() || last_clear == used_.rbegin()) return;
    // A clear error takes some length to fade.
    const std::size_t last = last_clear->first + last_clear->first / 4;
    outcomes.erase(outcomes.upper_bound(last), outcomes.end());
    places.erase(places.upper_bound(last), places.end());
  }

  void try_size(std::size_t size) {
    if (!outcomes.contains(size)) judge_size(size, 0);
  }

  void judge_size(std::size_t size, std::uint32_t variant) {
    Sizes sizes = held_;
    sizes[axis_] = size;
    if (!sizes_are_valid(operation_, sizes) || !is_affordable(sizes)) return;
    const Batch batch = item_ != nullptr ? Batch{repeat_items(operation_, *item_, size)}
                                         : census_.realistic_call(sizes, variant);
    if (batch.is_void || batch.call.sizes != sizes) return;
    prober_.run(batch.call, [&](const Trial& trial) {
      for (const Fault& fault : trial.faults()) {
        if (symptom_class(fault.kind) == symptom_)
          used_[size] = std::max(used_[size], budget_used(fault.error, fault.budget));
      }
      outcomes[size] = used_.contains(size);
      if (outcomes[size]) note_places(trial, size);
      if (const Fault* worst = trial.worst_fault(symptom_, symptom_class))
        note_fault(operation_, trial, *worst, failures.emplace_back());
    });
  }

  void note_places(const Trial& trial, std::size_t size) {
    const bool is_item_axis = axis_ == 0 && operation_.has_item_results();
    std::set<std::size_t> own;
    for (const Fault& fault : trial.faults()) {
      if (!fault.result || symptom_class(fault.kind) != symptom_) continue;
      if (is_item_axis) {
        own.insert(*fault.result);
      } else if (own.empty() && trial.oracle().wanted(*fault.result).size() == size) {
        const std::vector<double> errors = trial.signed_errors(*fault.result);
        for (std::size_t i = 0; i < size; ++i) {
          if (!(std::abs(errors[i]) <= fault.budget)) own.insert(i);
        }
      }
    }
    if (!own.empty()) places[size].assign(own.begin(), own.end());
  }

  // A rule of remainders has an edge at every other size, so only the outer ones are sought then.
  void bisect_edges() {
    constexpr std::size_t most_edges = 4;
    std::vector<std::pair<std::size_t, std::size_t>> edges;
    for (auto size = outcomes.begin(); std::next(size) != outcomes.end(); ++size) {
      if (size->second != std::next(size)->second) edges.emplace_back(size->first, std::next(size)->first);
    }
    if (edges.size() > most_edges) edges = {edges.front(), edges.back()};
    for (const auto& [low, high] : edges) {
      bisect(low, high, [this, failed = outcomes[low]](std::size_t size) {
        try_size(size);
        return outcomes.contains(size) ? std::optional(outcomes[size] == failed) : std::nullopt;
      });
    }
  }

  const Census& census_;
  const Operation& operation_;
  Prober prober_;
  const std::string& symptom_;
  const Sizes& held_;
  std::size_t axis_;
  const Call* item_;
  /// For each size that failed, its worst error in budgets.
  std::map<std::size_t, double> used_;
};

}  // namespace

SizeScan::SizeScan(const Census& census, Runner& runner, const std::string& symptom, const Sizes& held,
                   std::size_t axis, const Call* item) {
  Scanner scanner(census, runner, symptom, held, axis, item);
  scanner.run();
  failures = std::move(scanner.failures);
  const Operation& operation = census.sweep.operation();
  rules = rules_of_sizes(operation.sizes[axis].name, scanner.outcomes);
  places = rule_of_places(operation.sizes[axis].name,
                          axis == 0 && operation.has_item_results() ? "item" : "value", scanner.places);
}

}  // namespace ulpgate
