// Walks the nodes as the walker does, with a block of lanes in place of each number.
#include <ulpgate/reference/formula/evaluate/blocks.hpp>

#include <ulpgate/reference/formula/evaluate/lane_integers.hpp>
#include <ulpgate/reference/formula/evaluate/walker_places-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_ranks-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_sums-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_values-inl.hpp>

namespace ulpgate::formula {

class Blocks::Block {
 public:
  Block(Blocks& blocks, int index, Lanes lanes)
      : blocks_(blocks),
        walker_(blocks.walker_),
        nodes_(walker_.nodes_),
        lanes_(lanes),
        rounding_(walker_.arguments_.rounding),
        unit_(rounding_.unit) {
    moving_.add(index);
    blocks_.slopes_[index] = 1;
  }

  bool value(int place, Cells& cells) {
    const Node& node = nodes_[place];
    // An index must stay in its array, even if the intermediate does not depend on it.
    const auto index_moves = [&](int operand) { return moves(nodes_[operand]); };
    if (node.op == Op::defined && std::ranges::any_of(node.operands, index_moves)) {
      return inside(node, [&](const Definition& definition) {
        if (!node.follows_reduction) return value(definition.root, cells);
        return kept(definition.root, definition.loops.indices, cells,
                    [&] { return within_quota(node.target, cells); });
      });
    }
    if (!moves(node)) return repeat(walker_.value(place), cells);
    const auto compute = [&] { return computed(node, cells); };
    return node.memo >= 0 && node.reduces ? kept(~place, node.key, cells, compute) : compute();
  }

  /// If `value` failed because a condition changes: how many lanes come before that.
  std::size_t lanes_alike() const { return lanes_alike_; }

 private:
  using Index = std::int64_t;
  using LaneTerms = PerLane<Terms>;

  /// An integer in the first lane, and how far it moves with the position.
  struct Line {
    Index first = 0;
    double slope = 0;
  };

  /// Of a sum.
  struct Range {
    int index = 0;
    Index first = 0;
    Index length = 0;
  };

  /// The indices that differ from lane to lane, which are those of one intermediate at most.
  struct Moving {
    std::array<int, limits::axes> indices{};
    std::size_t count = 0;

    void add(int index) { indices[count++] = index; }
    bool operator[](int index) const {
      for (std::size_t i = 0; i < count; ++i) {
        if (indices[i] == index) return true;
      }
      return false;
    }
  };

  bool moves(const Node& node) const {
    return std::ranges::any_of(node.indices.list(), [&](int index) { return moving_[index]; });
  }

  bool repeat(const Cell<Fast>& cell, Cells& cells) const {
    cells.set(0, cell.value, cell.bound);
    arithmetic_.repeat_first(cells, lanes_.count);
    cells.either_zero = cell.either_zero;
    cells.lacks_least = !cell.least.is_zero();
    return !std::isnan(cells.high[0]);
  }

  bool computed(const Node& node, Cells& cells) {
    if (node.op == Op::input) return input(node, cells);
    if (node.integer || (node.op == Op::function && facts_of(node.function).code))
      return of_integers(node, cells);
    if (--operations_left_ < 0) return false;
    if (node.gathers) return closed_sum(node, cells);
    const auto operand = [&](int i) { return value(node.operands[i], cells); };
    switch (node.op) {
      case Op::negate:
      case Op::abs:
      case Op::square: return operand(0) && apply(node.op, cells);
      case Op::stored:
        return operand(0) && fits_type(node, cells) &&
               store(cells, lanes_.count, rounding_.grid_of_store(node.target));
      case Op::function: return node.function == Function::exp && operand(0) && apply(node.op, cells);
      case Op::add:
      case Op::subtract:
      case Op::multiply:
      case Op::divide: {
        Cells second;
        return operand(0) && store(cells, lanes_.count, walker_.grid_of_factor(node, node.operands[0])) &&
               value(node.operands[1], second) &&
               store(second, lanes_.count, walker_.grid_of_factor(node, node.operands[1])) &&
               apply(node.op, cells, second);
      }
      case Op::choose: {
        const std::optional<bool> holds = truth(node.operands[0]);
        return holds && operand(*holds ? 1 : 2);
      }
      default: return false;
    }
  }

  bool fits_type(const Node& stored, const Cells& cells) const {
    const double largest = largest_to_store(stored, rounding_);
    for (std::size_t lane = 0; lane < lanes_.count && largest < infinity; ++lane) {
      if (cells.exponent[lane] > 0 || std::abs(cells.high[lane]) + cells.bound[lane] > largest) return false;
    }
    return true;
  }

  bool store(Cells& cells, std::size_t count, Grid grid) const {
    if (unit_ != 0 && grid.smallest != 0)
      arithmetic_.store(cells, count, grid.unit, Rough::of(grid.smallest) * Rough{0.5});
    return true;
  }

  bool apply(Op op, Cells& cells) const {
    const std::size_t count = lanes_.count;
    if (op == Op::square) return apply(Op::multiply, cells, cells);
    if (op == Op::negate) arithmetic_.negate(cells, count);
    if (op == Op::function) arithmetic_.exp(cells, count, unit_);
    if (op == Op::abs) {
      arithmetic_.abs(cells, count);
      cells.either_zero = false;
    }
    return true;
  }

  bool apply(Op op, Cells& cells, Cells& second) const {
    if (op == Op::divide && second.lacks_least) return false;
    if (op == Op::subtract) arithmetic_.negate(second, lanes_.count);
    const auto operation =
        op == Op::multiply ? arithmetic_.multiply : (op == Op::divide ? arithmetic_.divide : arithmetic_.add);
    operation(cells, second, lanes_.count, unit_);
    cells.either_zero |= second.either_zero;
    cells.lacks_least = false;
    return true;
  }

  // The answer, if all lanes and all sound kernels share it.
  std::optional<bool> truth(int place) {
    const Node& node = nodes_[place];
    if (!moves(node)) {
      const auto [answer, either] = walker_.truth(place);
      if (either || (answer != Answer::yes && answer != Answer::no)) return std::nullopt;
      return answer == Answer::yes;
    }
    if (node.op == Op::both || node.op == Op::either) {
      const std::optional<bool> first = truth(node.operands[0]);
      return first == (node.op == Op::both) ? truth(node.operands[1]) : first;
    }
    if ((node.op != Op::less && node.op != Op::less_equal) || node.follows_real || node.inputs.any())
      return std::nullopt;
    const double slope = slope_of(node.operands[0]) - slope_of(node.operands[1]);
    if (!(std::abs(slope) < limits::elements)) return std::nullopt;
    const Index first = walker_.index(node.operands[0]) - walker_.index(node.operands[1]);
    const auto holds_at = [&](Index position) {
      return first + static_cast<Index>(slope) * position < (node.op == Op::less ? 0 : 1);
    };
    if (holds_at(0) == holds_at(lanes_.last())) return holds_at(0);
    while (holds_at(lanes_.positions[lanes_alike_]) == holds_at(0)) ++lanes_alike_;
    return std::nullopt;
  }

  // NaN unless the integer is linear, and its parts move so little that a double holds their slopes.
  double slope_of(int place) {
    const Node& node = nodes_[place];
    if (!moves(node)) return 0;
    if (node.op == Op::index) return blocks_.slopes_[node.target];
    double slope = not_a_number;
    if (node.op == Op::add) slope = slope_of(node.operands[0]) + slope_of(node.operands[1]);
    if (node.op == Op::subtract) slope = slope_of(node.operands[0]) - slope_of(node.operands[1]);
    for (int i = 0; i < 2 && node.op == Op::multiply; ++i) {
      if (!moves(nodes_[node.operands[i]]))
        slope = static_cast<double>(walker_.index(node.operands[i])) * slope_of(node.operands[1 - i]);
    }
    return std::abs(slope) < limits::elements ? slope : not_a_number;
  }

  std::optional<Line> line_within(int place, std::size_t extent) {
    const double slope = slope_of(place);
    if (std::isnan(slope)) return std::nullopt;
    const Index first = walker_.index(place);
    const Index last = first + static_cast<Index>(slope) * lanes_.last();
    if (static_cast<std::size_t>(first) >= extent || static_cast<std::size_t>(last) >= extent)
      return std::nullopt;
    return Line{first, slope};
  }

  std::optional<Runs> runs_of(const Node& element) {
    if (!walker_.arguments_.remainders(element.target).empty()) return std::nullopt;
    const std::vector<std::size_t>& shape = walker_.input_shapes_[element.target];
    Index offset = 0;
    Index slope = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::optional<Line> line = line_within(element.operands[axis], shape[axis]);
      if (!line) return std::nullopt;
      offset = offset * static_cast<Index>(shape[axis]) + line->first;
      slope = slope * static_cast<Index>(shape[axis]) + static_cast<Index>(line->slope);
    }
    return Runs{{walker_.arguments_.inputs[element.target].data() + offset}, slope};
  }

  bool input(const Node& element, Cells& cells) {
    const double unit = walker_.input_units_[element.target].to_double();
    if (const std::optional<Runs> runs = runs_of(element)) {
      arithmetic_.read(cells, lanes_, *runs, unit);
      cells.either_zero = cells.lacks_least = false;
      return true;
    }
    PerLane<double> values;
    return gather(element, values) && read(values, unit, cells);
  }

  bool read(const PerLane<double>& values, double unit, Cells& cells) const {
    PerLane<Index> positions;
    arithmetic_.read(cells, Lanes::at(lanes_.count, positions, std::identity()), Runs{{values.data()}, 1},
                     unit);
    cells.either_zero = cells.lacks_least = false;
    return true;
  }

  // At any positions that `integers` can give.
  bool gather(const Node& element, PerLane<double>& values) {
    if (!walker_.arguments_.remainders(element.target).empty()) return false;
    const std::vector<std::size_t>& shape = walker_.input_shapes_[element.target];
    PerLane<Index> offsets{};
    PerLane<Index> along;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (!integers(nodes_[element.operands[axis]], along)) return false;
      for (std::size_t lane = 0; lane < lanes_.count; ++lane) {
        if (static_cast<std::size_t>(along[lane]) >= shape[axis]) return false;
        offsets[lane] = offsets[lane] * static_cast<Index>(shape[axis]) + along[lane];
      }
    }
    for (std::size_t lane = 0; lane < lanes_.count; ++lane)
      values[lane] = walker_.arguments_.inputs[element.target][offsets[lane]];
    return true;
  }

  // An integer, or the code that one holds, where neither it nor a step of it is large enough to round.
  bool of_integers(const Node& node, Cells& cells) {
    const std::optional<Code> code = node.integer ? std::nullopt : facts_of(node.function).code;
    PerLane<Index> words;
    rounded_size_ = 0;
    if (!integers(code ? nodes_[node.operands[0]] : node, words)) return false;
    PerLane<double> values;
    for (std::size_t lane = 0; lane < lanes_.count; ++lane)
      values[lane] =
          code ? code->value(static_cast<std::uint64_t>(words[lane])) : static_cast<double>(words[lane]);
    if (code) return read(values, scaled(unit_, code->fraction_bits + 1) > 1 ? unit_ : 0, cells);
    return unit_ * static_cast<double>(rounded_size_) <= 1 && read(values, 0, cells);
  }

  bool integers(const Node& node, PerLane<Index>& result) {
    if (!moves(node)) {
      const Cell<Fast> cell = walker_.value(static_cast<int>(&node - nodes_));
      const bool is_plain = cell.value.is_double() && cell.bound.is_zero() &&
                            std::abs(cell.value.high) <= largest_in_lanes &&
                            cell.value.high == std::trunc(cell.value.high);
      if (is_plain) std::fill_n(result.begin(), lanes_.count, static_cast<Index>(cell.value.high));
      return is_plain;
    }
    if (node.op == Op::index) {
      const auto slope = static_cast<Index>(blocks_.slopes_[node.target]);
      for (std::size_t lane = 0; lane < lanes_.count; ++lane)
        result[lane] = walker_.indices_[node.target] + slope * lanes_.positions[lane];
      return true;
    }
    if (!node.integer || node.gathers || --integer_operations_left_ < 0) return false;
    if (node.op == Op::defined)
      return inside(node,
                    [&](const Definition& definition) { return integers(nodes_[definition.root], result); });
    if (node.op == Op::input) {
      PerLane<double> values;
      if (!gather(node, values)) return false;
      for (std::size_t lane = 0; lane < lanes_.count; ++lane) {
        if (!(std::abs(values[lane]) <= largest_in_lanes)) return false;
        result[lane] = static_cast<Index>(values[lane]);
      }
      return true;
    }
    PerLane<Index> second;
    const Index rounded_before = rounded_size_;
    if (node.operands.size() != 2 || is_rank(node.op) || !integers(nodes_[node.operands[0]], result) ||
        !integers(nodes_[node.operands[1]], second) || !combine_integers(node, result, second, lanes_.count))
      return false;
    // No kernel rounds a word before it takes its bits.
    if (node.op == Op::function) rounded_size_ = rounded_before;
    for (std::size_t lane = 0; lane < lanes_.count; ++lane)
      rounded_size_ = std::max(rounded_size_, std::abs(result[lane]));
    return true;
  }

  // Gives an intermediate's indices the values at which `element` reads it, while `compute` runs.
  template <class Compute>
  bool inside(const Node& element, Compute compute) {
    const Definition& definition = walker_.program_.definitions[element.target];
    std::array<Line, limits::axes> lines;
    for (std::size_t axis = 0; axis < element.operands.size(); ++axis) {
      const Index extent = std::max<Index>(walker_.index(definition.loops.extents[axis]), 0);
      const std::optional<Line> line = line_within(element.operands[axis], extent);
      if (!line) return false;
      lines[axis] = *line;
    }
    const Moving outside = std::exchange(moving_, {});
    for (std::size_t axis = 0; axis < element.operands.size(); ++axis) {
      const int index = definition.loops.indices[axis];
      walker_.indices_[index] = lines[axis].first;
      blocks_.slopes_[index] = lines[axis].slope;
      if (lines[axis].slope != 0) moving_.add(index);
    }
    const bool done = compute(definition);
    moving_ = outside;
    return done;
  }

  // Only a block that took sums to compute is worth its memory.
  template <class Compute>
  bool kept(int name, const std::vector<int>& indices, Cells& cells, Compute compute) {
    constexpr std::size_t most_kept = 1 << 12;
    // The walker must see each choice that a value follows.
    if (walker_.arguments_.choices != nullptr && nodes_[name < 0 ? ~name : name].follows_choice)
      return compute();
    std::vector<Index> key{name, lanes_.last()};
    key.reserve(2 + 2 * indices.size());
    for (const int index : indices) {
      key.push_back(walker_.indices_[index]);
      key.push_back(moving_[index] ? static_cast<Index>(blocks_.slopes_[index]) : 0);
    }
    if (!lanes_.are_consecutive()) key.insert(key.end(), lanes_.positions, lanes_.positions + lanes_.count);
    if (const auto found = blocks_.kept_.find(key); found != blocks_.kept_.end()) {
      cells = found->second;
      ++sums_;
      return true;
    }
    const int sums_before = sums_;
    if (!compute()) return false;
    if (sums_ == sums_before) return true;
    if (blocks_.kept_.size() == most_kept) blocks_.kept_.clear();
    blocks_.kept_.emplace(std::move(key), cells);
    return true;
  }

  // Overlapping windows would compute the same sums again and again. The walker keeps single values, and
  // takes over.
  bool within_quota(int place, Cells& cells) {
    constexpr double most_passes = 4;
    const Definition& definition = walker_.program_.definitions[place];
    double values = 1;
    for (const int extent : definition.loops.extents) values *= static_cast<double>(walker_.index(extent));
    double& summed = blocks_.summed_lanes_[place];
    if (summed > most_passes * values) return false;
    const int sums_before = sums_;
    const bool done = value(definition.root, cells);
    if (sums_ > sums_before) summed += static_cast<double>(lanes_.count);
    return done;
  }

  bool closed_sum(const Node& node, Cells& cells) {
    LaneTerms terms;
    if (!gathered(node, cells, terms)) return false;
    for (std::size_t lane = 0; lane < lanes_.count; ++lane) {
      if (!cells.is_finite(lane)) continue;
      cells.set(lane, cells.value(lane),
                cells.bound_of(lane) + terms[lane].allowance(Rough::of(rounding_.sums.unit)));
    }
    arithmetic_.admit(cells, lanes_.count);
    return true;
  }

  bool addend(const Node& node, int operand, Cells& cells, LaneTerms& terms) {
    if (node.takes_in[operand]) return gathered(nodes_[node.operands[operand]], cells, terms);
    if (!value(node.operands[operand], cells)) return false;
    for (std::size_t lane = 0; lane < lanes_.count; ++lane) {
      if (cells.is_finite(lane)) terms[lane].add(cells.value(lane));
    }
    return true;
  }

  // `terms` start empty.
  bool gathered(const Node& node, Cells& cells, LaneTerms& terms) {
    if (node.integer || !moves(node) || --operations_left_ < 0) return false;
    if (node.op == Op::sum) return contraction(node, cells, terms);
    if (node.op == Op::defined)
      return inside(node, [&](const Definition& definition) {
        return gathered(nodes_[definition.root], cells, terms);
      });
    if (node.op == Op::negate) return addend(node, 0, cells, terms) && apply(node.op, cells);
    Cells second;
    if (node.op == Op::add || node.op == Op::subtract) {
      LaneTerms more;
      if (!addend(node, 0, cells, terms) || !addend(node, 1, second, more)) return false;
      for (std::size_t lane = 0; lane < lanes_.count; ++lane) terms[lane].add(more[lane]);
      return apply(node.op, cells, second);
    }
    const int sum = node.takes_in[0] ? 0 : 1;
    if (!value(node.operands[1 - sum], second) || !addend(node, sum, cells, terms)) return false;
    const bool varies = moves(nodes_[node.operands[1 - sum]]);
    Fast factor;
    for (std::size_t lane = 0; lane < lanes_.count; ++lane) {
      if (lane == 0 || varies)
        factor = node.op == Op::divide ? Fast{1} / second.value(lane) : second.value(lane);
      terms[lane].multiply(factor);
    }
    return apply(node.op, cells, second);
  }

  // A row of a matrix product.
  bool contraction(const Node& node, Cells& cells, LaneTerms& terms) {
    if (moves(nodes_[node.operands[0]]) || moves(nodes_[node.operands[1]])) return false;
    const Index first = walker_.index(node.operands[0]);
    const Range range{node.target, first, walker_.index(node.operands[1]) - first};
    const auto finish = [&](std::size_t lane, const RunSum& sum, Rough bound) {
      Cell<Fast> cell{sum.value, bound};
      walker_.finish_sum(node, range.length, cell, terms[lane] = sum.terms);
      cells.set(lane, cell.value, cell.bound);
      cells.either_zero = cell.either_zero;
    };
    if (range.length < 1 || !(node.takes_in[2]       ? sums_of_sums(node, range, finish)
                              : node.strided.empty() ? weighted_sums(node, range, finish)
                                                     : strided_sums(node, range, finish)))
      return false;
    arithmetic_.admit(cells, lanes_.count);
    cells.lacks_least = false;
    ++sums_;
    return true;
  }

  // Toward the limit on work, a group of lanes counts as one.
  void count_terms(const Node& node, Index length) {
    walker_.count_terms(node, length * static_cast<Index>((lanes_.count + lane_group - 1) / lane_group));
  }

  std::optional<Runs> runs_over(const Range& range, const Node& element) {
    walker_.indices_[range.index] = range.first;
    const std::optional<Runs> start = runs_of(element);
    walker_.indices_[range.index] = range.first + range.length - 1;
    const std::optional<Runs> end = runs_of(element);
    if (!start || !end || start->slope != end->slope) return std::nullopt;
    return Runs{{start->first, (end->first - start->first) / std::max<Index>(range.length - 1, 1)},
                start->slope};
  }

  template <class Finish>
  bool strided_sums(const Node& node, const Range& range, Finish finish) {
    static constexpr double one = 1;
    const std::optional<Runs> a = runs_over(range, nodes_[node.strided[0]]);
    const std::optional<Runs> b =
        node.strided.size() == 1 ? Runs{{&one}} : runs_over(range, nodes_[node.strided[1]]);
    if (!a || !b) return false;
    count_terms(node, range.length);
    PerLane<Tally> tallies;
    arithmetic_.sums_of_products(tallies.data(), lanes_, *a, *b, range.length, unit_);
    const Rough ratio = walker_.strided_ratio(node);
    for (std::size_t lane = 0; lane < lanes_.count; ++lane) {
      const RunSum sum = tallies[lane].is_in_range() ? tallies[lane].sum() : RunSum{Fast::unknown()};
      finish(lane, sum, ratio * sum.terms.total);
    }
    return true;
  }

  // As a convolution's window is.
  template <class Finish>
  bool sums_of_sums(const Node& node, const Range& range, Finish finish) {
    if (nodes_[node.operands[2]].op != Op::sum) return false;
    PerLane<RunSum> sums;
    PerLane<Rough> bounds;
    Cells cells;
    LaneTerms terms;
    const int operations = operations_left_;
    for (Index step = 0; step < range.length; ++step) {
      walker_.indices_[range.index] = range.first + step;
      operations_left_ = operations;
      if (!gathered(nodes_[node.operands[2]], cells, terms)) return false;
      for (std::size_t lane = 0; lane < lanes_.count; ++lane) {
        sums[lane].value = cells.is_finite(lane) ? sums[lane].value + cells.value(lane) : Fast::unknown();
        sums[lane].terms.add(terms[lane]);
        if (cells.is_finite(lane)) bounds[lane] += cells.bound_of(lane);
      }
    }
    for (std::size_t lane = 0; lane < lanes_.count; ++lane) finish(lane, sums[lane], bounds[lane]);
    return true;
  }

  // The lanes share one factor of each term, as they share the weights of attention.
  template <class Finish>
  bool weighted_sums(const Node& node, const Range& range, Finish finish) {
    if (!node.weighted || moves(nodes_[node.weighted->weight]) || unit_ < least_unit_for_double) return false;
    const Node& element = nodes_[node.weighted->element];
    std::optional<Runs> runs = runs_over(range, element);
    if (!runs) return false;
    const Node& product = nodes_[node.operands[2]];
    const double runs_unit = walker_.input_units_[element.target].to_double() +
                             walker_.grid_of_factor(product, node.weighted->element).unit;
    const double* const start = runs->first;
    WeightedSums sums;
    PerLane<Index> positions;
    Cells weights;
    for (Index done = 0; done < range.length;) {
      walker_.indices_[range.index] = range.first + done;
      const Lanes steps =
          Lanes::at(std::min<std::size_t>(range.length - done, most_lanes), positions, std::identity());
      const std::size_t count = blocks_.evaluate(node.weighted->weight, range.index, steps, weights);
      runs->first = start + done * runs->stride;
      if (count == 0 || !store(weights, count, walker_.grid_of_factor(product, node.weighted->weight)) ||
          !arithmetic_.add_weighted(sums, lanes_, weights, count, *runs, runs_unit, unit_))
        return false;
      count_terms(node, static_cast<Index>(count));
      done += static_cast<Index>(count);
    }
    for (std::size_t lane = 0; lane < lanes_.count; ++lane) {
      const double total = sums.total[lane];
      const bool has_terms = sums.count[lane] > 0;
      const bool is_in_range = total <= most_leading && (total >= least_leading || !has_terms);
      finish(lane,
             {is_in_range ? Fast{sums.value[lane], 0, sums.radius[lane]} : Fast::unknown(),
              {sums.count[lane], Rough::of(total), has_terms ? -infinity : infinity}},
             Rough::of(sums.bound[lane]));
    }
    return true;
  }

  Blocks& blocks_;
  Walker<Fast>& walker_;
  const Node* nodes_;
  const LaneArithmetic& arithmetic_ = lane_arithmetic();
  Lanes lanes_;
  const Rounding& rounding_;
  double unit_;
  Moving moving_;
  /// Intermediates are computed again for each read, which a long chain of them would multiply.
  int operations_left_ = 64;
  int integer_operations_left_ = 256;
  /// The largest integer that an operation has given.
  Index rounded_size_ = 0;
  int sums_ = 0;
  std::size_t lanes_alike_ = 0;
};

std::bitset<most_lanes> Cells::rivals(std::size_t count, bool largest) const {
  // Covers `low` and the radius.
  constexpr double slack = 0x1p-18;
  const double sign = largest ? 1 : -1;
  const auto is_plain = [&](std::size_t lane) { return is_finite(lane) && exponent[lane] == 0; };
  double best = -infinity;
  for (std::size_t lane = 0; lane < count; ++lane) {
    if (is_plain(lane)) best = std::max(best, sign * high[lane]);
  }
  best -= slack * std::abs(best);
  std::bitset<most_lanes> result;
  for (std::size_t lane = 0; lane < count; ++lane) {
    const double reach = is_plain(lane) ? bound[lane] + slack * (std::abs(high[lane]) + bound[lane]) : 0;
    if (!(sign * high[lane] + reach < best) || (is_finite(lane) && !is_plain(lane))) result.set(lane);
  }
  return result;
}

std::size_t Blocks::evaluate(int node, int index, Lanes lanes, Cells& cells) {
  slopes_.resize(walker_.indices_.size());
  summed_lanes_.resize(walker_.program_.definitions.size());
  PerLane<std::int64_t> fewer;
  while (lanes.count > 0) {
    Block block(*this, index, lanes);
    try {
      if (block.value(node, cells)) break;
    } catch (const NoIndex&) {
      return 0;
    }
    lanes = Lanes::at(block.lanes_alike(), fewer, [&](std::size_t lane) { return lanes.positions[lane]; });
  }
  return lanes.count;
}

}  // namespace ulpgate::formula
