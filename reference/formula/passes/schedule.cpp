// Plans the evaluation, so that a formula costs no more as people write it than as they would code it.
#include <algorithm>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

bool is_linear(const Program& program, int place, int index) {
  const Node& node = program.nodes[place];
  if (!node.indices[index] || node.op == Op::index) return true;
  const auto moves = [&](int operand) { return program.nodes[operand].indices[index]; };
  const bool scales = node.op == Op::multiply && !std::ranges::all_of(node.operands, moves);
  return (scales || node.op == Op::add || node.op == Op::subtract) &&
         std::ranges::all_of(node.operands, [&](int operand) { return is_linear(program, operand, index); });
}

void plan_reduction(Program& program, Node& node) {
  const Node& term = program.nodes[node.operands[2]];
  IndexSet state = term.indices;
  (state |= program.nodes[node.operands[0]].indices).reset(node.target);
  if (state != node.indices && node.running < 0 && node.op != Op::ranking) {
    node.running = program.runnings++;
    node.running_key = state.list();
  }
  if (node.op != Op::sum) return;
  std::vector<int> factors{node.operands[2]};
  if (term.op == Op::multiply) factors = term.operands;
  if (term.op == Op::square) factors = {term.operands[0], term.operands[0]};
  const auto is_strided = [&](int factor) {
    const Node& read = program.nodes[factor];
    return read.op == Op::input && std::ranges::all_of(read.operands, [&](int index) {
             return is_linear(program, index, node.target);
           });
  };
  if (term.integer) return;
  if (std::ranges::all_of(factors, is_strided)) {
    node.strided = factors;
  } else if (term.op == Op::multiply && !term.gathers && std::ranges::any_of(factors, is_strided)) {
    if (is_strided(factors[0])) std::swap(factors[0], factors[1]);
    node.weighted = Node::Weighted{factors[0], factors[1]};
  }
}

void plan(Program& program, int place, IndexSet around) {
  Node& node = program.nodes[place];
  if ((node.indices != around || node.is_shared) && !node.operands.empty() && !is_element(node.op) &&
      !is_condition(node.op)) {
    if (node.memo < 0) node.memo = program.memos++;
    node.key = node.indices.list();
    around = node.indices;
  }
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const bool is_term = is_reduction(node.op) && i + 1 == node.operands.size();
    plan(program, node.operands[i], is_term ? IndexSet(around).set(node.target) : around);
    node.reduces |= program.nodes[node.operands[i]].reduces;
  }
  for (const int part : node.parts) plan(program, part, program.nodes[part].indices);
  node.reduces |= node.gathers || is_reduction(node.op);
  if (is_reduction(node.op)) plan_reduction(program, node);
}

}  // namespace

void schedule(Program& program) {
  const auto plan_in = [&](const Loops& loops, int root) {
    IndexSet around;
    for (const int index : loops.indices) around.set(index);
    plan(program, root, around);
    program.nodes[root].key = program.nodes[root].indices.list();
  };
  for (const Definition& definition : program.definitions) plan_in(definition.loops, definition.root);
  for (const Requirement& requirement : program.requirements)
    plan_in(requirement.loops, requirement.condition);
}

}  // namespace ulpgate::formula
