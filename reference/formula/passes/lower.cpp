// Lowers the nodes to steps. Two nodes get one step if they would read alike with every intermediate folded
// in and the indices renamed. The order of the steps follows the requirements and the outputs, and not the
// text.
#include <algorithm>
#include <map>
#include <set>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

// Appends an index that the list lacks.
int place_in(std::vector<int>& indices, int index) {
  if (std::ranges::count(indices, index) == 0) indices.push_back(index);
  return static_cast<int>(std::ranges::find(indices, index) - indices.begin());
}

class Lowering {
 public:
  explicit Lowering(Program& program) : program_(program), indices_(program.nodes.size()) {}

  int step_of(int place) {
    Node& node = program_.nodes[place];
    if (node.step < 0) node.step = new_step(node, indices_[place]);
    return node.step;
  }

 private:
  int new_step(Node& node, std::vector<int>& indices) {
    const bool has_target =
        node.op == Op::literal || node.op == Op::size || node.op == Op::input || node.op == Op::stored;
    Step step{{node.op,
               {},
               has_target ? node.target : 0,
               node.span,
               node.function,
               node.integer,
               node.inputs,
               node.cut,
               node.divides_complex}};
    const int root = node.op == Op::defined ? step_of(program_.definitions[node.target].root) : -1;
    for (const int operand : node.operands) step_of(operand);
    // Each operand is followed by the places of its indices among the node's.
    std::vector<int> key{static_cast<int>(node.op), static_cast<int>(node.function), step.target, root};
    if (node.op == Op::index) indices = {node.target};
    for (const int operand : node.op == Op::defined ? arguments_of(node) : node.operands) {
      key.push_back(step.operands.emplace_back(program_.nodes[operand].step));
      for (const int index : indices_[operand]) key.push_back(place_in(indices, index));
    }
    if (is_reduction(node.op)) {
      key.push_back(place_in(indices, node.target));
      std::erase(indices, node.target);
      if (node.op == Op::ranking) node.indices_in_order = indices;
    }
    if (node.op == Op::defined) {
      const auto is_index = [&](int operand) { return program_.steps[operand].op == Op::index; };
      if (indices.size() == step.operands.size() && std::ranges::all_of(step.operands, is_index)) return root;
      step.operands.push_back(root);
    }
    node.recalls_condition = recalls_condition(step);
    if (node.recalls_condition) return program_.steps[step.operands[0]].operands[0];
    const auto [known, is_new] = steps_.emplace(std::move(key), program_.steps.size());
    if (is_new) program_.steps.push_back(std::move(step));
    return known->second;
  }

  // What a read of an intermediate puts for each index that the value depends on.
  std::vector<int> arguments_of(const Node& read) const {
    const Definition& definition = program_.definitions[read.target];
    const std::vector<int>& axes = definition.loops.indices;
    std::vector<int> arguments;
    for (const int index : indices_[definition.root])
      arguments.push_back(read.operands[std::ranges::find(axes, index) - axes.begin()]);
    return arguments;
  }

  bool recalls_condition(const Step& step) const {
    if (step.op != Op::not_equal || !program_.is_literal(step.operands[1], "0")) return false;
    const Step& flag = program_.steps[step.operands[0]];
    return flag.op == Op::choose && program_.is_literal(flag.operands[1], "1") &&
           program_.is_literal(flag.operands[2], "0");
  }

  Program& program_;
  /// For each node, the indices that it depends on, in the order in which it first reads them.
  std::vector<std::vector<int>> indices_;
  std::map<std::vector<int>, int> steps_;
};

}  // namespace

bool are_alike(const Program& program, int one, int other) {
  std::set<std::pair<int, int>> seen;
  for (std::vector pairs{std::pair(one, other)}; !pairs.empty();) {
    const Step& a = program.value_of(pairs.back().first);
    const Step& b = program.value_of(pairs.back().second);
    const bool is_new = seen.insert(pairs.back()).second;
    pairs.pop_back();
    if (!is_new || (a.integer && b.integer && seen.size() > 1)) continue;
    if (a.op != b.op || a.target != b.target || a.function != b.function) return false;
    for (std::size_t i = 0; i < a.operands.size(); ++i) pairs.emplace_back(a.operands[i], b.operands[i]);
  }
  return true;
}

void lower(Program& program) {
  std::set<int> roots;
  for (const Requirement& requirement : program.requirements) roots.insert(requirement.condition);
  for (const int output : program.output_definitions) roots.insert(program.definitions[output].root);
  Lowering lowering(program);
  for (const int root : roots) program.roots.push_back(lowering.step_of(root));
  for (const int output : program.output_definitions)
    program.steps[program.output_step(output)].reaches_output = true;
  for (auto step = program.steps.rbegin(); step != program.steps.rend(); ++step) {
    for (const int operand : step->operands) program.steps[operand].reaches_output |= step->reaches_output;
  }
}

}  // namespace ulpgate::formula
