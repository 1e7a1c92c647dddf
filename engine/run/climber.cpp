// Foretells time and memory in proportion to the work. Where that misses, it tells a kernel that ran out of
// either from one that hung or crashed.
#include <ulpgate/engine/run/climber.hpp>

#include <algorithm>

#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/support/memory_use.hpp>

namespace ulpgate {
namespace {

// For each effort: the seconds that a kernel may take in one large call, and in all that the user did not
// name.
constexpr std::array<double, 3> seconds_a_call{1, 3, 120};
constexpr std::array<double, 3> seconds_in_all{2, 20, 600};
constexpr double seconds_for_a_named_shape = 3600;
constexpr double negligible_seconds = 0.05;
// A cache can make a larger call this much slower than foretold, but hardly that much.
constexpr double margin_for_caches = 10;
constexpr double margin_for_a_hang = 100;
constexpr double share_of_free_memory = 0.75;
// Less may be an allocator's own doing.
constexpr double least_telling_bytes = 0x1p22;

constexpr const char* too_slow = "the kernel is too slow for more";
constexpr const char* too_hungry = "more would not fit in memory";

}  // namespace

Capacity capacity_of(const Operation& operation, const Runner& runner) {
  const auto is_wide = [](const BoundValue& parameter) {
    return parameter.of != BoundValue::Of::size || size_of(parameter.element) == sizeof(std::size_t);
  };
  const std::vector<Binding>& bindings = runner.source().bindings;
  const auto binding = std::ranges::find(bindings, operation.key(), &Binding::operation);
  const bool has_wide_offsets = !runner.info().contract.int_offsets;
  return {!runner.info().device.empty(),
          binding != bindings.end() && std::ranges::all_of(binding->parameters, is_wide), has_wide_offsets};
}

Climber::Climber(const Operation& operation, Runner& runner, Effort effort)
    : operation_(operation),
      runner_(runner),
      most_seconds_a_call_(seconds_a_call.at(static_cast<std::size_t>(effort))),
      seconds_left_(seconds_in_all.at(static_cast<std::size_t>(effort))),
      room_(static_cast<std::size_t>(share_of_free_memory * static_cast<double>(available_memory()))),
      arrays_(room_) {}

// `needs` comes as foretold, and leaves as measured.
Outcome Climber::timed_call(const Call& call, double next_rise, Needs& needs, std::string& obstacle) {
  const double timeout = runner_.options().timeout;
  const CallOptions options{.patience = std::max(1.0, margin_for_caches * needs.seconds / timeout),
                            .brief = true};
  Outcome outcome = runner_.call(operation_, call, options);
  const bool is_slow = std::ranges::count(outcome.faults, fault_kind::hang, &Fault::kind) > 0 &&
                       margin_for_a_hang * needs.seconds > options.patience * timeout;
  if (is_slow || outcome.ran_out_of_memory) {
    obstacle = is_slow ? too_slow : too_hungry;
    return {};
  }
  Needs measured{outcome.kernel_seconds, outcome.kernel_bytes};
  // A first call at a shape may have compiled, or tuned.
  const bool matters = measured.seconds * std::max(next_rise, margin_for_caches) > most_seconds_a_call_;
  if (outcome.faults.empty() && matters && measured.seconds > 4 * needs.seconds) {
    const Outcome again = runner_.call(operation_, call, {.patience = 2 * options.patience, .brief = true});
    if (!again.outputs.empty())
      measured = {std::min(measured.seconds, again.kernel_seconds),
                  std::min(measured.bytes, again.kernel_bytes)};
  }
  needs = measured;
  return outcome;
}

std::string Climber::run(const Climb& climb, const Judge& judge) {
  if (climb.calls.empty()) return "the reference cannot follow a call so large";
  const bool is_named = !climb.name.empty();
  const auto rise_to = [&](std::size_t next) {
    if (next == 0 || next == climb.calls.size()) return 1.0;
    return work_of_kernel(operation_, climb.calls[next].sizes) /
           work_of_kernel(operation_, climb.calls[next - 1].sizes);
  };
  std::size_t place = 0;
  Needs needs;
  std::string obstacle;
  const std::unique_ptr<Runner> timed =
      open_relay(runner_, [&](const Operation&, const Call& call, const CallOptions&) {
        return timed_call(call, rise_to(place + 1), needs, obstacle);
      });
  for (; place < climb.calls.size(); ++place) {
    const Sizes& sizes = climb.calls[place].sizes;
    const double rise = rise_to(place);
    needs = {rise * needs.seconds, needs.bytes < least_telling_bytes ? 0 : rise * needs.bytes};
    double bytes = needs.bytes;
    for (const ArraySpec& array : operation_.arrays) {
      if (!array.updates && runner_.info().device.empty())
        bytes += array.values(sizes) * static_cast<double>(size_of(array.element));
    }
    const double most_seconds =
        is_named ? seconds_for_a_named_shape
                 : std::clamp(seconds_left_.load(), negligible_seconds, most_seconds_a_call_);
    // Further patterns on a shape that was reached lower no reach.
    const bool is_at_the_top = place > 0 && climb.calls[place - 1].sizes == sizes;
    if (needs.seconds > (is_at_the_top && is_named ? most_seconds_a_call_ : most_seconds))
      obstacle = too_slow;
    if (bytes > static_cast<double>(room_)) obstacle = too_hungry;
    if (obstacle.empty()) {
      const MemoryQuota::Hold hold(arrays_, static_cast<std::size_t>(bytes));
      if (!judge(place, *timed)) return "";
      seconds_left_ -= is_named ? 0 : needs.seconds;
    }
    if (!obstacle.empty()) return is_at_the_top ? "" : obstacle;
  }
  return "";
}

}  // namespace ulpgate
