// The walker's indices, and the values that it keeps.
#pragma once

#include <fmt/format.h>

#include <ulpgate/core/long_work.hpp>
#include <ulpgate/reference/formula/evaluate/walker.hpp>

namespace ulpgate::formula {

template <class Number>
Walker<Number>::Walker(const Arguments& arguments, int level, Levels* levels)
    : arguments_(arguments),
      program_(arguments.program),
      nodes_(program_.nodes.data()),
      observer_(arguments.observer),
      arithmetic_{Rough::of(arguments.rounding.unit), level_bits[level], program_.integer_outputs,
                  arguments.rounding.tan_is_finite},
      takes_ties_(level == top_level && arguments.admits_ties),
      indices_(program_.indices),
      literals_(program_.literals.size()),
      stores_(program_.definitions.size()),
      memos_(program_.memos),
      runnings_(program_.runnings),
      levels_(levels) {
  if constexpr (std::is_same_v<Number, Fast>) {
    if (observer_ == nullptr && !arguments.inputs.empty()) blocks_.emplace(*this);
  }
  input_units_.reserve(program_.inputs.size());
  input_shapes_.reserve(program_.inputs.size());
  for (std::size_t i = 0; i < program_.inputs.size(); ++i) {
    const Array& array = program_.arrays[program_.inputs[i]];
    const bool exact = array.exact || array.integer || (arguments.rounding.exact_inputs >> i & 1) != 0;
    const double moved = array.integer ? 0 : arguments.rounding.input_unit;
    input_units_.push_back(moved > 0 ? Rough::of(moved) : exact ? Rough{} : arithmetic_.unit);
    // Without inputs, the sizes need not be valid ones.
    if (!arguments.inputs.empty())
      input_shapes_.push_back(Walker::shape(program_.extents[program_.inputs[i]]));
  }
}

template <class Number>
std::vector<std::size_t> Walker<Number>::shape(const std::vector<int>& extents) {
  std::vector<std::size_t> result;
  result.reserve(extents.size());
  double elements = 1;
  for (const int extent : extents) {
    const Index length = index(extent);
    if (length < 0) program_.source.fail(nodes_[extent].span, fmt::format("this extent is {}", length));
    elements *= static_cast<double>(length);
    if (elements > limits::elements) {
      program_.source.fail(nodes_[extent].span,
                           fmt::format("an array may have at most {} values", limits::elements));
    }
    result.push_back(length);
  }
  return result;
}

template <class Number>
void Walker<Number>::move_to(const Loops& loops, std::size_t offset) {
  for (std::size_t axis = loops.extents.size(); axis-- > 0;) {
    const auto extent = static_cast<std::size_t>(index(loops.extents[axis]));
    indices_[loops.indices[axis]] = static_cast<Index>(offset % extent);
    offset /= extent;
  }
}

template <class Number>
void Walker<Number>::fill(const Definition& definition, std::size_t first, std::span<Value> values) {
  const std::vector<std::size_t> extents = shape(definition.loops.extents);
  if (first + values.size() > product_of(extents))
    throw std::out_of_range("no such value of " + definition.name);
  if (values.empty()) return;
  move_to(definition.loops, first);
  for (Value& result : values) {
    result = output(definition);
    for (std::size_t axis = extents.size(); axis-- > 0;) {
      Index& moved = indices_[definition.loops.indices[axis]];
      if (++moved < static_cast<Index>(extents[axis])) break;
      moved = 0;
    }
  }
}

template <class Number>
Value Walker<Number>::output(const Definition& definition) {
  try {
    const Bounded cell = value(definition.root);
    Value result = to_value(cell.value.narrow(), cell.bound, cell.either_zero, program_.admits_nan);
    result.may_be_nan = cell.may_be_nan();
    result.is_tied = cell.is_tied;
    return result;
  } catch (const NoIndex& none) {
    return to_value(none.is_undefined ? Fast{not_a_number} : Fast::unknown(), {}, false, false);
  }
}

template <class Number>
void Walker<Number>::fill_at(const Definition& definition, std::span<const std::size_t> offsets,
                             std::span<Value> values) {
  const std::vector<std::size_t> extents = shape(definition.loops.extents);
  const std::size_t row = extents.empty() ? 1 : extents.back();
  for (std::size_t first = 0; first < offsets.size();) {
    if (offsets[first] >= product_of(extents)) throw std::out_of_range("no such value of " + definition.name);
    const std::size_t row_end = (offsets[first] / row + 1) * row;
    const std::size_t most = std::min(offsets.size(), first + most_lanes);
    std::size_t end = first + 1;
    while (end < most && offsets[end - 1] < offsets[end] && offsets[end] < row_end) ++end;
    move_to(definition.loops, offsets[first]);
    first += fill_row(definition, offsets.subspan(first, end - first), values.subspan(first));
  }
}

template <class Number>
std::size_t Walker<Number>::fill_row(const Definition& definition, std::span<const std::size_t> offsets,
                                     std::span<Value> values) {
  if (offsets.size() == 1) {
    values[0] = output(definition);
    return 1;
  }
  const int index = definition.loops.indices.back();
  const Index first = indices_[index];
  PerLane<Index> positions;
  const Lanes lanes =
      Lanes::at(offsets.size(), positions, [&](std::size_t lane) { return offsets[lane] - offsets[0]; });
  Cells cells;
  const std::size_t in_block =
      blocks_ && lanes.count >= fewest_lanes ? blocks_->evaluate(definition.root, index, lanes, cells) : 0;
  const std::size_t count = in_block > 0 ? in_block : lanes.count;
  for (std::size_t lane = 0; lane < count; ++lane) {
    if (in_block == 0 || !cells.is_finite(lane)) {
      indices_[index] = first + positions[lane];
      values[lane] = output(definition);
    } else if (cells.exponent[lane] != 0) {
      values[lane] =
          to_value(cells.value(lane), cells.bound_of(lane), cells.either_zero, program_.admits_nan);
    } else {
      Value& plain = values[lane] = {};
      plain.high = cells.high[lane];
      plain.low = cells.low[lane];
      plain.radius = cells.radius[lane];
      plain.bound = cells.bound[lane];
      plain.either_zero = cells.either_zero && plain.high == 0;
    }
  }
  return count;
}

template <class Number>
Answer Walker<Number>::holds(const Requirement& requirement, std::size_t offset) {
  move_to(requirement.loops, offset);
  for (const int item : requirement.items) {
    const int place = nodes_[item].target;
    if (program_.input(place).also.admits(arguments_.inputs[place][offset_in_input(nodes_[item])]))
      return Answer::yes;
  }
  try {
    return truth(requirement.condition).answer;
  } catch (const NoIndex& none) {
    return none.is_undefined ? Answer::undefined : Answer::unknown;
  }
}

template <class Number>
typename Walker<Number>::Index Walker<Number>::computed_index(const Node& node, int place) {
  // Products of two such numbers are checked before they are formed, and sums of two cannot overflow.
  constexpr double largest_index = 0x1p61;
  const auto checked = [&](double estimate) {
    if (!(std::abs(estimate) < largest_index)) program_.source.fail(node.span, "this integer is too large");
    return estimate;
  };
  if (node.op == Op::size) return static_cast<Index>(arguments_.sizes[node.target]);
  if (node.op == Op::literal && program_.literals[node.target].value.high <= 0x1p53 &&
      program_.literals[node.target].value.is_double())
    return static_cast<Index>(program_.literals[node.target].value.high);
  const bool divides_inputs = (node.op == Op::quotient || node.op == Op::modulo) && node.inputs.any();
  if (node.op < Op::add || node.op > Op::min || divides_inputs) {
    const Fast whole = value(place).value.narrow();
    if (node.inputs.any() && (!whole.known() || whole.is_nan())) throw NoIndex{whole.is_nan()};
    if (!whole.is_nan()) checked(whole.is_exact() ? whole.rough().to_double() : infinity);
    const std::optional<Whole> exact = whole_of(whole);
    if (!exact)
      program_.source.fail(node.span, "this is no integer here, since a power or a shift in it is negative");
    return static_cast<Index>(*exact);
  }
  const Index a = index(node.operands[0]);
  const Index b = index(node.operands[1]);
  switch (node.op) {
    case Op::add: checked(static_cast<double>(a + b)); return a + b;
    case Op::subtract: checked(static_cast<double>(a - b)); return a - b;
    case Op::multiply: checked(static_cast<double>(a) * static_cast<double>(b)); return a * b;
    case Op::max: return std::max(a, b);
    case Op::min: return std::min(a, b);
    default: return divided_down(program_, node, a, b);
  }
}

template <class Number>
void Walker<Number>::fail_outside(const Node& element, std::size_t axis, Index index,
                                  std::size_t extent) const {
  const std::string& name = element.op == Op::input ? program_.input(element.target).name
                                                    : program_.definitions[element.target].name;
  std::string sizes;
  for (std::size_t i = 0; i < program_.sizes.size(); ++i) {
    sizes += fmt::format("{} {} = {}", i == 0 ? " when" : ",", program_.sizes[i], arguments_.sizes[i]);
  }
  program_.source.fail(
      nodes_[element.operands[axis]].span,
      fmt::format("the index {} leaves '{}', whose extent here is {}{}", index, name, extent, sizes));
}

template <class Number>
std::size_t Walker<Number>::locate(const Node& element, const std::vector<std::size_t>& shape,
                                   Indices& found) {
  std::size_t offset = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    found[axis] = index(element.operands[axis]);
    // A negative index wraps to one that is past any extent.
    if (static_cast<std::size_t>(found[axis]) >= shape[axis])
      fail_outside(element, axis, found[axis], shape[axis]);
    offset = offset * shape[axis] + found[axis];
  }
  return offset;
}

template <class Number>
std::size_t Walker<Number>::offset_in_input(const Node& element) {
  Indices found;
  if (input_shapes_.empty()) [[unlikely]] {
    return locate(element, shape(program_.extents_of(element)), found);
  }
  return locate(element, input_shapes_[element.target], found);
}

// No definition reads itself, so nothing disturbs its page or its indices while it is computed.
template <class Number>
Cell<Number> Walker<Number>::defined(const Node& element, Terms* terms) {
  // A value with no reduction is cheap to compute again.
  constexpr std::size_t cheap_slots = 1 << 9;
  constexpr std::size_t costly_slots = 1 << 15;
  const Definition& definition = program_.definitions[element.target];
  Store& store = stores_[element.target];
  if (store.slots.empty()) {
    store.shape = shape(definition.loops.extents);
    store.slots.resize(std::min(std::bit_ceil(product_of(store.shape) / page_cells + 1),
                                nodes_[definition.root].reduces ? costly_slots : cheap_slots));
  }
  Indices found;
  const std::size_t offset = locate(element, store.shape, found);
  const std::size_t number = offset / page_cells;
  // Each lap starts one slot on, or a column of a matrix whose width is a power of two would have only a few.
  const std::size_t lap = number >> static_cast<unsigned>(std::countr_zero(store.slots.size()));
  std::unique_ptr<Page>& page = store.slots[(number + lap) & (store.slots.size() - 1)];
  if (!page) page = std::make_unique<Page>();
  if (std::exchange(page->number, number) != number) page->done.reset();
  const std::size_t cell = offset % page_cells;
  if (!page->done[cell]) {
    if (cell == 0 && amid_long_work != nullptr) amid_long_work();
    for (std::size_t axis = 0; axis < store.shape.size(); ++axis)
      indices_[definition.loops.indices[axis]] = found[axis];
    if (terms != nullptr) page->terms.resize(page_cells);
    page->cells[cell] =
        terms != nullptr
            ? noting_ties([&] { return gathered(nodes_[definition.root], page->terms[cell] = {}); })
            : value(definition.root);
    page->done.set(cell);
  }
  if (terms != nullptr) *terms = page->terms[cell];
  ties_ += page->cells[cell].is_tied ? 1 : 0;
  return page->cells[cell];
}

template <class Number>
bool Walker<Number>::update_key(std::vector<Index>& key, const std::vector<int>& indices) const {
  key.resize(indices.size());
  bool same = true;
  for (std::size_t i = 0; i < indices.size(); ++i)
    same &= std::exchange(key[i], indices_[indices[i]]) == indices_[indices[i]];
  return same;
}

template <class Number>
Cell<Number> Walker<Number>::remembered(const Node& node) {
  constexpr std::size_t most_earlier = 1 << 18;
  Memo& memo = memos_[node.memo];
  if (update_key(memo.key, node.key) && memo.last) return *memo.last;
  memo.last.reset();
  const auto compute = [&] { return noting_ties([&] { return computed(node); }); };
  if (!node.reduces) return memo.last.emplace(compute());
  auto found = memo.earlier.find(memo.key);
  if (found == memo.earlier.end()) {
    if (memo.earlier.size() == most_earlier) memo.earlier.clear();
    found = memo.earlier.emplace(memo.key, compute()).first;
  }
  return memo.last.emplace(found->second);
}

}  // namespace ulpgate::formula
