// Checks calls and makes their nodes: the functions of function_table.inc, those that are written out in
// other operations, and reductions.
#include <fmt/format.h>

#include <utility>

#include <ulpgate/core/format.hpp>
#include <ulpgate/reference/formula/language/checker.hpp>

namespace ulpgate::formula {
namespace {

const std::map<std::string, Op> reductions{
    {"sum", Op::sum}, {"prod", Op::product}, {"max", Op::largest}, {"min", Op::smallest}};
// These are one operation on any number of arguments, or on one.
const std::map<std::string, Op> extremes{
    {"max", Op::max}, {"min", Op::min}, {"fmax", Op::fmax}, {"fmin", Op::fmin}};
const std::map<std::string, Op> plain{{"abs", Op::abs}, {"fabs", Op::abs}, {"stored", Op::stored}};
// These are written out in other operations. Each has its number of arguments.
const std::map<std::string, std::size_t> composed{{"if", 3}, {"fma", 3}, {"fdim", 2}, {"rsqrt", 1}};

// Two rows may share a name, as expint(x) and expint(n, x) do.
std::optional<Function> function_named(const std::string& name, std::size_t arguments) {
  std::optional<Function> found;
  for (std::size_t i = 0; i < function_table.size(); ++i) {
    const FunctionFacts& facts = function_table[i];
    if ((facts.name == name || facts.other_name == name) &&
        (!found || std::cmp_equal(facts.arguments, arguments)))
      found = static_cast<Function>(i);
  }
  return found;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const FunctionFacts& facts : function_table) {
    names.emplace_back(facts.name);
    if (!facts.other_name.empty()) names.emplace_back(facts.other_name);
  }
  for (const auto* table : {&reductions, &extremes, &plain}) {
    for (const auto& entry : *table) names.push_back(entry.first);
  }
  for (const auto& entry : composed) names.push_back(entry.first);
  names.insert(names.end(), {"argmax", "argmin", "kth", "argkth"});
  return names;
}

}  // namespace

bool reduces_whole_arrays(const Expression& expression) {
  return expression.kind == Expression::Kind::call && expression.operands.size() == 1 &&
         (reductions.contains(expression.text) || expression.text == "argmax" || expression.text == "argmin");
}

int Checker::call(const Expression& expression) {
  if (reduces_whole_arrays(expression))
    return is_rank_name(expression.text) ? rank(expression) : reduction_of_arrays(expression);
  const std::string& name = expression.text;
  const std::vector<Expression>& arguments = expression.operands;
  std::size_t wanted = 1;
  if (const std::optional<Function> function = function_named(name, arguments.size())) {
    wanted = *function == Function::popcount ? 1 : facts_of(*function).arguments;
    if (facts_of(*function).on_integers && arguments.size() == wanted)
      return call_on_integers(*function, expression);
  } else if (name == "stored" && arguments.size() == 2) {
    return stored_in_type(expression);
  } else if (extremes.contains(name)) {
    wanted = std::max<std::size_t>(2, arguments.size());
  } else if (composed.contains(name)) {
    wanted = composed.at(name);
  } else if (reductions.contains(name) || is_rank_name(name)) {
    fail(expression.span, fmt::format("write a range and a colon, as in {}({}j < n: x[j])", name,
                                      name.ends_with("kth") ? "k, " : ""));
  } else if (structure_named(name) && !symbols_.contains(name)) {
    fail(expression.span, name + " stands alone in `require` or `ensure`");
  } else if (symbols_.contains(name)) {
    fail(expression.span, fmt::format("'{}' is not a function; indices go in square brackets", name));
  } else if (!plain.contains(name)) {
    fail(expression.span, fmt::format("unknown function '{}'{}", name,
                                      nearest_name(name == "ln" ? "log" : name, function_names())));
  }
  count_arguments(expression, wanted);
  if (name != "if") return call_of_numbers(expression);
  return add(Op::choose, {condition(arguments[0]), number(arguments[1]), number(arguments[2])},
             expression.span);
}

int Checker::call_of_numbers(const Expression& expression) {
  const std::string& name = expression.text;
  const Span span = expression.span;
  std::vector<int> values;
  values.reserve(expression.operands.size());
  for (const Expression& argument : expression.operands) values.push_back(number(argument));

  if (name == "pow") return power(values[0], values[1], span);
  if (const std::optional<Function> function = function_named(name, values.size()))
    return add(Op::function, values, span, 0, *function);
  if (plain.contains(name)) return add(plain.at(name), values, span);
  if (name == "rsqrt")
    return add(Op::divide, {literal("1", span), add(Op::function, values, span, 0, Function::sqrt)}, span);
  if (name == "fma") return add(Op::add, {add(Op::multiply, {values[0], values[1]}, span), values[2]}, span);
  if (name == "fdim") {
    // A NaN fails the comparison and comes through the difference. Equal infinities give 0.
    return add(Op::choose,
               {add(Op::less_equal, values, span), literal("0", span), add(Op::subtract, values, span)},
               span);
  }
  int result = values[0];
  for (std::size_t i = 1; i < values.size(); ++i) result = add(extremes.at(name), {result, values[i]}, span);
  return result;
}

int Checker::power(int base, int exponent, Span span) {
  return constant(exponent) == 2 ? add(Op::square, {base}, span)
                                 : add(Op::function, {base, exponent}, span, 0, Function::pow);
}

int Checker::call_on_integers(Function function, const Expression& expression) {
  constexpr int widest = 64;
  std::vector<int> values;
  values.reserve(2);
  for (const Expression& operand : expression.operands) values.push_back(whole(operand));
  const int width = program_.nodes[values[0]].width;
  // A negative number has as many bits as its type.
  if (function == Function::popcount)
    values.push_back(literal(std::to_string(width > 0 ? width : widest), expression.span));
  if (facts_of(function).code) decoded_ |= program_.nodes[values[0]].inputs;
  return add(Op::function, values, expression.span, 0, function);
}

int Checker::stored_in_type(const Expression& expression) {
  const Expression& name = expression.operands[1];
  const auto* type = std::ranges::find(number_types, name.text, &NumberType::name);
  if (name.kind != Expression::Kind::name || type == number_types.end() || !type->floating)
    fail(name.span, "expected a floating type, as in stored(x, bf16)");
  return add(Op::stored, {number(expression.operands[0])}, expression.span,
             static_cast<int>(type - number_types.begin()) + 1);
}

int Checker::rank(const Expression& expression) {
  const std::string& name = expression.text;
  const Span span = expression.span;
  const bool takes_rank = name.ends_with("kth");
  const std::size_t first_range = takes_rank ? 1 : 0;
  if (expression.kind == Expression::Kind::reduction && expression.operands.size() != first_range + 2)
    fail(span, fmt::format("write {}({}j < n: ...), with one range", name, takes_rank ? "k, " : ""));
  const int wanted = takes_rank ? integer(expression.operands[0]) : literal("0", span);
  // The term's place and its range are those of a maximum.
  Expression as_maximum = expression;
  as_maximum.text = "max";
  const int maximum = expression.kind == Expression::Kind::call ? reduction_of_arrays(as_maximum)
                                                                : reduction(as_maximum, first_range);
  std::vector<int> operands = program_.nodes[maximum].operands;
  if (name == "argmin") operands[2] = add(Op::negate, {operands[2]}, program_.nodes[operands[2]].span);
  const int ranking = add(Op::ranking, operands, span, program_.nodes[maximum].target);
  return add(name == "kth" ? Op::kth : Op::argkth, {ranking, wanted}, span);
}

// Several ranges are reductions inside one another.
int Checker::reduction(const Expression& expression, std::size_t first_range) {
  const auto found = reductions.find(expression.text);
  if (found == reductions.end()) {
    fail(expression.span, "only sum, prod, max, min, argmax, argmin, kth and argkth take a range" +
                              nearest_name(expression.text, {"sum", "prod", "max", "min", "argmax", "argmin",
                                                             "kth", "argkth"}));
  }
  if (first_range + 1 == expression.operands.size()) return number(expression.operands.back());
  const Range written = range(expression.operands[first_range]);
  const int index = bind(*written.name);
  const int term = reduction(expression, first_range + 1);
  scope_.pop_back();
  return add(found->second, {written.first, written.end, term}, expression.span, index);
}

int Checker::reduction_of_arrays(const Expression& expression) {
  const std::vector<int> extents = bare_extents(expression.operands[0]);
  if (extents.size() != 1) {
    fail(expression.span, fmt::format("without a range, {0} takes arrays of one axis; write {0}(j < n: ...)",
                                      expression.text));
  }
  const Loops outer = std::exchange(bare_, loops_over(extents));
  const int term = number(expression.operands[0]);
  const int index = std::exchange(bare_, outer).indices[0];
  return add(reductions.at(expression.text), {literal("0", expression.span), extents[0], term},
             expression.span, index);
}

}  // namespace ulpgate::formula
