// Repeats a call on a busy stream, where only a kernel that keeps to that stream gives the same again.
#include <cmath>

#include <ulpgate/engine/execute/worker/guarded_call.hpp>
#include <ulpgate/engine/support/random.hpp>

namespace ulpgate {
namespace {

// One shape in so many is also tried on a busy stream when its call is brief.
constexpr std::uint64_t brief_shapes_a_stream_check = 4;
// A stream that is held can take only so much work.
constexpr std::size_t most_late_windows = 32;
// A check is thorough while it must not miss: in a replay, which has few calls, and once there is a finding.
constexpr std::size_t first_thorough_checks = 8;
constexpr int thorough_tries = 10;
constexpr int confirmations_of_a_first_fault = 2;
// In seconds, beside what an ordinary run takes. The long delay costs nothing unless the kernel waits.
constexpr double long_delay = 0.01;
constexpr double short_delay = 0.00025;
constexpr std::size_t most_long_waits = 32;
constexpr double thorough_head_start = 0.001;

class StreamedCall : public GuardedCall {
 public:
  using GuardedCall::GuardedCall;

  // Follows `run_all`, whose last run it repeats.
  void check_stream(StreamChecks& checks) {
    if (!suits_a_busy_stream()) return;
    const Outputs usual = dense_outputs();
    const bool is_thorough = checks.has_found_fault || checks.count++ < first_thorough_checks;
    StreamFault fault = run_on_busy_stream(checks, is_thorough ? thorough_tries : 1, usual);
    // A kernel that gives other results anyway has another fault.
    const int confirmations = checks.has_found_fault ? 1 : confirmations_of_a_first_fault;
    for (int i = 0; i < confirmations && fault != StreamFault::none; ++i) {
      if (!place(notes_.placement) || !call_kernel(form_) || !agree(usual, downloaded_outputs())) return;
      fault = run_on_busy_stream(checks, thorough_tries, usual);
    }
    notes_.stream_fault = fault;
    checks.has_found_fault |= fault != StreamFault::none;
  }

 private:
  using Outputs = std::vector<std::vector<std::byte>>;

  void for_each_window(
      const std::function<void(std::size_t array, std::size_t place, ByteRange)>& visit) const {
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      const std::vector<ByteRange>& windows = arenas_[i].windows();
      for (std::size_t place = 0; request_.arrays[i].home == i && place < windows.size(); ++place) {
        if (windows[place].bytes > 0) visit(i, place, windows[place]);
      }
    }
  }

  bool suits_a_busy_stream() const {
    std::uint64_t shape = 0;
    for (const std::size_t size : request_.sizes) shape = mix(shape, size);
    std::size_t windows = 0;
    for_each_window([&](std::size_t, std::size_t, ByteRange) { ++windows; });
    return (!request_.brief || shape % brief_shapes_a_stream_check == 0) && windows <= most_late_windows &&
           notes_.lacked_address_space == 0 && notes_.has_outputs[0] != 0 &&
           (notes_.has_outputs[1] == 0 || contract_.unordered) &&
           std::ranges::all_of(notes_.broken, [](const GuardNote& note) { return note.is_broken == 0; });
  }

  Outputs dense_outputs() {
    Outputs outputs(request_.arrays.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (request_.arrays[i].role == Role::input) continue;
      outputs[i].resize(request_.arrays[i].bytes());
      if (!outputs[i].empty()) placed_[i].copy_rows_to(outputs[i].data());
    }
    return outputs;
  }

  Outputs downloaded_outputs() {
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      if (request_.arrays[i].role == Role::output) placed_[i].download();
    }
    return dense_outputs();
  }

  // As the busy stream's reader saw them. Its copies are in the order of the windows.
  Outputs outputs_as_read(const StreamTraffic& traffic) {
    auto read = traffic.reads.begin();
    for_each_window([&](std::size_t array, std::size_t place, ByteRange window) {
      if (is_overwritten_[array])
        device_->copy(arenas_[array].host_address(place, window.offset), (read++)->destination, window.bytes);
    });
    return dense_outputs();
  }

  // Sums in no fixed order may differ in any bit, but stale inputs and poison are NaN.
  bool agree(const Outputs& usual, const Outputs& other) const {
    for (std::size_t i = 0; i < usual.size(); ++i) {
      if (usual[i] == other[i]) continue;
      const ArrayRequest& array = request_.arrays[i];
      if (!is_floating(array.element)) {
        if (contract_.unordered) continue;
        return false;
      }
      std::vector<double> before(array.values);
      std::vector<double> after(array.values);
      load_elements(array.element, usual[i].data(), before);
      load_elements(array.element, other[i].data(), after);
      const auto is_finite = [](double value) { return std::isfinite(value); };
      const auto is_nan = [](double value) { return std::isnan(value); };
      const auto is_same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
      if (contract_.unordered ? std::ranges::all_of(before, is_finite) && std::ranges::any_of(after, is_nan)
                              : !std::ranges::equal(before, after, is_same))
        return false;
    }
    return true;
  }

  // Leaves stale values in the inputs, and the arrays as they should be in `staging`.
  StreamTraffic stage(Arena& staging) {
    std::size_t bytes = 0;
    for_each_window([&](std::size_t, std::size_t, ByteRange window) {
      bytes += round_up(window.bytes, largest_alignment);
    });
    staging.reserve(bytes);
    std::byte* next = staging.address(0);
    StreamTraffic traffic;
    for_each_window([&](std::size_t array, std::size_t, ByteRange window) {
      std::byte* own = arenas_[array].address(window.offset);
      device_->copy(next, own, window.bytes);
      traffic.writes.push_back({own, next, window.bytes});
      if (is_overwritten_[array]) traffic.reads.push_back({next, own, window.bytes});
      next += round_up(window.bytes, largest_alignment);
    });
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      const ArrayRequest& array = request_.arrays[i];
      if (array.role == Role::output) continue;
      // An integer may be an index, and a wild one would end the worker.
      const Filler stale(is_floating(array.element) ? canary_for(array.width(), i) : 0);
      placed_[i].fill(stale.bytes(), stale.bytes(), canaries_[i].bytes());
    }
    return traffic;
  }

  // Work that is left behind races with the reader, and two streams may share a queue of the hardware. Either
  // can hide a fault from one try.
  StreamFault run_on_busy_stream(StreamChecks& checks, int tries, const Outputs& usual) {
    for (int i = 0; i < tries && place(notes_.placement); ++i) {
      StreamTraffic traffic = stage(checks.staging);
      const bool is_patient = checks.has_found_fault || checks.waits < most_long_waits;
      traffic.most_delay = (is_patient ? long_delay : short_delay) + 2 * least_seconds_;
      traffic.head_start = least_seconds_ + (tries > 1 ? thorough_head_start : 0);
      const auto call_late = [&](Arguments arguments) {
        int status = 0;
        const auto enqueue = [&](void* stream) {
          arguments.stream = stream;
          status = form_.call(arguments);
        };
        checks.waits += device_->amid_traffic(traffic, enqueue) ? 1 : 0;
        return status;
      };
      if (!call_kernel({form_.variant, call_late, true})) break;
      if (agree(usual, outputs_as_read(traffic))) continue;
      return agree(usual, downloaded_outputs()) ? StreamFault::left_behind : StreamFault::ran_ahead;
    }
    return StreamFault::none;
  }
};

}  // namespace

void serve_device_call(const CallRequest& request, const KernelForm& form, const Contract& contract,
                       Device& device, std::vector<Arena>& arenas, std::span<std::byte> payload,
                       CallNotes& notes, StreamChecks& checks) {
  StreamedCall call(request, form, contract, &device, arenas, payload, notes);
  call.run_all();
  call.check_stream(checks);
  checks.staging.trim();
}

}  // namespace ulpgate
