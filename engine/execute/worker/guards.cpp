// Calls a kernel under the gate's clock, and chooses the guards that a request gets.
#include <ulpgate/engine/execute/worker/guards.hpp>

#include <cfenv>
#include <cmath>

#include <ulpgate/engine/execute/worker/guarded_call.hpp>
#include <ulpgate/engine/execute/worker/kernel_watch.hpp>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace ulpgate {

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
  } else if (device != nullptr) {
    if (!stream_checks_) stream_checks_ = {Arena(device)};
    serve_device_call(request, form, backend_.contract, *device, arenas, payload, notes, *stream_checks_);
  } else {
    GuardedCall(request, form, backend_.contract, device, arenas, payload, notes).run_all();
  }
  for (Arena& arena : arenas) arena.trim();
}

}  // namespace ulpgate
