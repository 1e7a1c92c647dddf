// Whether a formula falls into independent items along the first axis of its outputs.
#include <algorithm>

#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::formula {
namespace {

class ItemCheck {
 public:
  ItemCheck(const Program& program, std::size_t size) : program_(program), size_(static_cast<int>(size)) {}

  bool holds() const {
    const auto is_output_of_items = [&](std::size_t array) { return has_items(program_.extents[array]); };
    const auto has_plain_shape = [&](const std::vector<int>& extents) { return is_plain(extents); };
    const auto is_local_definition = [&](const Definition& one) { return is_local(one.loops, one.root); };
    // A condition on the sizes alone says which calls are valid, and changes no value.
    const auto is_local_requirement = [&](const Requirement& one) {
      return program_.nodes[one.condition].inputs.none() || is_local(one.loops, one.condition);
    };
    const auto is_sorted_across_items = [&](std::size_t array) {
      return program_.arrays[array].sorted && program_.extents[array].size() == 1 &&
             has_items(program_.extents[array]);
    };
    return std::ranges::all_of(program_.outputs, is_output_of_items) &&
           std::ranges::all_of(program_.extents, has_plain_shape) &&
           std::ranges::all_of(program_.definitions, is_local_definition) &&
           std::ranges::all_of(program_.requirements, is_local_requirement) &&
           std::ranges::none_of(program_.inputs, is_sorted_across_items);
  }

 private:
  static constexpr int no_index = -1;

  bool is(int place, Op op, int target) const {
    return program_.nodes[place].op == op && program_.nodes[place].target == target;
  }

  bool has_items(const std::vector<int>& extents) const {
    return !extents.empty() && is(extents[0], Op::size, size_);
  }

  bool is_plain(const std::vector<int>& extents) const {
    return std::all_of(extents.begin() + (has_items(extents) ? 1 : 0), extents.end(),
                       [&](int extent) { return keeps_to(no_index, extent); });
  }

  bool is_local(const Loops& loops, int root) const {
    return is_plain(loops.extents) && keeps_to(has_items(loops.extents) ? loops.indices[0] : no_index, root);
  }

  // The item's index may only choose the item, and the count of items may not appear at all.
  bool keeps_to(int index, int place) const {
    if (is(place, Op::size, size_) || is(place, Op::index, index)) return false;
    const Node& node = program_.nodes[place];
    const bool reads_item = is_element(node.op) &&
                            has_items(node.op == Op::input ? program_.extents[program_.inputs[node.target]]
                                                           : program_.definitions[node.target].loops.extents);
    if (reads_item && !is(node.operands[0], Op::index, index)) return false;
    return std::all_of(node.operands.begin() + (reads_item ? 1 : 0), node.operands.end(),
                       [&](int operand) { return keeps_to(index, operand); });
  }

  const Program& program_;
  int size_;
};

}  // namespace

std::optional<std::size_t> find_item_size(const Program& program) {
  const std::vector<Axis>& axes = program.arrays[program.outputs[0]].axes;
  if (axes.empty() || !axes[0].size || !ItemCheck(program, *axes[0].size).holds()) return {};
  return axes[0].size;
}

}  // namespace ulpgate::formula
