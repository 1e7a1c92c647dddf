// A pass is believed at once. A failure is believed only once chance and state have been ruled out.
#include <ulpgate/engine/search/steady_calls.hpp>

#include <algorithm>

namespace ulpgate {
namespace {

constexpr double seconds_for_steady_calls = 12;
constexpr int starts_for_steady_calls = 2;
// A race that strikes every other call strikes all of these once in 65,536 times.
constexpr int tries_against_a_race = 16;
constexpr int most_workers_lost_to_a_call = 4;
// A cache that is keyed on sizes or addresses gets one call of those sizes right, and no two.
constexpr std::size_t control_calls = 2;

}  // namespace

SteadyCalls::SteadyCalls(const Operation& operation, Runner& origin, Unsteadiness unsteadiness)
    : process_(operation, origin),
      unsteadiness_(unsteadiness),
      relay_(open_relay(origin, [this](const Operation&, const Call& asked, const CallOptions& options) {
        process_.set_patience(options.patience);
        return call(asked);
      })) {
  process_.allow(seconds_for_steady_calls, starts_for_steady_calls);
}

Outcome SteadyCalls::mildest(const Call& call, RepeatJudge& judge) {
  Outcome best = process_.call(call, true);
  const Showing* shown = &judge(best);
  bool was_repeated = !unsteadiness_.races || process_.origin().info().contract.unordered;
  int lost = best.lost_worker ? 1 : 0;
  for (int i = 1; i < tries_against_a_race && unsteadiness_.races; ++i) {
    if (!shown->fails() || lost == most_workers_lost_to_a_call) break;
    Outcome other = process_.call(call, true);
    const Showing& own = judge(other);
    lost += other.lost_worker ? 1 : 0;
    const auto severity = [](const Showing& of) {
      double used = 0;
      for (const Fault& fault : of.faults) used += budget_used(fault.error, fault.budget);
      return std::tuple(of.lost_worker, of.faults.size(), used);
    };
    if (&own == shown) {
      was_repeated = true;
    } else if (severity(own) < severity(*shown)) {
      was_repeated = process_.origin().info().contract.unordered;
      shown = &own;
      best = std::move(other);
    }
  }
  return was_repeated || !shown->fails() ? best : Outcome();
}

// Far cheaper than a new process: other calls of these sizes still get what they got when they passed.
bool SteadyCalls::controls_hold(const Call& call) {
  return controls_.size() == control_calls && controls_[0].call.sizes == call.sizes &&
         std::ranges::all_of(controls_, [&](const Control& control) {
           return digest_of(process_.call(control.call, true)) == control.bits;
         });
}

Outcome SteadyCalls::call(const Call& call) {
  fell_short_ |= process_.is_spent();
  if (fell_short_) return {};
  RepeatJudge judge(process_.operation(), process_.origin(), call);
  const bool is_first = process_.is_unused();
  Outcome outcome = mildest(call, judge);
  if (!unsteadiness_.keeps_state || outcome.outputs.size() + outcome.faults.size() == 0) return outcome;
  if (judge(outcome).fails() && !is_first) {
    const bool is_dear = process_.seconds_to_start() > seconds_for_steady_calls / 100;
    if (is_dear && !outcome.lost_worker && controls_hold(call) &&
        judge(process_.call(call, true)).bits == judge(outcome).bits)
      return outcome;
    process_.restart();
    outcome = mildest(call, judge);
  }
  if (judge(outcome).fails() || outcome.outputs.empty()) return outcome;
  if (!controls_.empty() && controls_[0].call.sizes != call.sizes) controls_.clear();
  if (controls_.empty() || (controls_.size() < control_calls && controls_[0].bits != judge(outcome).bits))
    controls_.push_back({call, judge(outcome).bits});
  return outcome;
}

}  // namespace ulpgate
