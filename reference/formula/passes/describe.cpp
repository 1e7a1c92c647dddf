// What a generator of inputs needs to know of a checked formula.
#include <algorithm>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

// Which part of a complex input a node is, if it is any.
Aspect aspect_of(const Program& program, int place) {
  const Node& node = program.nodes[place];
  if (node.op == Op::input && program.input(node.target).is_complex)
    return program.is_literal(program.nodes[node.operands.back()].step, "0") ? Aspect::re : Aspect::im;
  if (node.op != Op::function || node.function != Function::hypot) return Aspect::whole;
  const Node& first = program.nodes[node.operands[0]];
  const Node& second = program.nodes[node.operands[1]];
  const bool has_both_parts = aspect_of(program, node.operands[0]) == Aspect::re &&
                              aspect_of(program, node.operands[1]) == Aspect::im;
  return has_both_parts && first.span.begin == second.span.begin ? Aspect::modulus : Aspect::whole;
}

// Returns false unless the node compares an input with what only the sizes decide.
bool add_limit(Program& program, const Requirement& requirement, int comparison,
               std::optional<std::size_t> side = {}) {
  const Op op = program.nodes[comparison].op;
  if (!is_comparison(op) || op == Op::not_equal) return false;
  const int small = program.nodes[comparison].operands[0];
  const int large = program.nodes[comparison].operands[1];
  const bool upper = program.nodes[small].inputs.any();
  int element = upper ? small : large;
  const int limit = upper ? large : small;
  if (program.nodes[limit].inputs.any() || program.nodes[limit].indices.any()) return false;
  const bool magnitude = program.nodes[element].op == Op::abs;
  if (magnitude) element = program.nodes[element].operands[0];
  const Aspect aspect = aspect_of(program, element);
  if (aspect == Aspect::modulus) element = program.nodes[element].operands[0];
  const Node& read = program.nodes[element];
  if (read.op != Op::input) return false;
  const bool is_whole_array = std::ranges::count(requirement.items, element) > 0;
  if (aspect != Aspect::whole && (side || !is_whole_array || program.nodes[limit].sizes.any() ||
                                  (aspect == Aspect::modulus && op == Op::equal)))
    return false;

  const auto add = [&](Limit::Kind kind) {
    program.limits.push_back(
        {kind, op == Op::less, program.inputs[read.target], element, limit, side, aspect});
  };
  if (!is_whole_array) {
    const auto fixed = [&](int index) { return program.nodes[index].inputs.none(); };
    if (op != Op::equal || magnitude || side || !std::ranges::all_of(read.operands, fixed)) return false;
    add(Limit::Kind::pin);
    return true;
  }
  if (op == Op::equal && magnitude) return false;
  if (upper || op == Op::equal) add(magnitude ? Limit::Kind::most_magnitude : Limit::Kind::upper);
  if (!upper || op == Op::equal) add(magnitude ? Limit::Kind::least_magnitude : Limit::Kind::lower);
  return true;
}

// The operands of a run of `and`s or of `or`s.
std::vector<int> links_of(const Program& program, int place, Op op) {
  if (program.nodes[place].op != op) return {place};
  std::vector<int> links;
  for (const int operand : program.nodes[place].operands)
    std::ranges::copy(links_of(program, operand, op), std::back_inserter(links));
  return links;
}

// The same condition, or its opposite, with each `not` taken into the comparisons. It may add nodes.
int without_not(Program& program, int place, bool negated) {
  Node node = program.nodes[place];
  if (node.op == Op::opposite) return without_not(program, node.operands[0], !negated);
  if (!is_comparison(node.op)) {
    for (int& operand : node.operands) operand = without_not(program, operand, negated);
  }
  if (!negated && node.operands == program.nodes[place].operands) return place;
  constexpr std::array<std::pair<Op, Op>, 3> opposites{
      {{Op::less, Op::less_equal}, {Op::equal, Op::not_equal}, {Op::both, Op::either}}};
  for (const auto& [one, other] : opposites) {
    if (negated && (node.op == one || node.op == other)) node.op = node.op == one ? other : one;
  }
  if (negated && is_comparison(node.op)) std::ranges::reverse(node.operands);
  node.negates_its_text = negated;
  program.nodes.push_back(std::move(node));
  return static_cast<int>(program.nodes.size()) - 1;
}

std::size_t add_condition(Program& program, Requirement test, std::optional<std::size_t> side_of) {
  const Node& node = program.nodes[test.condition];
  const std::string text = program.source.excerpt(node.span);
  program.conditions.push_back(
      {node.negates_its_text ? "not " + text : text, places_in(node.inputs), side_of});
  std::vector<Requirement>& size_links = program.size_links.emplace_back();
  for (const int link : links_of(program, test.condition, Op::both)) {
    if (side_of && program.nodes[link].inputs.none()) size_links.push_back({{}, link});
  }
  program.condition_tests.push_back(std::move(test));
  return program.conditions.size() - 1;
}

void find_limits(Program& program) {
  for (Requirement& requirement : program.requirements) {
    if (program.nodes[requirement.condition].inputs.none()) continue;
    for (const int root : links_of(program, without_not(program, requirement.condition, false), Op::both)) {
      if (program.nodes[root].inputs.any() && add_limit(program, requirement, root)) continue;
      requirement.general = true;
      const std::size_t whole = add_condition(program, {requirement.loops, root, requirement.items}, {});
      if (program.nodes[root].op != Op::either) continue;
      for (const int alternative : links_of(program, root, Op::either)) {
        // It has no items: a value of `also` waives a requirement, and does not show that a side was met.
        const std::size_t side = add_condition(program, {requirement.loops, alternative}, whole);
        for (const int link : links_of(program, alternative, Op::both))
          add_limit(program, requirement, link, side);
      }
    }
  }
}

}  // namespace

void describe_inputs(Program& program) { find_limits(program); }

}  // namespace ulpgate::formula
