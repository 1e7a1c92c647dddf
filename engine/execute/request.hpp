#pragma once

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/engine/declare/backend.hpp>
#include <ulpgate/engine/declare/operation.hpp>

// One call as a worker gets it. It says all that the guards need, so a worker never looks at a declaration.
namespace ulpgate {

/// An array is a number of rows, which are the entries of its first axis.
struct ArrayRequest {
  Element element = Element::f64;
  Role role = Role::input;
  std::size_t rows = 0;
  std::size_t row_values = 0;
  /// An input's rows in the payload. The others repeat these in turn.
  std::size_t stored_rows = 0;
  /// With the padding that the backend asks for.
  std::size_t padded_rows = 0;
  /// In elements.
  std::int64_t stride = 0;
  /// The array whose memory it has: its own, or that of the input which it overwrites.
  std::size_t home = 0;
  ULPGATE_FIELDS(element, role, rows, row_values, stored_rows, padded_rows, stride, home)

  std::size_t row_bytes() const { return row_values * size_of(element); }
  std::size_t bytes() const { return rows * row_bytes(); }
  /// From one row to the next, without its sign.
  std::size_t step_bytes() const { return static_cast<std::size_t>(std::abs(stride)) * size_of(element); }
  /// From the first byte of the lowest row to the last byte of the highest.
  std::size_t span_bytes() const {
    return padded_rows == 0 ? 0 : (padded_rows - 1) * step_bytes() + row_bytes();
  }
  /// Where row 0 lies within that span.
  std::size_t origin_offset() const { return stride < 0 && padded_rows > 0 ? span_bytes() - row_bytes() : 0; }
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
  ULPGATE_FIELDS(operation, form, sizes, brief, arrays)
};

/// Whether a contract's padding extends the array: its first axis is one of the call's sizes.
bool is_padded(const ArraySpec& array);

/// The call's strides as the contract admits them.
std::vector<std::int64_t> admitted_strides(const Operation& operation, const Contract& contract,
                                           const Call& call);

/// `period` is the number of items after which they repeat, or 0.
CallRequest make_request(const Operation& operation, const Contract& contract, const Call& call,
                         std::size_t period);

/// Where things lie in the payload: the request, each input once, and each output once for every run.
class PayloadLayout {
 public:
  explicit PayloadLayout(const CallRequest& request);

  std::size_t bytes() const { return bytes_; }
  std::size_t offset(std::size_t array, std::size_t run = 0) const {
    return offsets_[array] + run * steps_[array];
  }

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
std::uint32_t poison_for(Element element, std::size_t which);
/// Whether the value at `index` of a dense array still holds that pattern.
bool holds_poison(Element element, const std::byte* array, std::size_t index, std::size_t which);

}  // namespace ulpgate
