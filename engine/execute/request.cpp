#include <ulpgate/engine/execute/request.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include <ulpgate/engine/execute/blackboard.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t request_bytes = 4096;
// Far strides times much padding would pass what a process can reserve.
constexpr double most_spanned_bytes = 0x1p40;

}  // namespace

bool is_padded(const ArraySpec& array) {
  return array.has_items() || (!array.extents.empty() && !array.extents[0].fixed());
}

std::vector<std::int64_t> admitted_strides(const Operation& operation, const Contract& contract,
                                           const Call& call) {
  std::vector<std::int64_t> strides = call.strides;
  for (std::size_t i = 0; i < strides.size(); ++i) {
    if (strides[i] == 0) continue;
    const ArraySpec& array = operation.arrays[i];
    const std::size_t rows = std::max<std::size_t>(array.axes(call.sizes())[0], 1);
    const auto row = static_cast<std::int64_t>(array.length(call.sizes()) / rows);
    const auto padded_rows = static_cast<std::int64_t>(round_up(rows, contract.padding));
    // A kernel may also work out where the row after the last would begin, so that offset fits as well.
    const std::int64_t most = contract.int_offsets ? INT32_MAX / padded_rows : INT64_MAX;
    const std::int64_t size = std::max(std::min(std::abs(strides[i]), most), row);
    const double span = static_cast<double>(size) * static_cast<double>(padded_rows);
    const bool fits = span * static_cast<double>(size_of(array.element)) <= most_spanned_bytes &&
                      static_cast<double>(size) <= type_of(array.stride_type.value()).largest;
    strides[i] = !fits ? 0 : strides[i] < 0 && contract.negative_strides ? -size : size == row ? 0 : size;
  }
  return strides;
}

CallRequest make_request(const Operation& operation, const Contract& contract, const Call& call,
                         std::size_t period) {
  CallRequest request{.operation = operation.key(), .sizes = call.sizes()};
  const std::vector<std::int64_t> strides = admitted_strides(operation, contract, call);
  request.arrays.reserve(operation.arrays.size());
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    const std::vector<std::size_t> axes = array.axes(request.sizes);
    ArrayRequest one{
        .element = array.element, .role = array.role, .rows = axes.empty() ? 1 : axes[0], .row_values = 1};
    for (std::size_t axis = 1; axis < axes.size(); ++axis) one.row_values *= axes[axis];
    one.stored_rows = array.has_items() && period > 0 ? std::min(period, one.rows) : one.rows;
    one.padded_rows = is_padded(array) ? round_up(one.rows, contract.padding) : one.rows;
    one.home = static_cast<std::size_t>(array.updates.value_or(ArrayId{i}));
    // As BLAS has it, even rows without values are at least one apart.
    const auto tight = static_cast<std::int64_t>(std::max<std::size_t>(one.row_values, 1));
    one.stride = one.home < strides.size() && strides[one.home] != 0 ? strides[one.home] : tight;
    request.arrays.push_back(one);
  }
  return request;
}

PayloadLayout::PayloadLayout(const CallRequest& request) : bytes_(request_bytes) {
  for (std::size_t i = 0; i < request.arrays.size(); ++i) {
    const ArrayRequest& array = request.arrays[i];
    const bool is_input = array.role == Role::input;
    offsets_.at(i) = bytes_;
    steps_[i] = round_up(is_input ? array.stored_rows * array.row_bytes() : array.bytes(), cache_line);
    bytes_ += steps_[i] * (is_input ? 1 : placements);
  }
}

void write_payload(const CallRequest& request, const Call& call, std::span<std::byte> payload) {
  const std::string message = to_message(request);
  if (message.size() > request_bytes)
    throw InputError("operation " + request.operation, "it has too many sizes");
  std::memcpy(payload.data(), message.data(), message.size());
  const PayloadLayout layout(request);
  for (std::size_t i = 0; i < request.arrays.size(); ++i) {
    const ArrayRequest& array = request.arrays[i];
    if (array.role == Role::output) continue;
    const Column& column = call.columns[i];
    const std::size_t stored = array.stored_rows * array.row_values;
    store_elements(array.element, std::span(column.values).first(stored), payload.data() + layout.offset(i));
    if (!column.remainders.empty())
      store_remainders(std::span(column.remainders).first(stored), payload.data() + layout.offset(i));
  }
}

CallRequest read_request(std::span<const std::byte> payload) {
  return from_message<CallRequest>({reinterpret_cast<const char*>(payload.data()), request_bytes});
}

// Each word is NaN as a float and as either half of a double. The shorter ones repeat within their word.
std::uint32_t poison_for(Element element, std::size_t which) {
  constexpr std::array<std::uint32_t, 2> words{0x7ffa5a01, 0xfffbc3c2};
  constexpr std::array<std::uint32_t, 2> halves{0x7fe1'7fe1, 0xfff2'fff2};
  constexpr std::array<std::uint32_t, 2> bytes{0x7f7f'7f7f, 0xffff'ffff};
  return (size_of(element) == 2 ? halves : size_of(element) == 1 ? bytes : words)[which];
}

bool holds_poison(Element element, const std::byte* array, std::size_t index, std::size_t which) {
  const std::uint32_t word = poison_for(element, which);
  const std::array pattern{word, word};
  return std::memcmp(array + index * size_of(element), pattern.data(), size_of(element)) == 0;
}

}  // namespace ulpgate
