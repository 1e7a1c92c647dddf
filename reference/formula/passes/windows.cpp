// Finds the sums that read again what the sums inside them have read, as each stage of a chain of stencils
// does. The ranges of a flattened index, or of a filter along several axes, read each value once.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

constexpr double any_size = 1024;
constexpr int offset = -1;

/// An integer, roughly: how far one step of each index moves it, and its value at `offset`.
using Linear = std::map<int, double>;
/// For each position that is read: the step and the reach of each range that has moved it.
using Reads = std::map<Linear, std::set<std::pair<double, double>>>;

Linear plus(Linear sum, const Linear& term, double factor = 1) {
  for (const auto& [index, step] : term) sum[index] += factor * step;
  std::erase_if(sum, [](const auto& entry) { return entry.second == 0 || !std::isfinite(entry.second); });
  return sum;
}

double take(Linear& from, int index) { return from.contains(index) ? from.extract(index).mapped() : 0; }

class WindowFinder {
 public:
  explicit WindowFinder(Program& program) : program_(program) {}

  void run() {
    for (Node& node : program_.nodes) {
      values_.push_back(value_of(node));
      reads_.push_back(reads_of(node));
    }
  }

 private:
  Linear at_read(const Node& read, Linear inner) const {
    Linear outer{{offset, take(inner, offset)}};
    const std::vector<int>& axes = program_.definitions[read.target].loops.indices;
    for (std::size_t i = 0; i < axes.size(); ++i)
      outer = plus(outer, values_[read.operands[i]], inner[axes[i]]);
    return outer;
  }

  Linear value_of(const Node& node) const {
    if (!node.integer) return {};
    Linear a = node.operands.empty() ? Linear{} : values_[node.operands.front()];
    Linear b = node.operands.size() < 2 ? Linear{} : values_[node.operands.back()];
    switch (node.op) {
      case Op::literal: return {{offset, program_.literals[node.target].value.high}};
      case Op::index: return {{node.target, 1}};
      case Op::size:
      case Op::input: return plus({{offset, any_size}}, plus(a, b));
      case Op::defined: return at_read(node, values_[program_.definitions[node.target].root]);
      case Op::subtract: return plus(a, b, -1);
      case Op::multiply: {
        const double left = take(a, offset);
        return plus(plus({}, a, b[offset]), b, left);
      }
      case Op::quotient: return plus({}, a, 1 / b[offset]);
      case Op::modulo: return a;
      default: return plus(a, b);
    }
  }

  Reads reads_of(Node& node) const {
    Reads reads;
    const auto note = [&](Linear position, const Reads::mapped_type& ranges) {
      position.erase(offset);
      reads[position].insert(ranges.begin(), ranges.end());
    };
    if (node.op == Op::defined) {
      for (const auto& [position, ranges] : reads_[program_.definitions[node.target].root])
        note(at_read(node, position), ranges);
    } else if (is_reduction(node.op)) {
      const Linear& first = values_[node.operands[0]];
      const double extent = std::max(2.0, plus(values_[node.operands[1]], first, -1)[offset]);
      for (auto [position, ranges] : reads_[node.operands[2]]) {
        Linear rest = position;
        const double signed_step = take(rest, node.target);
        const double step = std::abs(signed_step);
        for (const auto& [inner_step, inner_reach] : ranges)
          node.rereads |= step < inner_reach && inner_step < step * extent;
        if (step != 0) ranges.emplace(step, step * extent);
        note(plus(rest, first, signed_step), ranges);
      }
    } else {
      for (const int operand : node.operands) {
        if (node.op == Op::input) note(values_[operand], {});
        for (const auto& [position, ranges] : reads_[operand]) note(position, ranges);
      }
    }
    return reads;
  }

  Program& program_;
  /// For each node so far.
  std::vector<Linear> values_;
  std::vector<Reads> reads_;
};

}  // namespace

void find_windows(Program& program) { WindowFinder(program).run(); }

}  // namespace ulpgate::formula
