// Checks complex expressions, and makes two real nodes of each. A complex array has a last axis of 2 that the
// text does not show, so no later pass needs to know of complex numbers.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <ulpgate/reference/formula/language/checker.hpp>

namespace ulpgate::formula {
namespace {

using Kind = Expression::Kind;

constexpr double most_multiplied_power = 64;

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

bool is_transform(const std::string& name) { return is_one_of(name, {"fft", "ifft", "rfft"}); }

const std::map<std::string, Op> complex_operators{
    {"+", Op::add}, {"-", Op::subtract}, {"*", Op::multiply}, {"/", Op::divide}};

}  // namespace

NodeMaker Checker::maker_for(Span span) {
  return {program_,
          [this, span](Op op, std::vector<int> operands, Function function) {
            return add(op, std::move(operands), span, 0, function);
          },
          [this, span](const std::string& text) { return literal(text, span); }};
}

bool Checker::is_complex(const Expression& expression) const {
  if (!may_be_complex_) return false;
  const std::string& name = expression.text;
  std::span<const Expression> operands = expression.operands;
  switch (expression.kind) {
    case Kind::name:
    case Kind::element: return symbols_.contains(name) && symbols_.at(name).is_complex;
    case Kind::number:
    case Kind::chain: return false;
    case Kind::reduction: return is_complex(operands.back());
    case Kind::call:
      if (name == "complex" || is_transform(name)) return true;
      if (is_one_of(name, {"re", "im", "abs", "arg"})) return false;
      if (name == "if") operands = operands.subspan(1);
      break;
    default:
      if (is_one_of(name, {"not", "and", "or"})) return false;
  }
  return std::ranges::any_of(operands, [&](const Expression& operand) { return is_complex(operand); });
}

std::optional<int> Checker::real_of_complex(const Expression& expression) {
  const Span span = expression.span;
  const std::vector<Expression>& operands = expression.operands;
  if (is_complex(expression)) {
    // An operation that has no complex form says so itself.
    parts(expression);
    fail(span, fmt::format("'{}' is complex, and a real number is needed here; take its re, im or abs",
                           program_.source.excerpt(span)));
  }
  const bool has_complex =
      std::ranges::any_of(operands, [&](const Expression& operand) { return is_complex(operand); });
  if (expression.kind == Kind::chain && has_complex) {
    if (operands.size() > 2 || !is_one_of(expression.relations[0], {"==", "!="}))
      fail(span, "complex numbers have no order; compare their re, im or abs");
    const Parts a = parts(operands[0]);
    const Parts b = parts(operands[1]);
    const int both =
        add(Op::both, {add(Op::equal, {a.re, b.re}, span), add(Op::equal, {a.im, b.im}, span)}, span);
    return expression.relations[0] == "==" ? both : add(Op::opposite, {both}, span);
  }
  const std::string& name = expression.text;
  if (expression.kind != Kind::call ||
      !(is_one_of(name, {"re", "im", "arg", "conj"}) || (name == "abs" && has_complex)))
    return {};
  count_arguments(expression, 1);
  const Parts z = parts(operands[0]);
  if (name == "abs") return modulus_of(maker_for(span), z);
  if (name == "arg") return angle_of(maker_for(span), z);
  return name == "im" ? z.im : z.re;
}

void Checker::count_arguments(const Expression& call, std::size_t wanted) const {
  if (call.operands.size() == wanted) return;
  fail(call.span, fmt::format("{} takes {} argument{}, not {}", call.text, wanted, wanted == 1 ? "" : "s",
                              call.operands.size()));
}

Parts Checker::parts(const Expression& expression) {
  const Span span = expression.span;
  const std::string& name = expression.text;
  const std::vector<Expression>& operands = expression.operands;
  if (!is_complex(expression)) return {number(expression), literal("0", span), true};
  if (expression.kind == Kind::name || expression.kind == Kind::element) return complex_element(expression);
  if (expression.kind == Kind::reduction || reduces_whole_arrays(expression))
    return complex_reduction(expression, 0);
  if (expression.kind == Kind::call) return complex_call(expression);
  const Parts a = parts(operands[0]);
  if (expression.kind == Kind::prefix && name == "+") return a;
  if (expression.kind == Kind::prefix && name == "-")
    return {add(Op::negate, {a.re}, span), add(Op::negate, {a.im}, span), a.signs_its_zeros};
  if (name == "^") return complex_power(a, operands[1], span);
  if (!complex_operators.contains(name)) fail(span, fmt::format("'{}' takes no complex numbers", name));
  return complex_arithmetic(maker_for(span), complex_operators.at(name), a, parts(operands[1]));
}

Parts Checker::complex_power(Parts base, const Expression& exponent, Span span) {
  const Parts power = parts(exponent);
  const std::optional<double> whole = is_complex(exponent) ? std::nullopt : constant(power.re);
  return whole && *whole == std::floor(*whole) && std::abs(*whole) <= most_multiplied_power
             ? formula::complex_power(maker_for(span), base, static_cast<int>(*whole))
             : formula::complex_power(maker_for(span), base, power);
}

Parts Checker::complex_element(const Expression& expression) {
  Symbol& symbol = symbols_.at(expression.text);
  if (symbol.op == Op::defined) {
    const int re = named(expression);
    Symbol other = symbol;
    other.target = symbol.imaginary;
    return {re, element(expression, other), symbol.signs_its_zeros};
  }
  const auto part = [&](const char* which) {
    const int index = literal(which, expression.span);
    const int read = named(expression);
    program_.nodes[read].operands.push_back(index);
    return read;
  };
  return {part("0"), part("1"), true};
}

Parts Checker::complex_call(const Expression& expression) {
  const Span span = expression.span;
  const std::string& name = expression.text;
  const std::vector<Expression>& arguments = expression.operands;
  if (!has_complex_form(name) && !is_transform(name) &&
      !is_one_of(name, {"complex", "pow", "if", "conj", "stored"}))
    fail(span, fmt::format("there is no function '{}' of a complex number; take its re, im or abs", name));
  count_arguments(expression, name == "if" ? 3 : name == "complex" || name == "pow" ? 2 : 1);
  if (is_transform(name)) return transform(expression);
  if (name == "complex") return {number(arguments[0]), number(arguments[1]), true};
  if (name == "if") {
    const int holds = condition(arguments[0]);
    const Parts a = parts(arguments[1]);
    const Parts b = parts(arguments[2]);
    return {add(Op::choose, {holds, a.re, b.re}, span), add(Op::choose, {holds, a.im, b.im}, span),
            a.signs_its_zeros && b.signs_its_zeros};
  }
  const Parts z = parts(arguments[0]);
  if (name == "pow") return complex_power(z, arguments[1], span);
  if (name == "conj") return {z.re, add(Op::negate, {z.im}, span), z.signs_its_zeros};
  if (name == "stored")
    return {add(Op::stored, {z.re}, span), add(Op::stored, {z.im}, span), z.signs_its_zeros};
  return complex_function(maker_for(span), name, z);
}

// The four real sums of a complex dot product are then read in runs.
int Checker::sum_by_addends(int first, int end, int index, int term, Span span) {
  const Op op = program_.nodes[term].op;
  const std::vector<int> operands = program_.nodes[term].operands;
  const auto is_product = [&](int node) { return program_.nodes[node].op == Op::multiply; };
  if ((op == Op::add || op == Op::subtract) && std::ranges::all_of(operands, is_product)) {
    return add(op,
               {sum_by_addends(first, end, index, operands[0], span),
                sum_by_addends(first, end, index, operands[1], span)},
               span);
  }
  for (int side = 0; side < 2 && op == Op::multiply; ++side) {
    if (program_.nodes[operands[side]].op != Op::negate) continue;
    std::vector<int> factors = operands;
    factors[side] = program_.nodes[operands[side]].operands[0];
    return add(Op::negate, {sum_by_addends(first, end, index, add(op, factors, span), span)}, span);
  }
  return add(Op::sum, {first, end, term}, span, index);
}

Parts Checker::complex_reduction(const Expression& expression, std::size_t first_range) {
  const Span span = expression.span;
  const std::string& name = expression.text;
  if (name != "sum" && name != "prod")
    fail(span, "of the reductions, only sum and prod take complex terms; take their re, im or abs");
  Range written{};
  int index = 0;
  Parts term;
  if (expression.kind == Kind::call) {
    const std::vector<int> extents = bare_extents(expression.operands[0]);
    if (extents.size() != 1)
      fail(span, fmt::format("without a range, {0} takes arrays of one axis; write {0}(j < n: ...)", name));
    const Loops outer = std::exchange(bare_, loops_over(extents));
    term = parts(expression.operands[0]);
    index = std::exchange(bare_, outer).indices[0];
    written = {nullptr, literal("0", span), extents[0]};
  } else {
    written = range(expression.operands[first_range]);
    index = bind(*written.name);
    term = first_range + 2 == expression.operands.size() ? parts(expression.operands.back())
                                                         : complex_reduction(expression, first_range + 1);
    scope_.pop_back();
  }
  const auto sum_of = [&](int part) { return sum_by_addends(written.first, written.end, index, part, span); };
  if (name == "sum") return {sum_of(term.re), sum_of(term.im)};
  const NodeMaker maker = maker_for(span);
  return from_polar(maker,
                    add(Op::product, {written.first, written.end, modulus_of(maker, term)}, span, index),
                    sum_of(angle_of(maker, term)));
}

// Along the last axis. The position that the statement defines on that axis is the frequency.
Parts Checker::transform(const Expression& expression) {
  const Span span = expression.span;
  const std::string& name = expression.text;
  const Expression& argument = expression.operands[0];
  const std::vector<int> extents = bare_extents(argument);
  if (extents.empty()) fail(span, fmt::format("{0} takes whole arrays, as in y = {0}(x)", name));
  if (name == "rfft" && is_complex(argument))
    fail(argument.span, "rfft takes a real array; fft takes a complex one");
  const std::string wanted = spelling(extents) + (name == "rfft" ? "//2+1" : "");
  const bool fits = spelling(bare_.extents) == wanted ||
                    (name == "rfft" && bare_.extents.size() == extents.size() && constant(extents.back()) &&
                     spelling({bare_.extents.begin(), bare_.extents.end() - 1}) ==
                         spelling({extents.begin(), extents.end() - 1}) &&
                     constant(bare_.extents.back()) == std::floor(*constant(extents.back()) / 2) + 1);
  if (!fits)
    fail(span, fmt::format("this has the shape [{}], where [{}] is wanted", wanted, spelling(bare_.extents)));

  Loops inner{bare_.indices, extents};
  const int index = inner.indices.back() = loops_over({extents.back()}).indices[0];
  const Loops outer = std::exchange(bare_, inner);
  const Parts x = parts(argument);
  bare_ = outer;
  const int values = add(Op::function, {x.re, x.im}, span, 0, Function::hypot);
  const auto part = [&](int which) {
    const int choice = literal(std::to_string(which + (name == "ifft" ? 2 : 0)), span);
    const int wanted_value = add(Op::add, {add(Op::index, {}, span, outer.indices.back()), choice}, span);
    const int sum =
        add(Op::transform, {literal("0", span), extents.back(), add(Op::add, {values, wanted_value}, span)},
            span, index);
    return name == "ifft" ? add(Op::divide, {sum, extents.back()}, span) : sum;
  };
  return {part(0), part(1)};
}

bool Checker::declare_complex(const Expression& name, const std::string& type) {
  static const std::map<std::string, std::string> of_parts{
      {"complex", ""}, {"complex64", "f32"}, {"complex128", "f64"}};
  if (!of_parts.contains(type)) return false;
  Symbol& symbol = symbols_.at(name.text);
  symbol.is_complex = true;
  make_complex(symbol.array, name.span);
  program_.arrays[symbol.array].type = of_parts.at(type);
  return true;
}

void Checker::make_complex(int array, Span span) {
  program_.arrays[array].is_complex = true;
  program_.extents[array].push_back(literal("2", span));
  program_.source.limit(span, program_.extents[array].size() - 1, limits::axes - 1,
                        "a complex array may have at most {} axes");
}

void Checker::list_components() {
  for (std::size_t input = 0; input < program_.inputs.size(); ++input) program_.components.push_back(input);
  for (std::size_t input = 0; input < program_.inputs.size(); ++input) {
    const Array& array = program_.arrays[program_.inputs[input]];
    if (!array.is_complex) continue;
    const Span span = symbols_.at(array.name).span;
    if (array.sorted || array.distinct)
      fail(span, "a complex array cannot be required to be sorted or distinct");
    program_.components.push_back(input);
    program_.source.limit(span, program_.components.size(), limits::arrays,
                          "a formula may have at most {} inputs, of which a complex one is two");
  }
}

// Returns the definition that has both parts, on a last axis of 2.
int Checker::define_complex(const Expression& left, const Expression& right, Symbol& symbol) {
  const Span span = right.span;
  const Parts value = parts(right);
  bare_ = in_memory_order(bare_, symbol.is_transposed);
  const auto first = static_cast<int>(program_.definitions.size());
  std::vector<int> reads;
  for (const int root : {value.re, value.im}) {
    std::vector<int> indices;
    for (const int index : bare_.indices) indices.push_back(add(Op::index, {}, span, index));
    program_.definitions.push_back({left.text, bare_, root});
    reads.push_back(add(Op::defined, indices, span, first + static_cast<int>(reads.size())));
  }
  if (symbol.op == Op::defined) {
    symbol.target = first;
    symbol.imaginary = first + 1;
    symbol.is_complex = true;
    symbol.signs_its_zeros = value.signs_its_zeros;
  }
  Loops loops = bare_;
  loops.extents.push_back(literal("2", span));
  loops.indices.push_back(loops_over({loops.extents.back()}).indices[0]);
  program_.source.limit(left.span, bare_.indices.size(), limits::axes - 1,
                        "a complex array may have at most {} axes");
  const int is_real =
      add(Op::less, {add(Op::index, {}, span, loops.indices.back()), literal("1", span)}, span);
  program_.definitions.push_back(
      {left.text, loops, add(Op::choose, {is_real, reads[0], reads[1]}, span), first});
  return first + 2;
}

}  // namespace ulpgate::formula
