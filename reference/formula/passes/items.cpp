// Whether a formula falls into independent items: along one axis of its outputs, or along all of them.
// Both checks follow the outputs' indices into each intermediate, whichever of its axes they come to.
#include <algorithm>
#include <set>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

constexpr int no_index = -1;

bool is(const Node& node, Op op, int target) { return node.op == op && node.target == target; }

// The index of the intermediate for which a read of it puts `index`.
int passed_on(const Program& program, const Node& read, int index) {
  for (std::size_t axis = 0; axis < read.operands.size(); ++axis) {
    if (is(program.nodes[read.operands[axis]], Op::index, index))
      return program.definitions[read.target].loops.indices[axis];
  }
  return no_index;
}

class ItemCheck {
 public:
  ItemCheck(const Program& program, std::size_t size) : program_(program), size_(static_cast<int>(size)) {}

  bool holds() {
    const auto has_plain_shape = [&](const std::vector<int>& extents) { return is_plain(extents); };
    const auto is_local_output = [&](int output) {
      const Definition& one = program_.definitions[output];
      return has_items(one.loops.extents) && is_local(one.loops, one.root);
    };
    // A condition on the sizes alone says which calls are valid, and changes no value.
    const auto is_local_requirement = [&](const Requirement& one) {
      return program_.nodes[one.condition].inputs.none() || is_local(one.loops, one.condition);
    };
    const auto is_sorted_across_items = [&](std::size_t array) {
      return (program_.arrays[array].sorted || program_.arrays[array].distinct) &&
             !program_.extents[array].empty() && counts_items(program_.extents[array].back());
    };
    return std::ranges::all_of(program_.extents, has_plain_shape) &&
           std::ranges::all_of(program_.output_definitions, is_local_output) &&
           std::ranges::all_of(program_.requirements, is_local_requirement) &&
           std::ranges::none_of(program_.inputs, is_sorted_across_items);
  }

 private:
  bool counts_items(int extent) const { return is(program_.nodes[extent], Op::size, size_); }
  std::size_t axis_of_items(const std::vector<int>& extents) const {
    return std::ranges::find_if(extents, [&](int extent) { return counts_items(extent); }) - extents.begin();
  }
  bool has_items(const std::vector<int>& extents) const { return axis_of_items(extents) < extents.size(); }

  bool is_plain(const std::vector<int>& extents) const {
    const auto depends = [&](int extent) { return program_.nodes[extent].sizes[size_]; };
    return std::ranges::count_if(extents, depends) == (has_items(extents) ? 1 : 0);
  }

  bool is_local(const Loops& loops, int root) {
    const std::size_t axis = axis_of_items(loops.extents);
    return is_plain(loops.extents) &&
           keeps_to(axis < loops.indices.size() ? loops.indices[axis] : no_index, root);
  }

  // The item's index may only choose the item, and the count of items may not appear at all.
  bool keeps_to(int index, int place) {
    const Node& node = program_.nodes[place];
    if (node.sizes[size_] || is(node, Op::index, index)) return false;
    if (!is_element(node.op))
      return std::ranges::all_of(node.operands, [&](int operand) { return keeps_to(index, operand); });
    const std::vector<int>& extents = program_.extents_of(node);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const int operand = node.operands[axis];
      if (counts_items(extents[axis]) ? !is(program_.nodes[operand], Op::index, index)
                                      : !keeps_to(index, operand))
        return false;
    }
    if (node.op == Op::input) return true;
    const int inner = passed_on(program_, node, index);
    return !seen_.emplace(node.target, inner).second || keeps_to(inner, program_.root_of(place));
  }

  const Program& program_;
  int size_;
  std::set<std::pair<int, int>> seen_;
};

using Seen = std::set<std::pair<int, std::vector<int>>>;

// Whether the node reads only the position that `indices` give, and takes no account of where that is or how
// many there are.
bool keeps_to_position(const Program& program, std::vector<int> indices, int place, Seen& seen) {
  const Node& node = program.nodes[place];
  if (node.op == Op::index || node.op == Op::size || is_reduction(node.op)) return false;
  if (node.op == Op::input) {
    const auto is_index = [&](int operand, int index) {
      return is(program.nodes[operand], Op::index, index);
    };
    const auto position = std::span(node.operands).first(program.input(node.target).axes.size());
    return position.empty() || std::ranges::equal(position, indices, is_index);
  }
  if (node.op == Op::defined) {
    for (int& index : indices) index = passed_on(program, node, index);
    return !seen.emplace(node.target, indices).second ||
           keeps_to_position(program, indices, program.root_of(place), seen);
  }
  return std::ranges::all_of(node.operands,
                             [&](int operand) { return keeps_to_position(program, indices, operand, seen); });
}

}  // namespace

void find_items(Program& program) {
  const std::vector<Axis>& shape = program.arrays[program.outputs[0]].axes;
  if (shape.empty()) return;
  for (std::size_t size = 0; size < program.sizes.size(); ++size)
    program.repeating[size] = ItemCheck(program, size).holds();
  const auto has_it_first = [&](const Array& array) {
    return array.axes.empty() ||
           std::ranges::count(std::span(array.axes).subspan(1), shape[0].size, &Axis::size) == 0;
  };
  // The values along a last axis then share their tolerance.
  const bool is_in_norm = program.measure == Measure::norm;
  const auto is_one_row = [&](std::size_t output) { return program.arrays[output].axes.size() == 1; };
  if (is_in_norm && std::ranges::all_of(program.outputs, is_one_row)) return;
  if (shape[0].size && program.repeating[*shape[0].size] && std::ranges::all_of(program.arrays, has_it_first))
    program.item_size = shape[0].size;
  const auto fits = [&](const Array& array) {
    return (array.role == Role::in && array.axes.empty()) ||
           std::ranges::equal(array.axes, shape, {}, &Axis::extent, &Axis::extent);
  };
  Seen seen;
  const auto is_local = [&](int output) {
    const std::optional<int> real_part = program.definitions[output].real_part;
    const auto keeps = [&](int place) {
      const Definition& definition = program.definitions[place];
      return keeps_to_position(program, definition.loops.indices, definition.root, seen);
    };
    return real_part ? keeps(*real_part) && keeps(*real_part + 1) : keeps(output);
  };
  program.elementwise = !is_in_norm && std::ranges::all_of(program.arrays, fits) &&
                        std::ranges::all_of(program.output_definitions, is_local);
}

}  // namespace ulpgate::formula
