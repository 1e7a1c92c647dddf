// Bounds an experiment by its crashes and its time, and sorts faults into symptoms.
#include <ulpgate/engine/explain/prober.hpp>

#include <ulpgate/engine/judge/examine.hpp>

namespace ulpgate {
namespace {

// Counts bound an experiment, so that it is repeatable. The clock only stops slow restarts and compilations.
constexpr auto experiment_limit = std::chrono::seconds(15);
constexpr double experiment_patience = 0.25;

}  // namespace

bool is_of_values(const std::string& symptom) {
  return symptom == fault_kind::accuracy || symptom == fault_kind::not_finite;
}

std::vector<std::string> symptoms_in(const Trial& trial) {
  std::vector<std::string> symptoms;
  const std::string* last_kind = nullptr;
  for (const Fault& fault : trial.faults()) {
    if (last_kind != nullptr && *last_kind == fault.kind) continue;
    last_kind = &fault.kind;
    if (std::string own = symptom_class(fault.kind); std::ranges::count(symptoms, own) == 0)
      symptoms.push_back(std::move(own));
  }
  return symptoms;
}

Prober::Prober(const Operation& operation, Runner& runner, int most_crashes)
    : operation_(operation),
      runner_(runner),
      crashes_left_(most_crashes),
      deadline_(std::chrono::steady_clock::now() + experiment_limit) {}

bool Prober::run(const Call& call, const std::function<void(const Trial&)>& inspect) {
  if (crashes_left_ <= 0 || std::chrono::steady_clock::now() > deadline_) return false;
  Oracle oracle(operation_, call);
  const Trial trial = examine(operation_, call, oracle, runner_, {.call = {.patience = experiment_patience}});
  deadline_ += trial.outcome().queued;
  if (trial.outcome().lost_worker) --crashes_left_;
  if (trial.worst_fault(fault_kind::hang) != nullptr) crashes_left_ = 0;
  inspect(trial);
  return true;
}

std::vector<std::string> Prober::symptoms_of(const Call& call) {
  std::vector<std::string> symptoms;
  run(call, [&](const Trial& trial) { symptoms = symptoms_in(trial); });
  return symptoms;
}

}  // namespace ulpgate
