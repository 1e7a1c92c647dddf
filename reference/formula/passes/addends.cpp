// A kernel may keep one accumulator for each addend of a sum's term, as complex dot products do for ac and
// bd. That is another order of the same additions, so such a sum gets a part for each addend, and the bound
// and the spread follow the parts too.
#include <algorithm>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

constexpr int most_nested_additions = 4;

// What `read` would be if its intermediate were only that addend of it.
int read_of(Program& program, Node read, int addend) {
  Definition definition = program.definitions[read.target];
  definition.root = addend;
  read.step = program.nodes[addend].step;
  read.indices = {};
  for (std::size_t axis = 0; axis < read.operands.size(); ++axis) {
    if (program.nodes[addend].indices[definition.loops.indices[axis]])
      read.indices |= program.nodes[read.operands[axis]].indices;
  }
  read.target = static_cast<int>(program.definitions.size());
  program.definitions.push_back(std::move(definition));
  program.nodes.push_back(std::move(read));
  return static_cast<int>(program.nodes.size()) - 1;
}

// Without their signs.
std::vector<int> addends_of(Program& program, int place, int levels) {
  const Node node = program.nodes[place];
  if (node.integer || node.gathers || levels == 0) return {place};
  if (node.op == Op::negate) return addends_of(program, node.operands[0], levels);
  if (node.op == Op::defined) {
    std::vector<int> addends = addends_of(program, program.root_of(place), levels);
    if (addends.size() == 1) return {place};
    for (int& addend : addends) addend = read_of(program, node, addend);
    return addends;
  }
  if (node.op != Op::add && node.op != Op::subtract) return {place};
  std::vector<int> addends = addends_of(program, node.operands[0], levels - 1);
  std::ranges::copy(addends_of(program, node.operands[1], levels - 1), std::back_inserter(addends));
  return addends;
}

}  // namespace

void part_sums(Program& program) {
  for (std::size_t place = 0, written = program.nodes.size(); place < written; ++place) {
    Node part = program.nodes[place];
    if (part.op != Op::sum || part.step < 0 || !program.steps[part.step].reaches_output) continue;
    const std::vector<int> addends = addends_of(program, part.operands[2], most_nested_additions);
    // To take a constant out of a sum, as the mean out of x - mean, is a less stable method.
    const auto varies = [&](int addend) { return program.nodes[addend].indices[part.target]; };
    if (std::ranges::count_if(addends, varies) < 2) continue;
    for (const int addend : addends) {
      part.operands[2] = addend;
      program.nodes[place].parts.push_back(static_cast<int>(program.nodes.size()));
      program.nodes.push_back(part);
    }
  }
}

}  // namespace ulpgate::formula
