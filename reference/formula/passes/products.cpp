// Finds the sums that a kernel may hand to a matrix unit: those whose two factors share an index, and each
// have one that the other lacks.
#include <algorithm>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

// Looks through names, masks, scales and inner sums. Returns whether it found such factors.
bool mark_factors(Program& program, int place, std::vector<std::optional<bool>>& known) {
  if (known[place]) return *known[place];
  Node& node = program.nodes[place];
  const auto mark = [&](int operand) { return mark_factors(program, operand, known); };
  const auto mark_both = [&](int first) {
    const bool found = mark(node.operands[first]);
    return mark(node.operands[first + 1]) || found;
  };
  bool found = false;
  if (node.op == Op::multiply) {
    const IndexSet& a = program.nodes[node.operands[0]].indices;
    const IndexSet& b = program.nodes[node.operands[1]].indices;
    node.multiplies_operands = !node.integer && a.meets(b) && !a.includes(b) && !b.includes(a);
    found = node.multiplies_operands || mark_both(0);
  }
  if (node.op == Op::defined) found = mark(program.root_of(place));
  if (node.op == Op::negate || node.op == Op::divide) found = mark(node.operands[0]);
  if (node.op == Op::add || node.op == Op::subtract) found = mark(node.operands[0]) && mark(node.operands[1]);
  if (node.op == Op::choose) found = mark_both(1);
  if (node.op == Op::sum) found = node.is_matrix_product = mark(node.operands[2]);
  return *(known[place] = found);
}

}  // namespace

void find_matrix_products(Program& program) {
  std::vector<std::optional<bool>> known(program.nodes.size());
  for (int place = 0; place < std::ssize(program.nodes); ++place) {
    const Node& node = program.nodes[place];
    if (node.op == Op::sum && node.step >= 0 && program.steps[node.step].reaches_output)
      mark_factors(program, place, known);
  }
}

}  // namespace ulpgate::formula
