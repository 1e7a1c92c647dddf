// Chooses the lengths that take an item through a kernel's body, its narrower vectors and its tail.
#include <ulpgate/engine/search/way_trial.hpp>

#include <algorithm>
#include <bit>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/contract_keys.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t longest_row = 1024;
// The items of the widest vector. With more padding than that, no call has a tail.
constexpr std::size_t most_lanes = 64;

class WayFinder {
 public:
  WayFinder(const Operation& operation, const Runner& runner, std::size_t body)
      : operation_(operation),
        contract_(runner.info().contract),
        body_(contract_.padding > most_lanes ? 0 : body) {}

  /// Adds a long call, and a tail, with their items along one size. Returns those that the operation admits.
  std::span<CallWay> add(std::size_t size, std::int64_t stride = 0) {
    const std::size_t before = ways.size();
    std::size_t length = size == 0 ? block_cases : longest_row;
    while (length > 1 && !admits(size, length)) length /= 2;
    if (length > 1) ways.push_back(way_of(size, length, length, stride));
    add_tail(size, body_ + 1, stride);
    return std::span(ways).subspan(before);
  }

  // A loop that first steps to an aligned address takes a lone item there, and one that does not, in its
  // tail.
  void add_lone(std::size_t size) {
    if (add_tail(size, 1, 0)) ways.back().is_misaligned = true;
  }

  // A tail may pass through narrower vectors before its last single items.
  void add_stages(std::size_t size) {
    for (std::size_t lanes = 2; lanes < body_; lanes *= 2) {
      if (admits(size, body_ + lanes)) ways.push_back(way_of(size, body_ + lanes, lanes, 0));
    }
  }

  void add_misaligned() {
    if (body_ > 0) ways.emplace_back(way_of(0, block_cases, block_cases, 0)).is_misaligned = true;
  }

  std::vector<CallWay> ways;

 private:
  Sizes sizes_of(std::size_t size, std::size_t length) const {
    Sizes sizes(operation_.sizes.size(), 1);
    sizes[size] = length;
    return sizes;
  }

  bool admits(std::size_t size, std::size_t length) const {
    const Sizes sizes = sizes_of(size, length);
    return sizes_are_valid(operation_, sizes) && operation_.arrays.back().length(sizes) == length;
  }

  // Of the lengths from `least` on, the first that leaves a tail to the narrowest vectors.
  bool add_tail(std::size_t size, std::size_t least, std::int64_t stride) {
    std::optional<std::size_t> best;
    for (std::size_t length = least; body_ > 0 && length <= least + 2 * most_lanes; ++length) {
      if ((!best || std::countr_zero(length) < std::countr_zero(*best)) && admits(size, length))
        best = length;
    }
    if (best) ways.push_back(way_of(size, *best, 1, stride));
    return best.has_value();
  }

  CallWay way_of(std::size_t size, std::size_t length, std::size_t advance, std::int64_t stride) const {
    Call call = blank_call(operation_, sizes_of(size, length));
    for (std::size_t i = 0; stride != 0 && i < operation_.arrays.size(); ++i) {
      const ArraySpec& array = operation_.arrays[i];
      if (array.stride_type)
        call.strides.push_back({ArrayId{i}, 0, array.has_positive_stride ? std::abs(stride) : stride});
    }
    return {make_request(operation_, contract_, call), call.strides, size, advance};
  }

  const Operation& operation_;
  const Contract& contract_;
  std::size_t body_;
};

}  // namespace

bool is_called_item_by_item(const Operation& operation, const Runner& runner) {
  return std::ranges::any_of(runner.source().bindings, [&](const Binding& binding) {
    return binding.loops && binding.operation == operation.key();
  });
}

std::vector<CallWay> call_ways(const Operation& operation, const Runner& runner, std::size_t body) {
  const BackendInfo& info = runner.info();
  WayFinder finder(operation, runner, is_called_item_by_item(operation, runner) ? 0 : body);
  for (std::size_t size = 0; size < operation.sizes.size(); ++size) {
    finder.add(size);
    finder.add_lone(size);
    finder.add_stages(size);
  }
  finder.add_misaligned();
  for (const InPlace& pair : info.contract.in_place) {
    const auto places = find_pair(operation, pair);
    if (!places) continue;
    for (std::size_t size = 0; size < operation.sizes.size(); ++size) {
      for (CallWay& way : finder.add(size)) way.request.arrays[places->first].home = places->second;
    }
  }
  const auto forms = std::ranges::count(info.other_forms, operation.key(), &OtherForm::operation);
  for (std::size_t form = 1; form <= static_cast<std::size_t>(forms); ++form) {
    for (CallWay& way : finder.add(0)) way.request.form = form;
  }
  if (has_stride(operation)) {
    finder.add(0, 2);
    if (info.contract.negative_strides) finder.add(0, -1);
  }
  return std::move(finder.ways);
}

std::vector<LongWay> long_ways(const std::vector<CallWay>& ways) {
  std::vector<LongWay> found;
  for (const CallWay& way : ways) {
    if (way.advance == 1 || way.advance < way.length() || way.is_misaligned || !way.strides.empty()) continue;
    LongWay& own = found.emplace_back(LongWay{
        .form = way.request.form, .row_size = way.long_size, .row = way.long_size == 0 ? 1 : way.length()});
    for (const ArrayRequest& array : way.request.arrays) own.homes.push_back(array.home);
  }
  return found;
}

}  // namespace ulpgate
