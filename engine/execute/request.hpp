// One call as a worker gets it and leaves it. It says all that the guards need, so a worker never looks at a
// declaration.
#pragma once

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/engine/execute/blackboard.hpp>
#include <ulpgate/engine/execute/outcome.hpp>
#include <ulpgate/engine/execute/process.hpp>

namespace ulpgate {

struct ArrayRequest {
  Element element = Element::f64;
  Role role = Role::input;
  /// Its first axis has the padding that the backend asks for.
  ArrayLayout layout;
  /// Without that padding.
  std::size_t values = 0;
  /// An input's values in the payload. The others repeat these in turn.
  std::size_t listed_values = 0;
  /// The array whose memory it has: its own, or that of the input which it overwrites.
  std::size_t home = 0;
  /// The bytes of one step of its layout.
  std::size_t pitch = 0;
  /// In a large call: the extents of what is listed, and how many of an output's values are in the sample.
  std::vector<std::size_t> listed_extents;
  std::size_t sampled = 0;
  /// It starts on a multiple of this many values.
  std::size_t parts = 1;
  ULPGATE_FIELDS(element, role, layout, values, listed_values, home, pitch, listed_extents, sampled, parts)

  /// How many of an output's values go back to the gate.
  std::size_t kept() const { return listed_extents.empty() ? values : sampled > 0 ? sampled : listed_values; }

  std::size_t width() const { return size_of(element); }
  std::size_t bytes() const { return values * width(); }
  std::size_t span_bytes() const { return layout.span() == 0 ? 0 : (layout.span() - 1) * pitch + width(); }
  std::size_t origin_bytes() const { return layout.origin() * pitch; }
};

struct CallRequest {
  /// By `Operation::key`.
  std::string operation;
  /// Among the kernel's `forms_of`.
  std::size_t form = 0;
  Sizes sizes;
  /// One placement will do, unless it leaves poison in an output.
  bool brief = false;
  std::vector<ArrayRequest> arrays;
  bool is_large = false;
  /// The values of one of its items have a meaning only together.
  bool keeps_items_whole = false;
  ULPGATE_FIELDS(operation, form, sizes, brief, arrays, is_large, keeps_items_whole)
};

/// Whether a contract's padding extends the array: its first axis is one of the call's sizes.
bool is_padded(const ArraySpec& array);

/// The call's strides as the contract admits them.
std::vector<Stride> admitted_strides(const Operation& operation, const Contract& contract, const Call& call);

CallRequest make_request(const Operation& operation, const Contract& contract, const Call& call);

/// Where things lie in the payload: the request, each input once, and each output once for every run.
class PayloadLayout {
 public:
  explicit PayloadLayout(const CallRequest& request);

  std::size_t bytes() const { return bytes_; }
  std::size_t offset(std::size_t array, std::size_t run = 0) const {
    return offsets_[array] + run * steps_[array];
  }
  /// An output of a large call has two runs, then the positions of their values, and then its sample.
  std::size_t positions_offset(std::size_t array, std::size_t run) const { return offset(array, 2 + run); }
  std::size_t sample_offset(std::size_t array) const { return offset(array, placements); }

 private:
  std::array<std::size_t, most_arrays> offsets_{};
  std::array<std::size_t, most_arrays> steps_{};
  std::size_t bytes_ = 0;
};

/// `payload` has the size that the layout gives.
void write_payload(const CallRequest& request, const Call& call, std::span<std::byte> payload);
CallRequest read_request(std::span<const std::byte> payload);

/// Outputs are filled with one of two patterns before a run. Each is NaN in a floating element, and they
/// differ in every value.
std::uint32_t poison_for(std::size_t width, std::size_t which);
/// What lies around an array: NaN, so that a stray read shows in the result, and different for each array, so
/// that a stray copy shows.
std::uint32_t canary_for(std::size_t width, std::size_t array);
/// Whether the value at `index` of a dense array still holds that poison.
bool holds_poison(Element element, const std::byte* array, std::size_t index, std::size_t which);

/// Reads what a guarded call left, whether or not the worker survived it. Every size and index comes from the
/// gate's own `request`, so no damage to the notes or the payload can lead outside them.
Outcome read_outcome(const Operation& operation, const Contract& contract, const Call& call,
                     const CallRequest& request, const CallNotes& notes, std::span<const std::byte> payload,
                     const Ending& ending);

}  // namespace ulpgate
