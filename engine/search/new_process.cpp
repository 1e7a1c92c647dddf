// Starts such processes within an allowance of time, and judges their outcomes.
#include <ulpgate/engine/search/new_process.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/judge/trial.hpp>
#include <ulpgate/engine/search/shrink.hpp>

namespace ulpgate {

// One NaN is as good as another. A fault's words are left out, since they may hold an address.
std::uint64_t digest_of(const Outcome& outcome) {
  std::uint64_t hash = outcome.unwritten.size();
  for (const Fault& fault : outcome.faults) hash = mix(hash, fault.kind);
  for (const Call& outputs : outcome.outputs) {
    for (const Column& column : outputs.columns) {
      for (const std::vector<double>* values : {&column.values, &column.remainders}) {
        for (const double value : *values)
          hash = mix(hash, std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value));
      }
    }
  }
  return hash;
}

bool is_same_call(const Operation& operation, const Call& a, const Call& b) {
  const auto is_same = [](const Column& left, const Column& right) {
    return std::ranges::equal(left.values, right.values, same_value) && left.remainders == right.remainders;
  };
  return a.sizes == b.sizes && a.strides == b.strides &&
         std::ranges::equal(written_out(operation, a).columns, written_out(operation, b).columns, is_same);
}

RepeatJudge::RepeatJudge(const Operation& operation, const Runner& runner, const Call& call)
    : operation_(operation), runner_(runner), call_(call), oracle_(operation, call) {}

const Showing& RepeatJudge::operator()(const Outcome& outcome) {
  const auto [known, is_new] = known_.try_emplace(digest_of(outcome));
  Showing& showing = known->second;
  if (!is_new) return showing;
  const Trial trial(operation_, call_, oracle_, runner_.info().contract, outcome, Trial::Failures::confirmed,
                    runner_.name());
  showing = {.bits = known->first, .faults = trial.faults(), .lost_worker = outcome.lost_worker};
  if (!showing.fails()) return showing;
  // A wrong value says more than that two runs differed.
  const Fault& worst = *std::ranges::max_element(showing.faults, {}, [](const Fault& fault) {
    return std::pair(fault.kind != fault_kind::unrepeatable, budget_used(fault.error, fault.budget));
  });
  showing.kind = worst.kind;
  showing.detail = trial.explain(worst);
  return showing;
}

void NewProcess::allow(double seconds, int starts) {
  deadline_ =
      Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  starts_left_ = starts;
}

void NewProcess::expect(const std::string& kind) {
  patience_ = kind == fault_kind::hang ? patience_with_a_hang : 1;
}

void NewProcess::restart() {
  own_.reset();
  if (!is_apart_) starts_left_ = 0;
}

Outcome NewProcess::call(const Call& call, bool brief) {
  if (!own_ && is_apart_) {
    const Clock::time_point start = Clock::now();
    own_ = origin_.start_afresh();
    is_apart_ = own_ != nullptr;
    seconds_to_start_ = std::chrono::duration<double>(Clock::now() - start).count();
    --starts_left_;
  }
  Outcome outcome = (own_ ? *own_ : origin_).call(operation_, call, {patience_, brief});
  if (outcome.lost_worker) restart();
  return outcome;
}

Showing NewProcess::play(const CallSequence& sequence) {
  restart();
  for (const EarlierCall& earlier : sequence.earlier) {
    for (std::size_t time = 0; time < earlier.times; ++time) {
      if (call(earlier.call, sequence.brief).lost_worker) return {};
    }
  }
  return RepeatJudge(operation_, origin_, sequence.last)(call(sequence.last, sequence.brief));
}

}  // namespace ulpgate
