// Runs a large call once, on arrays without gaps, and leaves its outputs folded. It also notes the time and
// the memory that the kernel took, from which the gate foresees those of a larger call.
#include <chrono>
#include <cmath>
#include <cstring>
#include <deque>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/worker/fold.hpp>
#include <ulpgate/engine/execute/worker/guards.hpp>
#include <ulpgate/engine/support/memory_use.hpp>

namespace ulpgate {
namespace {

class LargeCall {
 public:
  LargeCall(const CallRequest& request, std::span<std::byte> payload, CallNotes& notes)
      : request_(request), payload_(payload), layout_(request), notes_(notes) {}

  bool place(const Contract& contract, Device* device, std::vector<Arena>& arenas) {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < request_.arrays.size(); ++i)
      bytes += request_.arrays[i].home == i ? request_.arrays[i].span_bytes() : 0;
    // The system would grant more than it has, and then end the worker.
    if (device == nullptr && bytes > available_memory()) return false;
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      const ArrayRequest& array = request_.arrays[i];
      try {
        whole_.emplace_back(array, arenas[array.home], device, canary_for(array.width(), array.home));
      } catch (const InputError&) {
        return false;
      } catch (const std::bad_alloc&) {
        return false;
      }
      notes_.arrays[i] = whole_[i].whereabouts();
      if (array.home != i) continue;
      const std::size_t padded = array.layout.values();
      if (array.role == Role::output) {
        whole_[i].fill(0, padded, Filler(poison_for(array.width(), 0)).bytes());
        continue;
      }
      whole_[i].fill(listed(i));
      whole_[i].fill(array.values, padded, padding_for(array, i, contract).bytes());
    }
    return true;
  }

  bool call(const KernelForm& form, Device* device) {
    std::array<void*, most_arrays> arrays{};
    std::ranges::transform(whole_, arrays.begin(), &LargeArray::origin);
    const PeakMemory memory;
    const auto start = std::chrono::steady_clock::now();
    const bool has_returned = call_noted(request_, payload_, form, device, arrays.data(), notes_);
    notes_.kernel_nanoseconds = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    notes_.kernel_bytes = memory.growth();
    return has_returned;
  }

  void inspect() {
    std::vector<FoldedOutput> outputs;
    std::vector<FoldedOutput> with_items;
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      const ArrayRequest& array = request_.arrays[i];
      if (const auto at = array.home == i ? whole_[i].broken_canary() : std::nullopt)
        notes_.note(Guard::canary, i, *at);
      if (array.role == Role::output) {
        const FoldedOutput& output =
            outputs.emplace_back(FoldedOutput{array, whole_[i], {run_of(i, 0), run_of(i, 1)}});
        notes_.strays[i] =
            fold(array, whole_[i], words(layout_.sample_offset(i), array.sampled), output.runs);
        if (array.listed_values < array.values) with_items.push_back(output);
      } else if (std::ranges::count(request_.arrays, i, &ArrayRequest::home) == 1) {
        if (const auto at = whole_[i].changed_value(listed(i)))
          notes_.note(Guard::input, i, static_cast<std::int64_t>(*at));
      }
    }
    if (request_.keeps_items_whole && !with_items.empty())
      keep_items_whole(with_items, with_items[0].array.listed_extents[0]);
    notes_.has_outputs[0] = 1;
    for (const FoldedOutput& output : outputs)
      notes_.has_outputs[1] |= std::ranges::equal(output.runs[0].values, output.runs[1].values) ? 0 : 1;
  }

 private:
  std::span<const std::byte> listed(std::size_t index) const {
    return payload_.subspan(layout_.offset(index),
                            request_.arrays[index].listed_values * request_.arrays[index].width());
  }

  std::span<std::uint64_t> words(std::size_t offset, std::size_t count) const {
    return {reinterpret_cast<std::uint64_t*>(payload_.data() + offset), count};
  }

  FoldedRun run_of(std::size_t index, std::size_t run) const {
    const ArrayRequest& array = request_.arrays[index];
    return {payload_.subspan(layout_.offset(index, run), array.kept() * array.width()),
            words(layout_.positions_offset(index, run), array.kept())};
  }

  const CallRequest& request_;
  std::span<std::byte> payload_;
  PayloadLayout layout_;
  CallNotes& notes_;
  std::deque<LargeArray> whole_;
};

}  // namespace

void serve_large_call(const CallRequest& request, const KernelForm& form, const Contract& contract,
                      Device* device, std::vector<Arena>& arenas, std::span<std::byte> payload,
                      CallNotes& notes) {
  LargeCall call(request, payload, notes);
  if (!call.place(contract, device, arenas)) {
    notes.lacked_memory = 1;
  } else if (call.call(form, device)) {
    call.inspect();
  }
}

}  // namespace ulpgate
