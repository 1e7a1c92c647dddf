// Runs one call in each placement, and inspects canaries, inputs and outputs after every run. On a GPU
// it then runs the call on a busy stream, where only a kernel that keeps to that stream gives the same again.
#include <ulpgate/engine/execute/worker/guards.hpp>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <cmath>
#include <cstring>

#include <ulpgate/engine/execute/worker/kernel_watch.hpp>
#include <ulpgate/engine/execute/worker/placed_array.hpp>
#include <ulpgate/engine/support/random.hpp>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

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

class GuardedCall {
 public:
  GuardedCall(const CallRequest& request, const KernelForm& form, const Contract& contract, Device* device,
              std::vector<Arena>& arenas, std::span<std::byte> payload, CallNotes& notes)
      : request_(request),
        form_(form),
        contract_(contract),
        device_(device),
        arenas_(arenas),
        payload_(payload),
        layout_(request),
        notes_(notes) {
    for (std::size_t i = 0; i < request.arrays.size(); ++i) {
      const ArrayRequest& array = request.arrays[i];
      canaries_.emplace_back(canary_for(array.width(), i));
      is_overwritten_[array.home] = array.role == Role::output;
    }
  }

  void run_all() {
    // A long call is in no other danger than a short one, apart from its length.
    if (request_.brief) {
      run(request_.sizes[0] % 2 == 0 ? Placement::misaligned : Placement::at_end, 0);
      if (notes_.has_outputs[0] == 0 || !leaves_poison()) return;
    }
    for (std::size_t i = 0; i < placements && notes_.lacked_address_space == 0; ++i)
      run(static_cast<Placement>(i), i);
  }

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

  std::span<const std::byte> input_rows(std::size_t index) const {
    const ArrayRequest& array = request_.arrays[index];
    return payload_.subspan(layout_.offset(index), array.listed_values * array.width());
  }

  bool place(Placement placement) {
    placed_.clear();
    placed_.reserve(request_.arrays.size());
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      const ArrayRequest& array = request_.arrays[i];
      if (array.home != i) {
        placed_.push_back(placed_[array.home]);
        continue;
      }
      PlacedArray& placed =
          placed_.emplace_back(array, arenas_[i], contract_.alignment, placement, i + request_.sizes[0]);
      if (!placed.has_room()) return false;
      notes_.arrays[i] = placed.whereabouts();
      if (array.role == Role::output) {
        const Filler poison(poison_for(array.width(), placement == Placement::at_start_again ? 1 : 0));
        placed.fill(poison.bytes(), poison.bytes(), canaries_[i].bytes());
      } else if (array.layout.values() == array.values) {
        placed.fill(input_rows(i), canaries_[i].bytes(), canaries_[i].bytes());
      } else {
        placed.fill(input_rows(i), padding_for(array, i, contract_).bytes(), canaries_[i].bytes());
      }
    }
    return true;
  }

  bool call_kernel(const KernelForm& form) {
    std::array<void*, most_arrays> arrays{};
    std::ranges::transform(placed_, arrays.begin(), &PlacedArray::origin);
    const auto start = std::chrono::steady_clock::now();
    const bool has_returned = call_noted(request_, payload_, form, device_, arrays.data(), notes_);
    least_seconds_ = std::min(
        least_seconds_, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    return has_returned;
  }

  void run(Placement placement, std::size_t slot) {
    notes_.placement = placement;
    notes_.has_outputs[slot] = 0;
    if (!place(placement)) {
      notes_.lacked_address_space = 1;
    } else if (call_kernel(form_)) {
      inspect(slot);
    }
  }

  // Until one run differs from the first, all of them share the second slot, so that the others take no
  // memory.
  void inspect(std::size_t slot) {
    const std::size_t scratch = slot > 1 && notes_.has_outputs[1] == 0 ? 1 : slot;
    bool differs = slot == 0 || notes_.has_outputs[0] == 0;
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      const ArrayRequest& array = request_.arrays[i];
      if (array.home == i) {
        placed_[i].download();
        if (const auto at = placed_[i].broken_canary(canaries_[i].bytes()))
          notes_.note(Guard::canary, i, *at);
      }
      if (array.role == Role::output) {
        placed_[i].copy_rows_to(output(i, scratch));
        differs = differs || std::memcmp(output(i, 0), output(i, scratch), array.bytes()) != 0;
      } else if (const auto at =
                     is_overwritten_[i] ? std::nullopt : placed_[i].changed_value(input_rows(i))) {
        notes_.note(Guard::input, i, static_cast<std::int64_t>(*at));
      }
    }
    for (std::size_t i = 0; differs && scratch != slot && i < request_.arrays.size(); ++i) {
      if (request_.arrays[i].role == Role::output)
        std::memcpy(output(i, slot), output(i, scratch), request_.arrays[i].bytes());
    }
    notes_.has_outputs[slot] = differs ? 1 : 0;
  }

  std::byte* output(std::size_t array, std::size_t slot) const {
    return payload_.data() + layout_.offset(array, slot);
  }

  bool leaves_poison() const {
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      const ArrayRequest& array = request_.arrays[i];
      if (array.role == Role::input) continue;
      const Filler poison(poison_for(array.width(), 0));
      if (memmem(output(i, 0), array.bytes(), poison.bytes().data(), size_of(array.element)) != nullptr)
        return true;
    }
    return false;
  }

  const CallRequest& request_;
  const KernelForm& form_;
  const Contract& contract_;
  Device* device_;
  std::vector<Arena>& arenas_;
  std::span<std::byte> payload_;
  PayloadLayout layout_;
  CallNotes& notes_;
  std::vector<Filler> canaries_;
  std::vector<PlacedArray> placed_;
  std::array<bool, most_arrays> is_overwritten_{};
  /// Of any run so far. It starts low, since the only run of a brief call may have compiled.
  double least_seconds_ = long_delay;
};

}  // namespace

std::uint64_t floating_point_state() {
#ifdef __x86_64__
  return (_mm_getcsr() & 0xffc0U) | static_cast<std::uint64_t>(std::fegetround()) << 32U;
#else
  femode_t mode{};
  fegetmode(&mode);
  return static_cast<std::uint64_t>(mode);
#endif
}

Return call_watched(const KernelForm& form, Device* device, const Arguments& arguments) {
  femode_t mode{};
  fegetmode(&mode);
  const std::uint64_t state = floating_point_state();
  Return returned;
  {
    const KernelWatch watch;
    returned.status = form.call(arguments);
    if (device != nullptr) device->synchronize();
  }
  returned.changed_state = floating_point_state() != state;
  if (returned.changed_state) fesetmode(&mode);
  return returned;
}

Filler padding_for(const ArrayRequest& array, std::size_t index, const Contract& contract) {
  return std::isnan(contract.padding_value) ? Filler(canary_for(array.width(), index))
                                            : Filler(array.element, contract.padding_value);
}

bool call_noted(const CallRequest& request, std::span<const std::byte> payload, const KernelForm& form,
                Device* device, void* const* arrays, CallNotes& notes) {
  const PayloadLayout layout(request);
  std::array<const std::int64_t*, most_arrays> steps{};
  std::array<const void*, most_arrays> host_inputs{};
  std::array<std::size_t, most_arrays> pitches{};
  for (std::size_t i = 0; i < request.arrays.size(); ++i) {
    const ArrayRequest& array = request.arrays[i];
    steps[i] = array.layout.steps.data();
    host_inputs[i] = array.role == Role::input ? payload.data() + layout.offset(i) : nullptr;
    pitches[i] = array.pitch;
  }
  void* stream = device != nullptr ? device->stream() : nullptr;
  const Return returned = call_watched(
      form, device, {request.sizes, arrays, stream, steps.data(), host_inputs.data(), pitches.data()});
  if (returned.changed_state) notes.note(Guard::floating_point_state, 0, 0);
  if (returned.status != 0) notes.note(Guard::status, 0, returned.status);
  return returned.status == 0;
}

std::vector<KernelForm> forms_of(const Kernel& kernel) {
  std::vector<KernelForm> forms{{"", kernel.call, kernel.on_device}};
  if (kernel.prepare && kernel.call.target<RunAndFetch>() == nullptr)
    forms.push_back({"in its staged form", RunAndFetch{kernel.prepare}, kernel.on_device});
  for (KernelForm& form : kernel.host_form ? forms_of(*kernel.host_form) : std::vector<KernelForm>()) {
    if (form.variant.empty()) form.variant = "in its form on host pointers";
    forms.push_back(std::move(form));
  }
  return forms;
}

void Guards::serve_call(std::span<std::byte> payload, CallNotes& notes) {
  const CallRequest request = read_request(payload);
  std::vector<KernelForm>& forms = forms_[request.operation];
  if (forms.empty()) forms = forms_of(backend_.kernels.at(request.operation));
  const KernelForm& form = forms.at(request.form);
  Device* device = form.on_device ? &catalog_.device() : nullptr;
  std::vector<Arena>& arenas = form.on_device ? device_arenas_ : host_arenas_;
  arenas.resize(most_arrays, Arena(device));
  if (request.is_large) {
    serve_large_call(request, form, backend_.contract, device, arenas, payload, notes);
  } else {
    GuardedCall call(request, form, backend_.contract, device, arenas, payload, notes);
    call.run_all();
    if (device != nullptr) {
      if (!stream_checks_) stream_checks_ = {Arena(device)};
      call.check_stream(*stream_checks_);
      stream_checks_->staging.trim();
    }
  }
  for (Arena& arena : arenas) arena.trim();
}

}  // namespace ulpgate
