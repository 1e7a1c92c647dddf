// Estimates the operations of one evaluation, with each index at the middle of its range. Where only some
// outputs are wanted, an intermediate counts only as far as they read it.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

constexpr double function_cost = 4;
// Of each term that is ranked, and of each rank that is sorted out or looked up.
constexpr double ranked_term_cost = 4;
constexpr double rank_cost = 64;
// Of starting and finishing a sum that is the term of another, however short it is.
constexpr double inner_sum_cost = 16;
// About how much of one intermediate the evaluator keeps.
constexpr double kept_values = 0x1p14;
constexpr double kept_sums = 0x1p20;

// Lengths that are no power of two take several times as long, which the longest calls can afford.
double transform_cost_of_a_value(double length) {
  constexpr double of_a_stage = 6;
  return of_a_stage * std::log2(length + 1);
}

class WorkEstimate {
 public:
  WorkEstimate(const Program& program, Sizes sizes)
      : program_(program),
        sizes_(sizes),
        middles_(program.indices),
        lengths_(program.indices),
        misses_(program.definitions.size()) {
    for (const std::size_t size : sizes) largest_ = std::max(largest_, static_cast<double>(size));
  }

  /// After all that read it.
  double of(std::size_t place) {
    const auto& [name, loops, root, real_part] = program_.definitions[place];
    double times = 1;
    around_.clear();
    for (std::size_t axis = 0; axis < loops.indices.size(); ++axis) {
      const int index = loops.indices[axis];
      enter(index, 0, typical(loops.extents[axis]));
      if (!wanted.empty()) lengths_[index] = std::min(lengths_[index], wanted[place][axis]);
      times *= lengths_[index];
      around_.push_back(index);
    }
    if (!keeps_all) times = std::max(times, misses_[place]);
    return times + cost(root, times);
  }

  /// For each definition, how many positions along each axis. Empty for all.
  std::vector<std::array<double, limits::axes>> wanted;
  /// No intermediate is computed twice, as in a kernel with room for all.
  bool keeps_all = false;
  /// The operations on real numbers that the text asks for. A function counts as one.
  double flops = 0;

 private:
  double enter(int index, double first, double length) {
    length = std::isnan(length) ? largest_ : std::clamp(length, 0.0, limits::work);
    middles_[index] = first + length / 2;
    return lengths_[index] = length;
  }

  double combinations(const std::vector<int>& indices) const {
    double result = 1;
    for (const int index : indices) result *= lengths_[index];
    return result;
  }

  // What depends on the inputs is taken to be as large as the largest size.
  double typical(int place) const {
    const Node& node = program_.nodes[place];
    const auto operand = [&](int i) { return typical(node.operands[i]); };
    switch (node.op) {
      case Op::literal: return program_.literals[node.target].value.high;
      case Op::size: return static_cast<double>(sizes_[node.target]);
      case Op::index: return middles_[node.target];
      case Op::modulo: return std::min(operand(0), operand(1));
      case Op::choose: return std::max(operand(1), operand(2));
      default: break;
    }
    if (is_element(node.op) || is_reduction(node.op) || is_rank(node.op)) return largest_;
    if (node.op == Op::function && facts_of(node.function).on_integers)
      return plain_value(node, std::floor(operand(0)), node.operands.size() > 1 ? std::floor(operand(1)) : 0);
    return plain_value(node, operand(0), node.operands.size() > 1 ? operand(1) : 0);
  }

  double reduction_cost(const Node& node, double times) {
    const Node& first = program_.nodes[node.operands[0]];
    const Node& end = program_.nodes[node.operands[1]];
    const double start = typical(node.operands[0]);
    double length = typical(node.operands[1]) - start;
    if (first.op == Op::input && end.op == Op::input) {
      // Segments between sorted offsets share one array out among them.
      const bool segments = first.target == end.target && program_.input(first.target).sorted;
      const double count = first.indices.any() ? lengths_[first.indices.list().back()] : 1;
      length = segments ? largest_ / std::max(1.0, count) : largest_;
    }
    double terms = times * enter(node.target, start, length);
    // A prefix sum passes once over the whole range, which is twice the typical one.
    if (node.running >= 0 && resumes(node))
      terms = combinations(node.running_key) * 2 * lengths_[node.target];
    around_.push_back(node.target);
    const double of_terms = node.strided.empty() ? cost(node.operands[2], terms) : 0;
    around_.pop_back();
    const double with_terms = flops + (node.integer ? 0 : terms * (node.strided.size() == 2 ? 2 : 1));
    double of_parts = 0;
    for (const int part : node.parts) of_parts += reduction_cost(program_.nodes[part], times);
    // The parts serve only the bound.
    flops = with_terms;
    const bool has_inner_sum = program_.nodes[node.operands[2]].op == Op::sum;
    return times +
           terms * (node.op == Op::ranking ? ranked_term_cost
                    : has_inner_sum        ? inner_sum_cost
                                           : 1) +
           of_terms + of_parts;
  }

  // Each row is transformed whole, once for both parts.
  double transform_cost(const Node& node, double times) {
    const int values = Transform(program_, node).values;
    const double length = enter(node.target, 0, typical(node.operands[1]));
    const double inputs = combinations(IndexSet(program_.nodes[values].indices).set(node.target).list());
    around_.push_back(node.target);
    const double of_inputs = cost(values, inputs);
    around_.pop_back();
    // Half of the customary 5 n log2(n).
    flops += 2.5 * inputs * std::log2(std::max(length, 1.0));
    return times + (of_inputs + inputs * transform_cost_of_a_value(length)) / 2;
  }

  // The state survives if the indices that it depends on are outside the one that moves the end.
  static bool resumes(const Node& node) {
    return node.running_key.empty() || node.running_key.back() < node.indices.list().back();
  }

  // An intermediate is computed again if more of it is read between two reads of a value than can be kept.
  void note_read(const Node& read, double times) {
    IndexSet moving;
    for (std::size_t axis = 0; axis < read.operands.size(); ++axis) {
      const IndexSet& indices = program_.nodes[read.operands[axis]].indices;
      moving |= indices;
      if (wanted.empty()) continue;
      double& count = wanted[read.target][axis];
      count = std::max(count, combinations(indices.list()));
    }
    double between = 1;
    auto index = std::ranges::find_if(around_, [&](int one) { return !moving[one] && lengths_[one] > 1; });
    for (; index != around_.end(); ++index) between *= moving[*index] ? lengths_[*index] : 1;
    const bool reduces = program_.nodes[program_.definitions[read.target].root].reduces;
    if (between > (reduces ? kept_sums : kept_values)) misses_[read.target] += times;
  }

  double cost(int place, double times) {
    const Node& node = program_.nodes[place];
    if (node.memo >= 0 && node.reduces) times = std::min(times, combinations(node.key));
    if (times == 0 || node.operands.empty()) return 0;
    if (node.op == Op::defined) note_read(node, times);
    if (node.op == Op::transform) return transform_cost(node, times);
    if (is_reduction(node.op)) return reduction_cost(node, times);
    if (!node.integer && (node.op == Op::square || (node.op >= Op::function && node.op <= Op::fmin)))
      flops += times;
    const bool divides_inputs = (node.op == Op::quotient || node.op == Op::modulo) && node.inputs.any();
    double total = times * (node.op == Op::function || divides_inputs ? function_cost : 1);
    if (is_rank(node.op)) {
      const double rankings = std::min(times, combinations(program_.nodes[node.operands[0]].indices.list()));
      const double depth = program_.nodes[node.operands[1]].inputs.any() ? 1 : 2 * typical(node.operands[1]);
      total += rank_cost * std::max(times, rankings * std::min(depth, largest_));
    }
    for (const int operand : node.operands) total += cost(operand, times);
    return total;
  }

  const Program& program_;
  Sizes sizes_;
  double largest_ = 1;
  std::vector<double> middles_;
  std::vector<double> lengths_;
  std::vector<double> misses_;
  /// The loops around the node, from the outermost.
  std::vector<int> around_;
};

double of_all_definitions(const Program& program, WorkEstimate& estimate) {
  std::vector<std::size_t> order(program.definitions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [&](std::size_t place) {
    return program.nodes[program.definitions[place].root].depth;
  });
  double total = 0;
  for (const std::size_t place : order) total += estimate.of(place);
  return total;
}

}  // namespace

double estimate_work(const Program& program, Sizes sizes, std::span<const std::vector<std::size_t>> counts) {
  WorkEstimate estimate(program, sizes);
  estimate.wanted.resize(counts.empty() ? 0 : program.definitions.size());
  for (std::size_t output = 0; output < counts.size(); ++output)
    std::ranges::copy(counts[output], estimate.wanted[program.output_definitions[output]].begin());
  return of_all_definitions(program, estimate);
}

double count_flops(const Program& program, Sizes sizes) {
  WorkEstimate estimate(program, sizes);
  estimate.keeps_all = true;
  of_all_definitions(program, estimate);
  return estimate.flops;
}

}  // namespace ulpgate::formula
