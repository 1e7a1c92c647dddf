// A kernel may compute a * sum(t) + b by adding each a * t to b, so such a sum is open: the operation above
// it gathers its terms. A sum that several values share cannot accumulate into any of them, and stays closed.
#include <algorithm>
#include <utility>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

// `around` has the indices of what would gather the node. One that lacks any of them serves several values.
bool try_open(Program& program, int place, const IndexSet& around) {
  Node& node = program.nodes[place];
  const Step& step = program.steps[node.step];
  if (step.shared || node.indices != around) return false;
  if (node.op != Op::defined) return node.open = node.gathers;
  // A window such as t[i + k] comes to each value of t several times.
  const auto moves = [&](int index) { return (program.nodes[index].indices & around).any(); };
  if (std::cmp_less(std::ranges::count_if(node.operands, moves), around.count())) return false;
  const int root = program.definitions[node.target].root;
  return node.open = try_open(program, root, program.nodes[root].indices);
}

bool gathers(Program& program, const Node& node) {
  const auto opens = [&](int i) { return try_open(program, node.operands[i], node.indices); };
  switch (node.op) {
    case Op::sum: try_open(program, node.operands[2], IndexSet(node.indices).set(node.target)); return true;
    case Op::add:
    case Op::subtract: {
      const bool opens_first = opens(0);
      return opens(1) || opens_first;
    }
    case Op::multiply: return opens(0) || opens(1);
    case Op::negate:
    case Op::divide: return opens(0);
    default: return false;
  }
}

}  // namespace

void open_sums(Program& program) {
  for (Node& node : program.nodes) node.gathers = node.step >= 0 && gathers(program, node);
  // An open intermediate keeps its terms, so each read of it has to gather them.
  for (Node& node : program.nodes) {
    if (node.op == Op::defined) node.gathers = program.nodes[program.definitions[node.target].root].open;
  }
}

}  // namespace ulpgate::formula
