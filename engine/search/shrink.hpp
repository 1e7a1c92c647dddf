// The shrinker, and its state, which only ever changes to another call that fails.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/generate/sweep.hpp>

namespace ulpgate {

/// A call that is known to hang need not be waited for in full.
inline constexpr double patience_with_a_hang = 0.1;
inline constexpr double patience_with_a_large_call = 30;

/// So many budgets are no matter of opinion, however much worse the call was that the sweep met.
inline constexpr double clear_failure = 8;

/// The best call that the shrinker has so far, and the effort that it has left. The call is always in the
/// domain, and always shows the finding's kind of fault by a clear margin.
class FailingCall {
 public:
  FailingCall(const Sweep& sweep, Runner& runner, Batch batch, Finding& finding, double seconds_if_large);

  const Call& call() const { return call_; }
  /// The region that each item came from.
  const std::vector<std::uint32_t>& regions() const { return regions_; }
  /// The items that failed in the last call that did.
  const std::vector<std::size_t>& suspects() const { return suspects_; }
  bool exhausted() const;

  /// Whether the fault happens again.
  bool repeats();
  /// Whether another call shows the fault. Nothing is kept of it.
  bool shown_by(const Call& other);

  /// Each takes the smaller call if that still fails, and says whether it did.
  bool keep_only(const std::vector<std::size_t>& items);
  bool resize(const Sizes& sizes);
  bool replace(Call simpler);
  /// As `replace`, but whatever effort is left, and with `unseen` even if it does not fail.
  bool insist_on(Call simpler, bool unseen);
  /// A copy of the call to change. It counts as work even if it is never tried, as when it leaves the domain.
  Call draft();

 private:
  using Clock = std::chrono::steady_clock;

  bool shows_fault(const Call& call, std::string& detail);
  void take(Call call);
  bool take_if_failing(Call call);

  const Sweep& sweep_;
  const Operation& operation_;
  Runner& runner_;
  Finding& finding_;
  Call call_;
  std::vector<std::uint32_t> regions_;
  std::vector<std::size_t> suspects_;
  std::optional<Place> failing_place_;
  double least_budget_used_ = 1;
  double work_ = 0;
  int hangs_ = 0;
  Clock::time_point deadline_;
};

/// Fills in a finding's case: the smallest call found within `batch` that still shows its kind of fault.
/// A large call may take that many seconds to come down.
void shrink(const Sweep& sweep, Runner& runner, Batch batch, Finding& finding, double seconds_if_large = 8);

/// The first part of that for a large call. True if it stays large, and the finding then has its evidence.
bool shrink_large(const Sweep& sweep, bool repeats, FailingCall& best, Finding& finding);

/// Makes the inputs of a large call repeat, so that a small case file can hold them, if they then stay valid.
void shorten_inputs(const Operation& operation, Call& call);

}  // namespace ulpgate
