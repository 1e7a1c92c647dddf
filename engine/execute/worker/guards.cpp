// Runs one call in each placement, and inspects canaries, inputs and outputs after every run.
#include <ulpgate/engine/execute/worker/guards.hpp>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstring>

#include <ulpgate/engine/execute/worker/kernel_watch.hpp>
#include <ulpgate/engine/execute/worker/placed_array.hpp>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace ulpgate {
namespace {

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

 private:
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

  bool call_kernel() {
    std::array<void*, most_arrays> arrays{};
    std::ranges::transform(placed_, arrays.begin(), &PlacedArray::origin);
    return call_noted(request_, payload_, form_, device_, arrays.data(), notes_);
  }

  void run(Placement placement, std::size_t slot) {
    notes_.placement = placement;
    notes_.has_outputs[slot] = 0;
    if (!place(placement)) {
      notes_.lacked_address_space = 1;
    } else if (call_kernel()) {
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
    GuardedCall(request, form, backend_.contract, device, arenas, payload, notes).run_all();
  }
  for (Arena& arena : arenas) arena.trim();
}

}  // namespace ulpgate
