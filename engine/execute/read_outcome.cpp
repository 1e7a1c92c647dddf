// Turns a worker's notes and bytes into outputs and faults, and words each broken guard.
#include <ulpgate/engine/execute/request.hpp>

#include <fmt/format.h>

#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstring>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/support/stop.hpp>

namespace ulpgate {
namespace {

class Reader {
 public:
  Reader(const Operation& operation, const Call& call, const CallRequest& request,
         std::span<const std::byte> payload)
      : operation_(operation), call_(call), request_(request), payload_(payload), layout_(request) {}

  Call outputs_of(std::size_t run) const {
    Call outputs = {call_.sizes, std::vector<Column>(request_.arrays.size())};
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      const ArrayRequest& array = request_.arrays[i];
      if (array.role == Role::input) continue;
      const ArraySpec& spec = operation_.arrays[i];
      Column& column = outputs.columns[i];
      column = {std::vector<double>(array.kept()), spec.is_split ? call_.judged_values(ArrayId{i}, spec) : 0};
      load_elements(array.element, bytes_of(i, run), column.values);
      if (!is_wide_integer(array.element)) continue;
      column.remainders.resize(column.values.size());
      load_remainders(array.element, bytes_of(i, run), column.remainders);
    }
    return outputs;
  }

  // A large call is run only once, so only a poison that is NaN shows a value to be unwritten.
  void read_large(const CallNotes& notes, Outcome& outcome) const {
    outcome.positions.resize(outcome.outputs.size(),
                             std::vector<std::vector<std::uint64_t>>(request_.arrays.size()));
    for (const ArrayId id : operation_.arrays_of(Role::output)) {
      const auto index = static_cast<std::size_t>(id);
      const ArrayRequest& array = request_.arrays[index];
      for (std::size_t run = 0; run < outcome.outputs.size(); ++run) {
        const auto* first =
            reinterpret_cast<const std::uint64_t*>(&payload_[layout_.positions_offset(index, run)]);
        outcome.positions[run][index].assign(first, first + array.kept());
      }
      for (std::size_t i = 0; i < array.kept() && is_floating(array.element) && array.width() > 1; ++i) {
        if (holds_poison(array.element, bytes_of(index, 1), i, 0)) outcome.unwritten.push_back({id, i});
      }
      if (const Stray& stray = notes.strays[index];
          stray.is_found != 0 && stray.listed_position < array.listed_values)
        outcome.unsampled.push_back({{id, stray.listed_position}, stray.position, stray.value});
    }
  }

  // The first two runs differ only in their poison. A value that keeps both poisons was never written.
  void compare_repeat(const Contract& contract, Outcome& outcome) const {
    bool reported = contract.unordered;
    for (const ArrayId id : operation_.arrays_of(Role::output)) {
      const Element element = operation_[id].element;
      const std::byte* first = bytes_of(static_cast<std::size_t>(id), 0);
      const std::byte* second = bytes_of(static_cast<std::size_t>(id), 1);
      const std::size_t size = size_of(element);
      for (std::size_t i = 0; i < outcome.outputs[0][id].size(); ++i) {
        if (std::memcmp(first + i * size, second + i * size, size) == 0) continue;
        const double before = outcome.outputs[0][id][i];
        const double after = outcome.outputs[1][id][i];
        if (holds_poison(element, first, i, 0) && holds_poison(element, second, i, 1)) {
          outcome.unwritten.push_back({id, i});
        } else if (!reported && !(std::isnan(before) && std::isnan(after))) {
          reported = true;
          outcome.faults.push_back(
              {.kind = fault_kind::unrepeatable,
               .detail =
                   fmt::format("the same call gave {} = {}, then {}; it keeps state, reads its output, or "
                               "sums in no fixed order without saying so (int ulpgate_unordered(void))",
                               element_name(operation_[id], i, request_.sizes), before, after)});
        }
      }
    }
  }

  Fault fault_of(Guard guard, const GuardNote& note) const {
    if (guard == Guard::status)
      return {.kind = fault_kind::status, .detail = fmt::format("returned {}", note.value)};
    if (guard == Guard::floating_point_state) {
      return {.kind = fault_kind::floating_point_state,
              .detail = "left flush-to-zero, the rounding mode or the exception masks changed"};
    }
    if (note.array >= request_.arrays.size())
      return {.kind = fault_kind::out_of_bounds, .detail = "wrote over the gate's own notes of the call"};
    if (guard == Guard::canary)
      return {.kind = fault_kind::out_of_bounds, .detail = "wrote " + outside(note.array, note.value)};
    return {
        .kind = fault_kind::input_changed,
        .detail = "changed its input " + element_name(operation_.arrays[note.array],
                                                      static_cast<std::size_t>(note.value), request_.sizes)};
  }

  Fault fault_of(const CallNotes& notes, const Ending& ending) const {
    if (ending.way == Ending::Way::hung) return {.kind = fault_kind::hang, .detail = ending.detail};
    for (std::size_t i = 0; i < request_.arrays.size(); ++i) {
      const Whereabouts& array = notes.arrays[i];
      if (notes.fault_address < array.begin || notes.fault_address >= array.end) continue;
      const auto offset = static_cast<std::int64_t>(notes.fault_address - array.origin);
      return {.kind = fault_kind::out_of_bounds, .detail = "read or wrote " + outside(i, offset)};
    }
    const char* hint =
        notes.placement != Placement::misaligned
            ? ""
            : ", but only once its arrays were misaligned; if it needs aligned arrays, say so by "
              "exporting size_t ulpgate_alignment(void)";
    return {.kind = fault_kind::crash, .detail = ending.detail + hint};
  }

 private:
  const std::byte* bytes_of(std::size_t array, std::size_t run) const {
    return payload_.data() + layout_.offset(array, run);
  }

  // `offset` counts bytes from item 0. With a negative stride, the array lies below that.
  std::string outside(std::size_t index, std::int64_t offset) const {
    const ArrayRequest& array = request_.arrays[index];
    const std::string& name = operation_.arrays[index].name;
    const std::uint64_t within = static_cast<std::uint64_t>(offset) + array.origin_bytes();
    if (static_cast<std::int64_t>(within) < 0)
      return fmt::format("{} bytes before the start of {}", -within, name);
    if (within < array.span_bytes() && array.span_bytes() > array.bytes())
      return fmt::format("in a gap between the rows of {}, at byte {}", name, offset);
    return fmt::format("past the end of {}, at byte {} of its {}", name, within, array.span_bytes());
  }

  const Operation& operation_;
  const Call& call_;
  const CallRequest& request_;
  std::span<const std::byte> payload_;
  PayloadLayout layout_;
};

bool ran_out_of_memory(const CallNotes& notes, const Ending& ending) {
  constexpr int cuda_has_no_memory = 2;
  const GuardNote& status = notes.broken[static_cast<std::size_t>(Guard::status)];
  return notes.lacked_memory != 0 || ending.signal == SIGKILL ||
         (ending.signal == SIGSEGV && notes.handled_signal == 0) ||
         (status.is_broken != 0 && (status.value == cuda_has_no_memory || std::abs(status.value) == ENOMEM));
}

}  // namespace

Outcome read_outcome(const Operation& operation, const Contract& contract, const Call& call,
                     const CallRequest& request, const CallNotes& notes, std::span<const std::byte> payload,
                     const Ending& ending) {
  if (ending.way == Ending::Way::stopped) return {.untried = reason_for_stop(), .lost_worker = true};
  const Reader reader(operation, call, request, payload);
  Outcome outcome{.kernel_seconds = 1e-9 * static_cast<double>(notes.kernel_nanoseconds),
                  .kernel_bytes = static_cast<double>(notes.kernel_bytes),
                  .ran_out_of_memory = request.is_large && ran_out_of_memory(notes, ending)};
  for (std::size_t run = 0; run < (request.is_large ? 2 : placements); ++run) {
    if (notes.has_outputs[run] != 0) outcome.outputs.push_back(reader.outputs_of(run));
  }
  if (request.is_large && !outcome.outputs.empty()) {
    reader.read_large(notes, outcome);
  } else if (notes.has_outputs[0] != 0 && notes.has_outputs[1] != 0) {
    reader.compare_repeat(contract, outcome);
  }
  for (std::size_t guard = 0; guard < guards; ++guard) {
    if (notes.broken[guard].is_broken != 0)
      outcome.faults.push_back(reader.fault_of(static_cast<Guard>(guard), notes.broken[guard]));
  }
  if (ending.way != Ending::Way::done) {
    outcome.faults.push_back(reader.fault_of(notes, ending));
    outcome.lost_worker = true;
  } else if (notes.returned_twice != 0) {
    outcome.faults.push_back({.kind = fault_kind::crash, .detail = "forked, and so returned twice"});
  } else if (notes.lacked_memory != 0) {
    outcome.untried = "a large call was not made, for want of memory";
  } else if (notes.lacked_address_space != 0) {
    outcome.untried = "strides past 2^31 were not tried, for want of address space; see `ulimit -v`";
  } else if (outcome.outputs.empty() && outcome.faults.empty()) {
    // The guards always leave one or the other, so a call can never drop out unseen.
    outcome.faults.push_back(
        {.kind = fault_kind::out_of_bounds, .detail = "wrote over the gate's own notes of the call"});
  }
  return outcome;
}

}  // namespace ulpgate
