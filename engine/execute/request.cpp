// Lays a call out as a backend's contract admits, and writes it into the payload.
#include <ulpgate/engine/execute/request.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/blackboard.hpp>
#include <ulpgate/reports/record/message.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t request_bytes = 65'536;
// Far strides times much padding would pass what a process can reserve.
constexpr double most_spanned_bytes = 0x1p40;

// The shortest steps first, since their gaps widen the least step of the others.
std::vector<std::int64_t> admitted_steps(const ArraySpec& array, const Contract& contract, const Call& call,
                                         ArrayId id) {
  ArrayLayout layout = call.layout(id, array);
  std::vector<std::size_t> axes = places_below(array.strided_axes);
  std::ranges::sort(axes, {}, [&](std::size_t axis) {
    return std::pair(std::abs(layout.steps[axis]), array.strided_axes - axis);
  });
  const auto parts = static_cast<std::int64_t>(array.parts());
  auto tight = std::max<std::int64_t>(
      static_cast<std::int64_t>(product_of(std::span(layout.extents).subspan(array.strided_axes))), parts);
  for (const std::size_t axis : axes) {
    std::int64_t& step = layout.steps[axis];
    if (step == 0 && contract.padding == 1 && is_constant_along(array, call, id, axis)) continue;
    const auto entries = static_cast<std::int64_t>(
        round_up(std::max<std::size_t>(layout.extents[axis], 1), axis == 0 ? contract.padding : 1));
    // A kernel may also work out where the entry after the last would begin, so that offset fits as well.
    const std::int64_t most = contract.int_offsets ? INT32_MAX / entries / parts * parts : INT64_MAX;
    const std::int64_t size = std::max(std::min(std::abs(step), most), tight);
    const double span = static_cast<double>(size) * static_cast<double>(entries);
    const bool fits =
        span * static_cast<double>(size_of(array.element)) <= most_spanned_bytes &&
        static_cast<double>(size) <= type_of(array.stride_type.value()).largest * static_cast<double>(parts);
    step = !fits ? tight : step < 0 && contract.negative_strides ? -size : size;
    tight = std::abs(step) * entries;
  }
  return layout.steps;
}

}  // namespace

bool is_padded(const ArraySpec& array) { return !array.axes.empty() && !array.axes[0].fixed(); }

std::vector<Stride> admitted_strides(const Operation& operation, const Contract& contract, const Call& call) {
  Call admitted{call.sizes};
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    if (std::ranges::count(call.strides, ArrayId{i}, &Stride::array) == 0) continue;
    const std::vector<std::int64_t> steps = admitted_steps(array, contract, call, ArrayId{i});
    for (std::size_t axis = array.strided_axes; axis-- > 0;) {
      if (steps[axis] != admitted.layout(ArrayId{i}, array).steps[axis])
        admitted.strides.push_back(
            {ArrayId{i}, axis, steps[axis] / static_cast<std::int64_t>(array.parts())});
    }
    if (const std::size_t pitch = call.pitch(ArrayId{i}, array);
        pitch > size_of(array.element) && contract.alignment == 0)
      admitted.strides.push_back({ArrayId{i}, array.axes.size(), static_cast<std::int64_t>(pitch)});
  }
  std::ranges::sort(admitted.strides);
  return admitted.strides;
}

CallRequest make_request(const Operation& operation, const Contract& contract, const Call& call) {
  CallRequest request{
      .operation = operation.key(),
      .sizes = call.whole_sizes(),
      .is_large = call.large != nullptr,
      .keeps_items_whole = operation.decode || !operation.rules.empty() || operation.measure.complex};
  const Call admitted{.sizes = request.sizes, .strides = admitted_strides(operation, contract, call)};
  const Sizes listed = call.listed_sizes();
  request.arrays.reserve(operation.arrays.size());
  for (std::size_t i = 0; i < operation.arrays.size(); ++i) {
    const ArraySpec& array = operation.arrays[i];
    const ArrayId home = array.updates.value_or(ArrayId{i});
    ArrayLayout layout = admitted.layout(home, array);
    const std::size_t values = layout.values();
    if (is_padded(array)) layout.extents[0] = round_up(layout.extents[0], contract.padding);
    request.arrays.push_back({array.element, array.role, std::move(layout), values, array.length(listed),
                              static_cast<std::size_t>(home), admitted.pitch(home, array)});
    request.arrays.back().parts = array.parts();
    if (!call.large) continue;
    request.arrays.back().listed_extents = call.layout(home, array).extents;
    request.arrays.back().sampled = call.sample_of(ArrayId{i}).size() * operation.results(listed);
  }
  return request;
}

PayloadLayout::PayloadLayout(const CallRequest& request) : bytes_(request_bytes) {
  for (std::size_t i = 0; i < request.arrays.size(); ++i) {
    const ArrayRequest& array = request.arrays[i];
    const bool is_input = array.role == Role::input;
    offsets_.at(i) = bytes_;
    const std::size_t width = !is_input && request.is_large ? sizeof(std::uint64_t) : array.width();
    steps_[i] = round_up((is_input ? array.listed_values : array.kept()) * width, cache_line);
    bytes_ += steps_[i] * (is_input ? 1 : placements + (request.is_large ? 1 : 0));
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
    const std::span<const std::size_t> sample = call.sample_of(ArrayId{i});
    for (std::size_t k = 0; k < array.sampled; ++k) {
      const std::size_t result = array.listed_values / (array.sampled / sample.size());
      const std::uint64_t position = k / sample.size() * result + sample[k % sample.size()];
      std::memcpy(&payload[layout.sample_offset(i) + k * sizeof position], &position, sizeof position);
    }
    if (array.role == Role::output) continue;
    const Column& column = call.columns[i];
    store_elements(array.element, column.values, payload.data() + layout.offset(i));
    if (!column.remainders.empty()) store_remainders(column.remainders, payload.data() + layout.offset(i));
  }
}

CallRequest read_request(std::span<const std::byte> payload) {
  return from_message<CallRequest>({reinterpret_cast<const char*>(payload.data()), request_bytes});
}

// Each word is NaN as a float and as either half of a double. The shorter ones repeat within their word.
std::uint32_t poison_for(std::size_t width, std::size_t which) {
  constexpr std::array<std::uint32_t, 2> words{0x7ffa5a01, 0xfffbc3c2};
  constexpr std::array<std::uint32_t, 2> halves{0x7fe1'7fe1, 0xfff2'fff2};
  constexpr std::array<std::uint32_t, 2> bytes{0x7f7f'7f7f, 0xffff'ffff};
  return (width == 2 ? halves : width == 1 ? bytes : words)[which];
}

// The 8-bit floating types have only two NaNs in common.
std::uint32_t canary_for(std::size_t width, std::size_t array) {
  const auto index = static_cast<std::uint32_t>(array);
  if (width == 1) return index % 2 == 0 ? 0xffff'ffff : 0x7f7f'7f7f;
  return width == 2 ? (0x7fc0 + index) * 0x0001'0001 : 0x7ff9'a540 + index;
}

bool holds_poison(Element element, const std::byte* array, std::size_t index, std::size_t which) {
  const std::uint32_t word = poison_for(size_of(element), which);
  const std::array pattern{word, word};
  return std::memcmp(array + index * size_of(element), pattern.data(), size_of(element)) == 0;
}

}  // namespace ulpgate
