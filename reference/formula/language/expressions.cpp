// Names, elements and operators.
#include <fmt/format.h>

#include <ulpgate/reference/formula/language/checker.hpp>

namespace ulpgate::formula {

int Checker::any(const Expression& expression) {
  using Kind = Expression::Kind;
  if (const std::optional<int> real = real_of_complex(expression)) return *real;
  switch (expression.kind) {
    case Kind::number: return literal(expression.text, expression.span);
    case Kind::name:
    case Kind::element: return named(expression);
    case Kind::call: return call(expression);
    case Kind::reduction: return is_rank_name(expression.text) ? rank(expression) : reduction(expression, 0);
    case Kind::infix: return infix(expression);
    case Kind::chain: return chain(expression);
    case Kind::prefix: break;
  }
  if (expression.text == "not")
    return add(Op::opposite, {condition(expression.operands[0])}, expression.span);
  const int operand = number(expression.operands[0]);
  return expression.text == "-" ? add(Op::negate, {operand}, expression.span) : operand;
}

// As in C, a condition is 1 or 0, and a number is true unless it is 0.
int Checker::number(const Expression& expression) {
  const int node = any(expression);
  if (!is_condition(program_.nodes[node].op)) return node;
  return add(Op::choose, {node, literal("1", expression.span), literal("0", expression.span)},
             expression.span);
}

int Checker::condition(const Expression& expression) {
  const int node = any(expression);
  if (is_condition(program_.nodes[node].op)) return node;
  return add(Op::not_equal, {node, literal("0", expression.span)}, expression.span);
}

int Checker::integer(const Expression& expression) {
  const int node = number(expression);
  if (make_integer(node)) return node;
  std::string advice;
  if (program_.nodes[node].op == Op::divide) advice = "; '//' divides integers";
  if (program_.nodes[node].op == Op::input) advice = "; declare it with a type such as `: i32`";
  fail(expression.span,
       fmt::format("'{}' is not an integer{}", program_.source.excerpt(expression.span), advice));
}

int Checker::whole(const Expression& expression) {
  const int node = number(expression);
  return make_integer(node) || program_.nodes[node].whole ? node : integer(expression);
}

void Checker::fail_unknown(const Expression& name) const {
  std::vector<std::string> names;
  names.reserve(scope_.size() + symbols_.size());
  for (const auto& entry : scope_) names.push_back(entry.first);
  for (const auto& entry : symbols_) names.push_back(entry.first);
  names.insert(names.end(), {"pi", "inf"});
  fail(name.span,
       fmt::format("'{}' is not declared, or not defined yet{}", name.text, nearest_name(name.text, names)));
}

int Checker::named(const Expression& expression) {
  const auto alone = [&](int node) {
    if (!expression.operands.empty())
      fail(expression.span, fmt::format("'{}' is not an array", expression.text));
    return node;
  };
  if (is_constant_name(expression.text)) return alone(literal(expression.text, expression.span));
  for (const auto& [name, index] : scope_) {
    if (name == expression.text) return alone(add(Op::index, {}, expression.span, index));
  }
  const auto found = symbols_.find(expression.text);
  if (found == symbols_.end()) fail_unknown(expression);
  Symbol& symbol = found->second;
  if (symbol.op == Op::size) return alone(add(Op::size, {}, expression.span, symbol.target));
  if (symbol.target < 0) {
    fail(expression.span,
         fmt::format("the output '{}' is read before it is defined; one that has an old value "
                     "is `inout`",
                     expression.text));
  }
  return element(expression, symbol);
}

int Checker::element(const Expression& expression, Symbol& symbol) {
  if (!in_requirement_) symbol.read = true;
  const bool bare = expression.operands.empty();
  const std::string shape = spelling(symbol.extents);
  std::vector<int> indices;
  if (bare && !symbol.extents.empty()) {
    if (shape != spelling(bare_.extents)) {
      fail(expression.span, fmt::format("'{}' has the shape [{}], where [{}] is wanted; give it indices",
                                        expression.text, shape, spelling(bare_.extents)));
    }
    for (const int index : bare_.indices) indices.push_back(add(Op::index, {}, expression.span, index));
  } else if (expression.operands.size() != symbol.extents.size()) {
    fail(expression.span, fmt::format("'{}' has the shape [{}], but {} indices are given", expression.text,
                                      shape, expression.operands.size()));
  }
  for (const Expression& index : expression.operands) {
    const std::optional<double> extent = constant(symbol.extents[indices.size()]);
    indices.push_back(integer(index));
    const std::optional<double> place = constant(indices.back());
    if (place && (*place < 0 || *place >= extent.value_or(infinity))) {
      fail(index.span,
           fmt::format("the index {} leaves '{}', whose shape is [{}]", *place, expression.text, shape));
    }
  }
  const int node = add(symbol.op, in_memory_order(std::move(indices), symbol.is_transposed), expression.span,
                       symbol.target);
  if (bare && symbol.op == Op::input) bare_items_.push_back(node);
  return in_requirement_ && symbol.op == Op::defined ? condition_in(folded(node, {})) : node;
}

int Checker::infix(const Expression& expression) {
  const std::string& symbol = expression.text;
  const Expression& left = expression.operands[0];
  const Expression& right = expression.operands[1];
  if (symbol == "and" || symbol == "or") {
    return add(symbol == "and" ? Op::both : Op::either, {condition(left), condition(right)}, expression.span);
  }
  if (symbol == "//" || symbol == "%") {
    return add(symbol == "%" ? Op::modulo : Op::quotient, {integer(left), integer(right)}, expression.span);
  }
  static const std::map<std::string, Function> on_bits{{"&", Function::bit_and},
                                                       {"|", Function::bit_or},
                                                       {"xor", Function::bit_xor},
                                                       {"<<", Function::shift_left},
                                                       {">>", Function::shift_right}};
  if (const auto found = on_bits.find(symbol); found != on_bits.end())
    return call_on_integers(found->second, expression);
  const int a = number(left);
  const int b = number(right);
  if (symbol == "^") return power(a, b, expression.span);
  if (symbol == "+" || symbol == "-")
    return add(symbol == "+" ? Op::add : Op::subtract, {a, b}, expression.span);
  return add(symbol == "*" ? Op::multiply : Op::divide, {a, b}, expression.span);
}

int Checker::chain(const Expression& expression) {
  int result = -1;
  int left = number(expression.operands[0]);
  for (std::size_t i = 0; i < expression.relations.size(); ++i) {
    const std::string& relation = expression.relations[i];
    const int right = number(expression.operands[i + 1]);
    const Span span{expression.operands[i].span.begin, expression.operands[i + 1].span.end,
                    expression.span.caret};
    Op op = relation.ends_with('=') ? Op::less_equal : Op::less;
    if (relation == "==") op = Op::equal;
    if (relation == "!=") op = Op::not_equal;
    const int link = relation.starts_with('>') ? add(op, {right, left}, span) : add(op, {left, right}, span);
    result = result < 0 ? link : add(Op::both, {result, link}, expression.span);
    left = right;
  }
  return result;
}

}  // namespace ulpgate::formula
