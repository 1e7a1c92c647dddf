// Plans the evaluation, so that a formula costs no more as people write it than as they would code it. No
// choice here changes a value. Which sums are open changes the bound, as the manual says.
#include <algorithm>

#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::formula {
namespace {

std::vector<int> members(const IndexSet& set) {
  std::vector<int> result;
  for (std::size_t i = 0; i < set.size(); ++i) {
    if (set[i]) result.push_back(static_cast<int>(i));
  }
  return result;
}

class Scheduler {
 public:
  explicit Scheduler(Program& program)
      : program_(program), reads_(program.definitions.size()), uses_(program.nodes.size()) {
    for (const int output : program.output_definitions) ++reads_[output];
    for (const Node& node : program.nodes) {
      if (node.op == Op::defined) ++reads_[node.target];
      for (const int operand : node.operands) ++uses_[operand];
    }
  }

  void plan(const Loops& loops, int root) {
    IndexSet around;
    for (const int index : loops.indices) around.set(index);
    visit(root, around);
  }

 private:
  void visit(int place, IndexSet around) {
    Node& node = program_.nodes[place];
    const bool shared = node.indices != around;
    if (shared && !node.operands.empty() && !is_element(node.op) && !is_condition(node.op)) {
      if (node.memo < 0) node.memo = program_.memos++;
      node.key = members(node.indices);
      around = node.indices;
    }
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const bool is_term = is_reduction(node.op) && i + 1 == node.operands.size();
      visit(node.operands[i], is_term ? IndexSet(around).set(node.target) : around);
      node.reduces |= program_.nodes[node.operands[i]].reduces;
    }
    if (is_reduction(node.op)) plan_reduction(node);
    gather(node, shared);
    // An intermediate that gathers is computed where it is read.
    node.reduces |= node.gathers;
  }

  // A sum that several values share cannot accumulate into any of them, so it stays closed.
  bool try_open(int place) {
    Node& node = program_.nodes[place];
    return node.open = node.gathers && node.memo < 0 && uses_[place] <= 1;
  }

  void gather(Node& node, bool shared) {
    const auto is_index = [&](int operand) { return program_.nodes[operand].op == Op::index; };
    switch (node.op) {
      case Op::sum:
        try_open(node.operands.back());
        node.gathers = true;
        break;
      case Op::add:
      case Op::subtract:
        for (const int operand : node.operands) node.gathers |= try_open(operand);
        break;
      case Op::multiply: node.gathers = try_open(node.operands[0]) || try_open(node.operands[1]); break;
      case Op::negate:
      case Op::divide: node.gathers = try_open(node.operands[0]); break;
      case Op::defined:
        node.gathers = !shared && reads_[node.target] == 1 && std::ranges::all_of(node.operands, is_index) &&
                       try_open(program_.definitions[node.target].root);
        break;
      default: break;
    }
  }

  void plan_reduction(Node& node) {
    const Node& term = program_.nodes[node.operands[2]];
    const IndexSet state = (term.indices | program_.nodes[node.operands[0]].indices).reset(node.target);
    if (state != node.indices && node.running < 0) {
      node.running = program_.runnings++;
      node.running_key = members(state);
    }
    if (node.op != Op::sum) return;
    std::vector<int> factors{node.operands[2]};
    if (term.op == Op::multiply) factors = term.operands;
    if (term.op == Op::square) factors = {term.operands[0], term.operands[0]};
    for (std::size_t i = 0; i < program_.inputs.size(); ++i) {
      node.scaled |=
          factors.size() == 2 && term.inputs[i] && program_.arrays[program_.inputs[i]].also.extreme;
    }
    // Welford's method has only a running mean to take from each term.
    for (const int factor : factors) {
      if (Node* mean = sum_subtracted_in(factor)) node.one_pass = mean->one_pass = true;
    }
    const auto is_strided = [&](int factor) {
      const Node& read = program_.nodes[factor];
      return read.op == Op::input &&
             std::ranges::all_of(read.operands, [&](int index) { return is_linear(index, node.target); });
    };
    if (!term.integer && std::ranges::all_of(factors, is_strided)) node.strided = factors;
  }

  // Looks through the names of intermediates.
  Node& resolved(int place) {
    Node& node = program_.nodes[place];
    return node.op == Op::defined ? resolved(program_.definitions[node.target].root) : node;
  }

  // The sum in `x - sum(...) / n`, or in the square of that.
  Node* sum_subtracted_in(int place) {
    const Node& node = resolved(place);
    if (node.op == Op::square) return sum_subtracted_in(node.operands[0]);
    if (node.op != Op::subtract) return nullptr;
    for (const int side : node.operands) {
      const Node& mean = resolved(side);
      if (mean.op != Op::divide && mean.op != Op::multiply) continue;
      for (const int operand : mean.operands) {
        if (Node& sum = resolved(operand); sum.op == Op::sum) return &sum;
      }
    }
    return nullptr;
  }

  bool is_linear(int place, int index) const {
    const Node& node = program_.nodes[place];
    if (!node.indices[index] || node.op == Op::index) return true;
    const auto moves = [&](int operand) { return program_.nodes[operand].indices[index]; };
    const bool scales = node.op == Op::multiply && !std::ranges::all_of(node.operands, moves);
    return (scales || node.op == Op::add || node.op == Op::subtract) &&
           std::ranges::all_of(node.operands, [&](int operand) { return is_linear(operand, index); });
  }

  Program& program_;
  std::vector<int> reads_;
  std::vector<int> uses_;
};

}  // namespace

void schedule(Program& program) {
  Scheduler scheduler(program);
  for (const Definition& definition : program.definitions) scheduler.plan(definition.loops, definition.root);
  for (const Requirement& requirement : program.requirements) {
    scheduler.plan(requirement.loops, requirement.condition);
  }
}

}  // namespace ulpgate::formula
