// Runs one call in each placement, and inspects canaries, inputs and outputs after every run.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstring>

#include <ulpgate/engine/execute/worker/guards.hpp>
#include <ulpgate/engine/execute/worker/placed_array.hpp>

namespace ulpgate {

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

 protected:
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
  double least_seconds_ = 0.01;
};

/// Runs a call on a GPU in each placement, and then on a busy stream.
void serve_device_call(const CallRequest& request, const KernelForm& form, const Contract& contract,
                       Device& device, std::vector<Arena>& arenas, std::span<std::byte> payload,
                       CallNotes& notes, StreamChecks& checks);

}  // namespace ulpgate
