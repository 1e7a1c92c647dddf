// Makes nodes, and infers what each is from its operands.
#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/format.hpp>
#include <ulpgate/reference/formula/language/checker.hpp>

namespace ulpgate::formula {
namespace {

// Chains and some functions use an operand twice, so a short text could stand for a vast tree.
constexpr std::size_t heaviest_expression = 1 << 16;
// A chain of names may stand for a vast tree too. One that is heavier than this is no bound.
constexpr double heaviest_folded_name = 1 << 10;
constexpr double largest_integer_literal = 0x1p53;

// Such as floor(x).
bool rounds_to_whole(const Node& node) {
  return node.op == Op::function && facts_of(node.function).stepped && node.operands.size() == 1 &&
         !facts_of(node.function).code;
}

bool is_written_as_whole(const Literal& literal) {
  const bool is_hexadecimal = literal.text.find_first_of("xX") == 1;
  return literal.value.is_exact() &&
         literal.text.find_first_not_of(is_hexadecimal ? "0123456789abcdefABCDEFxX" : "0123456789") ==
             std::string::npos;
}

}  // namespace

int Checker::add(Op op, std::vector<int> operands, Span span, int target, Function function) {
  Node node{{op, std::move(operands), target, span, function}};
  infer(node);
  program_.source.limit(span, node.depth, limits::depth, "a value may be at most {} operations deep");
  program_.source.limit(span, node.weight, heaviest_expression,
                        "an expression may stand for at most {} operations");
  program_.nodes.push_back(std::move(node));
  return static_cast<int>(program_.nodes.size() - 1);
}

int Checker::literal(const std::string& text, Span span) {
  const auto place = std::ranges::find(program_.literals, text, &Literal::text) - program_.literals.begin();
  if (place == std::ssize(program_.literals)) program_.literals.push_back({text, Fast::parse(text, 0)});
  return add(Op::literal, {}, span, static_cast<int>(place));
}

std::optional<double> Checker::constant(int node) const {
  const Node& known = program_.nodes[node];
  if (known.op == Op::defined) return constant(program_.root_of(node));
  if (known.op == Op::negate) {
    const std::optional<double> inner = constant(known.operands[0]);
    return inner ? std::optional(-*inner) : std::nullopt;
  }
  if (known.op != Op::literal || !program_.literals[known.target].value.is_double()) return std::nullopt;
  return program_.literals[known.target].value.high;
}

int Checker::condition_in(int node) const {
  const Node& flag = program_.nodes[node];
  const bool is_flag =
      flag.op == Op::choose && constant(flag.operands[1]) == 1 && constant(flag.operands[2]) == 0;
  return is_flag ? flag.operands[0] : node;
}

int Checker::folded(int place, const std::map<int, int>& arguments) {
  Node node = program_.nodes[place];
  if (node.op == Op::index && arguments.contains(node.target)) return arguments.at(node.target);
  for (int& operand : node.operands) operand = folded(operand, arguments);
  const auto is_plain = [&](int index) {
    return program_.nodes[index].op == Op::index || program_.nodes[index].indices.none();
  };
  if (node.op == Op::defined && node.folded_weight <= heaviest_folded_name &&
      std::ranges::all_of(node.operands, is_plain)) {
    const Definition& definition = program_.definitions[node.target];
    std::map<int, int> inner;
    for (std::size_t axis = 0; axis < node.operands.size(); ++axis)
      inner[definition.loops.indices[axis]] = node.operands[axis];
    return folded(definition.root, inner);
  }
  if (node.op == Op::not_equal && constant(node.operands[1]) == 0 &&
      condition_in(node.operands[0]) != node.operands[0])
    return condition_in(node.operands[0]);
  const int copy = add(node.op, node.operands, node.span, node.target, node.function);
  if (node.op == Op::input && is_each_value(program_.nodes[copy])) bare_items_.push_back(copy);
  return copy;
}

bool Checker::is_each_value(const Node& element) const {
  for (std::size_t axis = 0; axis < element.operands.size(); ++axis) {
    const Node& index = program_.nodes[element.operands[axis]];
    const auto loop = std::ranges::find(bare_.indices, index.target);
    if (index.op != Op::index || loop == bare_.indices.end() ||
        spelling({bare_.extents[loop - bare_.indices.begin()]}) !=
            spelling({program_.extents_of(element)[axis]}))
      return false;
  }
  return element.indices.list().size() == element.operands.size();
}

bool Checker::make_integer(int node) {
  Node& known = program_.nodes[node];
  if (known.integer || is_condition(known.op)) return true;
  if (!known.whole || rounds_to_whole(known)) return false;
  known.integer =
      known.op == Op::defined
          ? make_integer(program_.root_of(node))
          : std::ranges::all_of(known.operands, [&](int operand) { return make_integer(operand); });
  return known.integer;
}

namespace {

void depend_on(const Node& other, Node& node) {
  node.inputs |= other.inputs;
  node.sizes |= other.sizes;
  node.follows_reduction |= other.follows_reduction;
  node.follows_real |= other.follows_real;
  node.follows_choice |= other.follows_choice;
  node.depth = std::max(node.depth, other.depth + 1);
  node.folded_weight += other.folded_weight;
}

int bits_of(const Array& array) {
  return 8 * static_cast<int>(std::ranges::find(number_types, array.type, &NumberType::name)->bytes);
}

}  // namespace

void Checker::infer(Node& node) const {
  bool integers = true;
  bool wholes = true;
  bool verbatim = true;
  for (const int place : node.operands) {
    const Node& operand = program_.nodes[place];
    depend_on(operand, node);
    node.indices |= operand.indices;
    node.weight += operand.weight;
    integers &= operand.integer || is_condition(operand.op);
    verbatim &= operand.verbatim;
    wholes &= operand.whole || is_condition(operand.op);
    if (!is_element(node.op)) node.width = std::max(node.width, operand.width);
  }
  if (is_reduction(node.op)) {
    node.indices.reset(node.target);
    node.follows_reduction = true;
  }
  switch (node.op) {
    case Op::literal: {
      const Literal& known = program_.literals[node.target];
      node.integer = known.text.find_first_not_of("0123456789") == std::string::npos &&
                     known.value.is_double() && known.value.high <= largest_integer_literal;
      node.verbatim = node.integer && known.value.high <= 1;
      wholes = is_written_as_whole(known);
      break;
    }
    case Op::index:
    case Op::size:
      if (node.op == Op::index) node.indices.set(node.target);
      if (node.op == Op::size) node.sizes.set(node.target);
      node.integer = node.verbatim = true;
      break;
    case Op::input:
      node.inputs.set(node.target);
      node.integer = program_.input(node.target).integer;
      node.verbatim = true;
      wholes = false;
      if (node.integer) node.width = bits_of(program_.input(node.target));
      break;
    case Op::defined: {
      const Definition& definition = program_.definitions[node.target];
      const Node& root = program_.nodes[definition.root];
      node.indices = {};
      for (std::size_t axis = 0; axis < node.operands.size(); ++axis) {
        const Node& index = program_.nodes[node.operands[axis]];
        // An intermediate may only repeat one value along an axis.
        if (root.indices[definition.loops.indices[axis]]) node.indices |= index.indices;
        // The extent decides whether a computed position exists.
        if (index.op != Op::index) node.sizes |= program_.nodes[definition.loops.extents[axis]].sizes;
      }
      depend_on(root, node);
      node.integer = root.integer;
      node.verbatim = root.verbatim;
      node.width = root.width;
      wholes = root.whole;
      break;
    }
    case Op::function:
      node.integer = facts_of(node.function).on_integers && !facts_of(node.function).code;
      wholes = rounds_to_whole(node) || (wholes && node.function == Function::pow);
      break;
    case Op::argkth: node.integer = node.follows_choice = true; break;
    case Op::kth:
      node.integer = integers;
      node.verbatim = program_.nodes[node.operands[0]].verbatim;
      break;
    case Op::ranking:
    case Op::largest:
    case Op::smallest:
      node.integer = integers;
      node.verbatim = program_.nodes[node.operands.back()].verbatim;
      break;
    case Op::multiply:
      // A power of two rounds nothing, as long as it cannot lead to underflow.
      for (int side = 0; side < 2; ++side) {
        const double factor = std::abs(constant(node.operands[side]).value_or(0));
        node.verbatim |=
            factor >= 1 && binade_of(factor) == factor && program_.nodes[node.operands[1 - side]].verbatim;
      }
      node.integer = integers;
      break;
    case Op::negate:
    case Op::abs:
    case Op::max:
    case Op::min:
    case Op::fmax:
    case Op::fmin: node.verbatim = verbatim; [[fallthrough]];
    default:
      node.integer = integers && node.op != Op::divide && node.op != Op::stored && !is_condition(node.op);
  }
  node.whole =
      node.integer || (wholes && node.op != Op::divide && node.op != Op::stored && !is_condition(node.op));
  node.follows_real |= !node.integer && !is_condition(node.op);
}

}  // namespace ulpgate::formula
