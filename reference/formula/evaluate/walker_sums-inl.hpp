// The walker's reductions. A sum's terms travel up with its value through the factors and addends that it
// takes in, and the allowance for their order is added once, at the top.
#pragma once

#include <fmt/format.h>

#include <functional>

#include <ulpgate/reference/formula/evaluate/walker.hpp>

namespace ulpgate::formula {

template <class Number>
Cell<Number> Walker<Number>::addend(const Node& node, int operand, Terms& terms) {
  const int place = node.operands[operand];
  if (node.takes_in[operand]) {
    Terms inner;
    Bounded cell = gathered(nodes_[place], inner);
    if (observer_ != nullptr) observer_->saw(nodes_[place], inner.total, cell.bound);
    terms.add(inner);
    return cell;
  }
  Bounded cell = value(place);
  terms.add(cell.value);
  return cell;
}

// `terms` starts empty.
template <class Number>
Cell<Number> Walker<Number>::gathered(const Node& node, Terms& terms) {
  switch (node.op) {
    case Op::sum: {
      Partial sum = reduce(node);
      if (node.parts.empty()) terms = sum.terms;
      for (const int part : node.parts) terms.add(reduce(nodes_[part]).terms);
      finish_sum(node, sum.end - sum.first, sum.cell, terms);
      return std::move(sum.cell);
    }
    case Op::defined: return defined(node, &terms);
    case Op::negate: return arithmetic_.negate(addend(node, 0, terms));
    case Op::multiply: {
      const bool first = node.takes_in[0];
      const Bounded sum = addend(node, first ? 0 : 1, terms);
      const Bounded factor = value(node.operands[first ? 1 : 0]);
      terms.multiply(factor.value);
      return arithmetic_.multiply(sum, factor, node.integer);
    }
    case Op::divide: {
      const Bounded sum = addend(node, 0, terms);
      const Bounded divisor = value(node.operands[1]);
      terms.multiply(arithmetic_.number(1) / divisor.value);
      return arithmetic_.divide(sum, divisor);
    }
    default: {
      const Bounded a = addend(node, 0, terms);
      const Bounded b = addend(node, 1, terms);
      return arithmetic_.add(a, node.op == Op::add ? b : arithmetic_.negate(b), node.integer);
    }
  }
}

template <class Number>
inline void Walker<Number>::finish_sum(const Node& node, Index length, Bounded& cell, Terms& terms) const {
  const Step& step = program_.steps[node.step];
  if (step.scaled || step.one_pass) terms.lowest_bit = -infinity;
  if (step.one_pass) terms.count = std::max(terms.count, static_cast<double>(length));
  const Rounding& rounding = arguments_.rounding;
  if (const TensorCore& core = rounding.core; node.is_matrix_product && core.block > 0) {
    // It truncates each term, and the sum again. The allowance that every sum gets is a part of that.
    Terms in_core = terms;
    if (core.promoted_after > 0)
      in_core.count = std::min(terms.count, static_cast<double>(core.promoted_after));
    cell.bound += in_core.allowance(Rough{scaled(2, -core.fraction_bits) - rounding.sums.unit});
  }
  if (rounding.sums.smallest > 0 && !node.integer)
    cell.bound += std::min(terms.total, Rough::of(terms.count / 8 * rounding.sums.smallest));
  // A kernel may start from either zero, or from its first term.
  cell.either_zero = true;
  arithmetic_.round(cell, node.integer);
}

template <class Number>
typename Walker<Number>::Partial Walker<Number>::reduce(const Node& node) {
  const Index first = index(node.operands[0]);
  const Index end = std::max(first, index(node.operands[1]));
  double empty = node.op == Op::product ? 1 : 0;
  if (node.op == Op::largest || node.op == Op::smallest)
    empty = node.op == Op::largest ? -infinity : infinity;
  Partial partial{{arithmetic_.number(empty)}, {}, first, first};
  if (node.running < 0) {
    extend(node, partial, end);
    return partial;
  }
  Running& running = runnings_[node.running];
  std::optional<Partial> earlier = std::exchange(running.partial, std::nullopt);
  if (update_key(running.key, node.running_key) && earlier && earlier->end <= end)
    partial = std::move(*earlier);
  const std::size_t ties_before = ties_;
  ties_ += partial.cell.is_tied ? 1 : 0;
  extend(node, partial, end);
  partial.cell.is_tied = ties_ != ties_before;
  return running.partial.emplace(std::move(partial));
}

template <class Number>
void Walker<Number>::count_terms(const Node& node, Index count) {
  // The estimate that admitted the call is rough, and values may be asked for more than once.
  constexpr double leeway = 4;
  terms_ += static_cast<double>(count);
  if (terms_ > leeway * arguments_.most_work) {
    program_.source.fail(node.span,
                         fmt::format("a call may take at most {:.3g} operations", arguments_.most_work));
  }
}

template <class Number>
void Walker<Number>::extend(const Node& node, Partial& partial, Index end) {
  count_terms(node, end - partial.end);
  if (extend_strided(node, partial, end)) return;
  while (partial.end < end) {
    const std::size_t count = std::min<std::size_t>(end - partial.end, most_lanes);
    const std::size_t taken = blocks_ && count >= fewest_lanes ? extend_by_block(node, partial, count) : 0;
    partial.end += static_cast<Index>(taken);
    for (std::size_t i = 0; taken == 0 && i < count; ++i) take_term(node, partial, partial.end++);
  }
}

template <class Number>
void Walker<Number>::take_term(const Node& node, Partial& partial, Index position) {
  const int term = node.operands[2];
  Bounded& cell = partial.cell;
  indices_[node.target] = position;
  if (node.op == Op::sum) {
    const Bounded next = addend(node, 2, partial.terms);
    cell.value = cell.value + next.value;
    cell.bound += next.bound;
  } else if (node.op == Op::product) {
    cell = arithmetic_.multiply(cell, value(term), node.integer);
    observe(node, cell);
  } else {
    cell = extreme(node.op, cell, value(term));
  }
}

template <class Number>
Rough Walker<Number>::strided_ratio(const Node& node) const {
  Rough inputs_ratio;
  for (const int element : node.strided) {
    const Rough narrowed = Rough::of(grid_of_factor(nodes_[node.operands[2]], element).unit);
    inputs_ratio += (input_units_[nodes_[element].target] + narrowed) * (Rough{1} + inputs_ratio);
  }
  return (node.strided.size() == 2 ? arithmetic_.unit : Rough{}) + inputs_ratio;
}

template <class Number>
std::optional<std::array<Run, 2>> Walker<Number>::runs_of(const Node& node, Index first, Index end) {
  static constexpr double one = 1;
  std::array<Run, 2> runs{Run{&one}, Run{&one}};
  for (std::size_t i = 0; i < node.strided.size(); ++i) {
    // The indices are linear, so they stay in the array if both ends do.
    const Node& element = nodes_[node.strided[i]];
    if (!arguments_.remainders(element.target).empty()) return std::nullopt;
    indices_[node.target] = first;
    const auto start = static_cast<Index>(offset_in_input(element));
    indices_[node.target] = end - 1;
    const auto last = static_cast<Index>(offset_in_input(element));
    runs[i] = {arguments_.inputs[element.target].data() + start,
               (last - start) / std::max<Index>(end - first - 1, 1)};
  }
  return runs;
}

template <class Number>
bool Walker<Number>::extend_strided(const Node& node, Partial& partial, Index end) {
  if constexpr (std::is_same_v<Number, Fast>) {
    const Index count = end - partial.end;
    if (node.strided.empty() || count < 2) return false;
    const std::optional<std::array<Run, 2>> runs = runs_of(node, partial.end, end);
    if (!runs) return false;
    const Tally tally = lane_arithmetic().sum_of_products((*runs)[0], (*runs)[1], count);
    if (!tally.is_in_range()) return false;
    const RunSum sum = tally.sum();
    partial.cell.value = partial.cell.value + sum.value;
    partial.cell.bound += strided_ratio(node) * sum.terms.total;
    partial.terms.add(sum.terms);
    partial.end = end;
    return true;
  }
  return false;
}

template <class Number>
std::size_t Walker<Number>::extend_by_block(const Node& node, Partial& partial, std::size_t count) {
  if constexpr (std::is_same_v<Number, Fast>) {
    if (node.op == Op::product || node.takes_in[2]) return 0;
    PerLane<Index> positions;
    Cells cells;
    indices_[node.target] = partial.end;
    const Lanes lanes = Lanes::at(count, positions, std::identity());
    count = blocks_->evaluate(node.operands[2], node.target, lanes, cells);
    if (count == 0) return 0;
    if (node.op != Op::sum) {
      const std::bitset<most_lanes> rivals = cells.rivals(count, node.op == Op::largest);
      for (std::size_t lane = 0; lane < count; ++lane) {
        if (rivals[lane]) take_term(node, partial, partial.end + positions[lane]);
      }
      return count;
    }
    const auto [sum, bound, has_all] = lane_arithmetic().sum(cells, count);
    partial.cell.value = partial.cell.value + sum.value;
    partial.cell.bound += bound;
    partial.terms.add(sum.terms);
    for (std::size_t lane = 0; lane < count && !has_all; ++lane) {
      if (!cells.is_finite(lane)) take_term(node, partial, partial.end + positions[lane]);
    }
    return count;
  }
  return 0;
}

}  // namespace ulpgate::formula
