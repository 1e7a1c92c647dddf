// Tries each call that the shrinker proposes, and counts the work that it took.
#include <ulpgate/engine/search/shrink.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/judge/examine.hpp>
#include <ulpgate/engine/support/stop.hpp>

namespace ulpgate {
namespace {

// Work bounds the search, so that its result is repeatable. The clock only stops hangs and slow restarts.
constexpr double work_for_each_size = 1'600'000;
constexpr double work_of_a_call = 3'000;
constexpr double work_of_copying_an_item = 1.0 / 16;
constexpr double work_of_a_new_worker = 80'000;
constexpr auto time_limit = std::chrono::seconds(30);
constexpr int hang_limit = 12;

}  // namespace

FailingCall::FailingCall(const Sweep& sweep, Runner& runner, Batch batch, Finding& finding,
                         double seconds_if_large)
    : sweep_(sweep),
      operation_(sweep.operation()),
      runner_(runner),
      finding_(finding),
      call_(std::move(batch.call)),
      deadline_(Clock::now() +
                (call_.large ? std::chrono::milliseconds(std::lround(1e3 * seconds_if_large)) : time_limit)) {
  call_.strides = admitted_strides(operation_, runner.info().contract, call_);
  // The error may fall as the input gets simpler, but not to where it is a matter of opinion.
  const double used = budget_used(finding.error, finding.budget);
  // A fault that begins at some size is slightest there.
  least_budget_used_ = std::isinf(used) ? 1 : std::min(std::sqrt(used), clear_failure);
  for (std::size_t i = 0; i < operation_.views(call_.sizes) && !batch.regions.empty(); ++i)
    regions_.push_back(batch.region_of(i));
}

bool FailingCall::exhausted() const {
  return work_ > work_for_each_size * static_cast<double>(operation_.sizes.size()) || hangs_ >= hang_limit ||
         Clock::now() > deadline_ || must_stop();
}

bool FailingCall::shows_fault(const Call& call, std::string& detail) {
  work_ += work_of_a_call + static_cast<double>(call.count()) +
           (operation_.has_sized_shapes() && !call_.large ? work_of(operation_, call.listed_sizes()) : 0);
  const bool is_hang = finding_.kind == fault_kind::hang;
  Oracle oracle(operation_, call);
  Trial trial = examine(operation_, call, oracle, runner_,
                        {{.patience = is_hang      ? patience_with_a_hang
                                      : call.large ? patience_with_a_large_call
                                                   : 1}});
  // Other findings share the GPU, and their number must not decide how far this one shrinks.
  deadline_ += trial.outcome().queued;
  trial.judge_pools();
  if (trial.outcome().lost_worker) work_ += work_of_a_new_worker;
  if (trial.worst_fault(fault_kind::hang) != nullptr) hangs_ += is_hang ? 1 : hang_limit;
  const Fault* fault = trial.worst_fault(finding_.kind);
  if (fault == nullptr || budget_used(fault->error, fault->budget) < least_budget_used_) return false;
  suspects_.clear();
  // A slight failure would not be kept alone. A finding without a region is named after the first suspects.
  const double least_suspect = sweep_.find_region(finding_.origin) ? least_budget_used_ : 0;
  for (const Fault& other : trial.faults()) {
    if (other.kind == finding_.kind && other.result && operation_.has_item_results() &&
        !(budget_used(other.error, other.budget) < least_suspect))
      suspects_.push_back(*other.result);
  }
  if (!is_hang) detail = trial.explain(*fault);
  failing_place_ = trial.place_of(*fault);
  return true;
}

bool FailingCall::repeats() {
  if (finding_.kind == fault_kind::hang) return true;
  if (!shows_fault(call_, finding_.detail)) return false;
  if (call_.large && failing_place_) watch(call_, *failing_place_);
  std::stable_partition(suspects_.begin(), suspects_.end(), [&](std::size_t item) {
    return sweep_.regions()[regions_[item]].name == finding_.origin;
  });
  return true;
}

bool FailingCall::shown_by(const Call& other) {
  std::string ignored;
  return shows_fault(other, ignored);
}

bool FailingCall::take_if_failing(Call call) {
  call.strides = admitted_strides(operation_, runner_.info().contract, call);
  if (exhausted() || !shows_fault(call, finding_.detail)) return false;
  take(std::move(call));
  return true;
}

void FailingCall::take(Call call) {
  if (call.large && failing_place_) watch(call, *failing_place_);
  if (call_.large) {
    regions_.resize(std::min(regions_.size(), call.listed_items()));
    for (std::size_t i = 0; regions_.size() < operation_.views(call.sizes); ++i)
      regions_.push_back(regions_[i]);
  }
  if (call_.large && !call.large) std::tie(work_, deadline_) = std::pair(0, Clock::now() + time_limit);
  call_ = std::move(call);
}

bool FailingCall::insist_on(Call simpler, bool unseen) {
  if (!unseen && !shows_fault(simpler, finding_.detail)) return false;
  take(std::move(simpler));
  return true;
}

bool FailingCall::keep_only(const std::vector<std::size_t>& items) {
  if (items.empty() || items.size() == call_.count() || exhausted()) return false;
  const bool whole = !operation_.splits_items();
  std::vector<std::uint32_t> regions = whole ? regions_ : std::vector<std::uint32_t>();
  for (std::size_t i = 0; !whole && i < items.size(); ++i) regions.push_back(regions_[items[i]]);
  if (const auto origin = sweep_.find_region(finding_.origin);
      origin && std::ranges::count(regions, *origin) == 0)
    return false;
  // Neighbours go on repeating.
  const bool keeps_period = call_.period > 0 && items.back() - items.front() + 1 == items.size();
  const auto listed =
      std::span(items).first(keeps_period ? std::min(call_.period, items.size()) : items.size());
  Call smaller = select_items(operation_, call_, listed);
  if (keeps_period) smaller = repeat_items(operation_, smaller, items.size());
  if (whole ? !settle_call(operation_, smaller) : !sizes_are_valid(operation_, smaller.sizes)) {
    work_ += work_of_copying_an_item * static_cast<double>(call_.count());
    return false;
  }
  if (!take_if_failing(std::move(smaller))) return false;
  regions_ = std::move(regions);
  return true;
}

bool FailingCall::resize(const Sizes& sizes) {
  if (exhausted() || !sizes_are_valid(operation_, sizes)) return false;
  for (const KeptEnd kept : {KeptEnd::front, KeptEnd::back}) {
    // A large call takes long to try.
    if (call_.large && kept == KeptEnd::back) break;
    Call smaller = call_.large ? resized(operation_, call_, sizes) : crop(operation_, call_, sizes, kept);
    if (settle_call(operation_, smaller) && take_if_failing(std::move(smaller))) return true;
  }
  return false;
}

Call FailingCall::draft() {
  work_ += work_of_copying_an_item * values_in(operation_, call_.sizes);
  return written_out(operation_, call_);
}

bool FailingCall::replace(Call simpler) {
  work_ += static_cast<double>(call_.count());
  return take_if_failing(std::move(simpler));
}

}  // namespace ulpgate
