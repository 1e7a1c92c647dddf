// Makes millions of short calls between guards. Many lie side by side in one array, each in a slot with
// canaries around it, so that a device is copied to and waited for only once for them all.
#include <ulpgate/engine/execute/worker/bulk_server.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

// The widest vector, so that a whole one past the end lands on the canary.
constexpr std::size_t slot_margin = 64;
// Of one array, so that the slots stay in the cache.
constexpr std::size_t bytes_of_slots = std::size_t{128} << 10U;

void repeat_word(std::span<std::byte> bytes, std::uint32_t word) {
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<std::byte>(word >> (8 * (i % sizeof word)));
}

/// One array of every call in a round.
struct Slots {
  Slots(const ArrayRequest& request, std::size_t index, const Contract& contract, bool is_misaligned)
      : array(request), width(request.width()) {
    const std::size_t unit = std::max(contract.alignment, request.parts * width);
    const std::size_t line = std::max(slot_margin, contract.alignment);
    origin = round_up(slot_margin + array.origin_bytes(), line) + (is_misaligned ? unit : 0);
    step = round_up(origin - array.origin_bytes() + array.span_bytes() + slot_margin, line);
    blank.resize(step);
    repeat_word(blank, canary_for(width, index));
    array.layout.for_each_run([&](ArrayLayout::Run run) { runs.push_back(run); });
    for (std::size_t value = 0; value < array.layout.values(); ++value)
      offsets.push_back(origin - array.origin_bytes() + array.layout.offset_of(value) * width);
    if (array.role == Role::output || std::isnan(contract.padding_value)) return;
    for (const std::size_t offset : std::span(offsets).subspan(array.values))
      store_elements(array.element, {&contract.padding_value, 1}, &blank[offset]);
  }

  /// Calls `visit(offset in a slot, offset if there were no gaps, bytes)` for some values.
  template <class Visitor>
  void for_values(std::size_t first, std::size_t end, Visitor visit) const {
    for (const ArrayLayout::Run& run : runs) {
      const std::size_t from = std::max(run.index, first);
      const std::size_t to = std::min(run.index + run.length, end);
      if (from < to) visit(offsets[from], from * width, (to - from) * width);
    }
  }

  const ArrayRequest& array;
  std::size_t width;
  /// Where row 0 lies in a slot, and how far apart the slots are.
  std::size_t origin = 0;
  std::size_t step = 0;
  std::vector<ArrayLayout::Run> runs;
  /// Where each value lies in a slot.
  std::vector<std::size_t> offsets;
  std::vector<std::byte> blank;
  /// For an input: the first call's values, followed by those that each later call adds.
  std::vector<std::byte> dense;
  std::vector<std::byte> before;
  Arena arena;
};

class SlottedCalls {
 public:
  SlottedCalls(const Catalog& catalog, const Contract& contract, const std::vector<KernelForm>& forms,
               const ListedCalls& listed)
      : request_(from_message<CallRequest>(listed.call)),
        form_(forms.at(request_.form)),
        device_(form_.on_device ? &catalog.device() : nullptr),
        input_count_(listed.inputs.size()),
        items_(listed.inputs[0].size()),
        length_(request_.arrays.back().values),
        advance_(listed.advance),
        calls_(blocks_for(items_, advance_)) {
    slots_.reserve(request_.arrays.size());
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      Slots& slots = slots_.emplace_back(request_.arrays[i], i, contract, listed.is_misaligned);
      slots.arena = Arena(device_);
      steps_[i] = slots.array.layout.steps.data();
      round_ = std::clamp<std::size_t>(bytes_of_slots / slots.step, 1, round_);
      if (i >= input_count_) continue;
      slots.dense.resize((calls_ * advance_ + length_) * slots.width);
      for (std::size_t k = 0, item = first_listed_item(0, length_, advance_, items_);
           k * slots.width < slots.dense.size(); ++k) {
        std::memcpy(&slots.dense[k * slots.width], &listed.inputs[i][item], slots.width);
        item = item + 1 == items_ ? 0 : item + 1;
      }
    }
  }

  BulkReply run() {
    BulkReply reply{.outputs = std::vector(slots_.size() - input_count_, std::vector<std::uint64_t>(items_))};
    is_broken_.resize(items_);
    for (std::size_t first = 0; first < calls_; first += round_) {
      const std::size_t calls = std::min(round_, calls_ - first);
      // A result may equal the poison by chance, and is then the same over the other poison.
      std::vector<std::size_t> again;
      for (std::size_t call = first; call < first + calls; ++call) again.push_back(call);
      for (const std::size_t poison : {0U, 1U}) again = make_round(again, poison, reply);
    }
    for (std::uint32_t item = 0; item < items_; ++item) {
      if (is_broken_[item]) reply.broken.push_back(item);
    }
    return reply;
  }

 private:
  bool has_memory(std::size_t array) const { return request_.arrays[array].home == array; }
  const std::byte* values_of(std::size_t input, std::size_t call) const {
    return &slots_[input].dense[call * advance_ * slots_[input].width];
  }
  void blame(std::size_t call) {
    for (std::size_t item = call * advance_; item < std::min(items_, (call + 1) * advance_); ++item)
      is_broken_[item] = true;
  }

  // Returns the calls that left poison in a result.
  std::vector<std::size_t> make_round(const std::vector<std::size_t>& calls, std::size_t poison,
                                      BulkReply& reply) {
    if (calls.empty()) return {};
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      if (has_memory(i)) lay_out(i, calls, poison);
    }
    std::array<void*, most_arrays> arrays{};
    std::array<const void*, most_arrays> numbers{};
    for (std::size_t slot = 0; slot < calls.size(); ++slot) {
      for (std::size_t i = 0; i < slots_.size(); ++i) {
        const Slots& home = slots_[request_.arrays[i].home];
        arrays[i] = home.arena.address(slot * home.step + home.origin);
        if (i < input_count_) numbers[i] = values_of(i, calls[slot]);
      }
      const Arguments arguments{request_.sizes, arrays.data(),
                                device_ != nullptr ? device_->stream() : nullptr, steps_.data(),
                                numbers.data()};
      if (!call_watched(form_, slot + 1 == calls.size() ? device_ : nullptr, arguments).is_clean())
        blame(calls[slot]);
    }
    for (Slots& slots : slots_) slots.arena.download_windows();
    std::vector<std::size_t> poisoned;
    for (std::size_t slot = 0; slot < calls.size(); ++slot) {
      if (read_results(slot, calls[slot], poison, reply)) poisoned.push_back(calls[slot]);
      if (!is_unharmed(slot)) blame(calls[slot]);
    }
    return poisoned;
  }

  void lay_out(std::size_t array, const std::vector<std::size_t>& calls, std::size_t poison) {
    Slots& slots = slots_[array];
    const bool is_input = array < input_count_;
    slots.for_values(
        0, is_input ? 0 : slots.array.values, [&](std::size_t offset, std::size_t, std::size_t bytes) {
          repeat_word(std::span(slots.blank).subspan(offset, bytes), poison_for(slots.width, poison));
        });
    slots.before.resize(calls.size() * slots.step);
    for (std::size_t slot = 0; slot < calls.size(); ++slot) {
      std::byte* start = &slots.before[slot * slots.step];
      std::memcpy(start, slots.blank.data(), slots.step);
      slots.for_values(0, is_input ? slots.array.values : 0,
                       [&](std::size_t offset, std::size_t dense, std::size_t bytes) {
                         std::memcpy(start + offset, values_of(array, calls[slot]) + dense, bytes);
                       });
    }
    slots.arena.reserve(round_ * slots.step);
    slots.arena.open_windows({{0, slots.before.size()}});
    std::memcpy(slots.arena.host_address(0, 0), slots.before.data(), slots.before.size());
    slots.arena.upload_windows();
  }

  // Returns whether one of them is the poison.
  bool read_results(std::size_t slot, std::size_t call, std::size_t poison, BulkReply& reply) {
    bool is_poisoned = false;
    for (std::size_t i = input_count_; i < slots_.size(); ++i) {
      Slots& home = slots_[request_.arrays[i].home];
      const std::byte* start = home.arena.host_address(0, slot * home.step);
      for (std::size_t item = call * advance_; item < std::min(items_, (call + 1) * advance_); ++item) {
        const std::size_t offset = home.offsets[length_ - advance_ + item - call * advance_];
        std::uint64_t bits = 0;
        std::memcpy(&bits, start + offset, home.width);
        is_poisoned |= has_memory(i) && std::memcmp(&bits, &home.blank[offset], home.width) == 0;
        std::uint64_t& result = reply.outputs[i - input_count_][item];
        if (poison == 0) result = bits;
        if (bits != result) is_broken_[item] = true;
      }
    }
    return is_poisoned;
  }

  // Whether all is as it was, but for what the kernel may write.
  bool is_unharmed(std::size_t slot) {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      if (!has_memory(i)) continue;
      Slots& slots = slots_[i];
      std::byte* before = &slots.before[slot * slots.step];
      const std::byte* after = slots.arena.host_address(0, slot * slots.step);
      const bool is_written =
          i >= input_count_ || std::ranges::count(request_.arrays, i, &ArrayRequest::home) > 1;
      slots.for_values(is_written ? 0 : slots.array.values, slots.offsets.size(),
                       [&](std::size_t offset, std::size_t, std::size_t bytes) {
                         std::memcpy(before + offset, after + offset, bytes);
                       });
      if (std::memcmp(before, after, slots.step) != 0) return false;
    }
    return true;
  }

  const CallRequest request_;
  const KernelForm& form_;
  Device* device_;
  std::size_t input_count_;
  std::size_t items_;
  /// The values of one call, and how many of its last ones count.
  std::size_t length_;
  std::size_t advance_;
  std::size_t calls_;
  /// The most calls that lie side by side.
  std::size_t round_ = SIZE_MAX;
  std::vector<Slots> slots_;
  std::array<const std::int64_t*, most_arrays> steps_{};
  std::vector<bool> is_broken_;
};

}  // namespace

BulkReply make_listed_calls(const Catalog& catalog, const Contract& contract,
                            const std::vector<KernelForm>& forms, const ListedCalls& listed) {
  return SlottedCalls(catalog, contract, forms, listed).run();
}

}  // namespace ulpgate
