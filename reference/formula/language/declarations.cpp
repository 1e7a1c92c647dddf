// The statements that name arrays and sizes, or set options.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <ulpgate/core/format.hpp>
#include <ulpgate/reference/formula/language/checker.hpp>
#include <ulpgate/reference/formula/precision.hpp>

namespace ulpgate::formula {
namespace {

std::vector<std::string> type_names(bool only_floating) {
  std::vector<std::string> names;
  for (const NumberType& type : number_types) {
    if (type.floating || !only_floating) names.emplace_back(type.name);
  }
  return names;
}

const std::vector<std::string> floating_types = type_names(true);
const std::vector<std::string> all_types = type_names(false);

std::vector<std::string> with_complex(std::vector<std::string> types) {
  types.insert(types.end(), {"complex", "complex64", "complex128"});
  return types;
}

// The names of arrays, in the order of the text. What stands in brackets or ranges is an index or a size.
void collect_names(const Expression& expression, std::vector<const Expression*>& names,
                   std::set<std::string>& indices) {
  using Kind = Expression::Kind;
  if (expression.kind == Kind::name || expression.kind == Kind::element) {
    if (!indices.contains(expression.text)) names.push_back(&expression);
  } else if (expression.kind == Kind::reduction) {
    for (std::size_t i = 0; i + 1 < expression.operands.size(); ++i) {
      const std::vector<Expression>& range = expression.operands[i].operands;
      if (expression.operands[i].kind == Kind::chain) indices.insert(range[range.size() - 2].text);
    }
    collect_names(expression.operands.back(), names, indices);
  } else if (expression.kind == Kind::call && expression.text == "stored") {
    // A type may follow.
    collect_names(expression.operands[0], names, indices);
  } else {
    for (const Expression& operand : expression.operands) collect_names(operand, names, indices);
  }
}

}  // namespace

void Checker::add_symbol(const Expression& name, Symbol symbol) {
  if (is_constant_name(name.text)) fail(name.span, fmt::format("'{}' is a constant", name.text));
  symbol.span = name.span;
  const auto [place, added] = symbols_.emplace(name.text, std::move(symbol));
  if (added) return;
  fail(name.span,
       fmt::format(fmt::runtime(place->second.op == Op::size
                                    ? "'{}' is a size already"
                                    : "'{}' is declared twice; one that is read and written is `inout`"),
                   name.text));
}

int Checker::add_array(const Expression& name, Role role, const std::vector<int>& extents) {
  const std::size_t place = program_.arrays.size();
  program_.source.limit(name.span, place + 1, limits::arrays, "a formula may have at most {} arrays");
  Array array{name.text, role};
  for (const int extent : extents) {
    const Node& node = program_.nodes[extent];
    array.axes.push_back({spelling({extent})});
    if (node.op == Op::size) array.axes.back().size = node.target;
  }
  program_.arrays.push_back(std::move(array));
  program_.extents.push_back(extents);
  if (role != Role::out) program_.inputs.push_back(place);
  if (role != Role::in) {
    program_.outputs.push_back(place);
    program_.output_definitions.push_back(-1);
  }
  return static_cast<int>(place);
}

void Checker::declare_sizes(const Expression& extent) {
  for (const Expression& operand : extent.operands) declare_sizes(operand);
  if (extent.kind != Expression::Kind::name || symbols_.contains(extent.text)) return;
  program_.source.limit(extent.span, program_.sizes.size() + 1, limits::sizes,
                        "a formula may have at most {} sizes");
  add_symbol(extent, {Op::size, static_cast<int>(program_.sizes.size())});
  program_.sizes.push_back(extent.text);
}

void Checker::declare(const Statement& statement) {
  Role role = Role::inout;
  if (statement.keyword.text != "inout") role = statement.keyword.text == "in" ? Role::in : Role::out;
  for (std::size_t i = 0; i < statement.subjects.size(); ++i) {
    const Expression& name = statement.subjects[i];
    std::vector<int> extents;
    for (const Expression& extent : name.operands) {
      declare_sizes(extent);
      extents.push_back(integer(extent));
      const Node& node = program_.nodes[extents.back()];
      if (node.inputs.any() || node.follows_reduction) {
        fail(extent.span, "an extent is made of sizes and numbers; a size is not declared with `in`");
      }
      const double length = constant(extents.back()).value_or(0);
      if (length < 0 || length > limits::elements) {
        fail(extent.span, fmt::format("an extent must be from 0 to {}", limits::elements));
      }
    }
    const int input = role == Role::out ? -1 : static_cast<int>(program_.inputs.size());
    const bool is_transposed = extents.size() > 1 && std::ranges::count(program_.transposed, name.text) > 0;
    const int array = add_array(name, role, in_memory_order(extents, is_transposed));
    add_symbol(name, {role == Role::out ? Op::defined : Op::input, input, extents, array});
    program_.arrays[array].is_transposed = symbols_.at(name.text).is_transposed = is_transposed;
    if (const std::optional<Token>& type = statement.types[i]; type && !declare_complex(name, type->text)) {
      if (std::ranges::count(all_types, type->text) == 0)
        fail(type->span, "unknown type" + nearest_name(type->text, with_complex(all_types)));
      program_.arrays[array].type = type->text;
      program_.arrays[array].integer = std::ranges::count(floating_types, type->text) == 0;
    }
  }
}

void Checker::declare_free_names(const std::vector<Statement>& statements) {
  program_.sizes = {"n"};
  symbols_["n"] = {Op::size, 0};
  items_ = add(Op::size, {}, {});
  std::set<std::string> defined;
  for (const Statement& statement : statements) {
    if (statement.keyword.text.empty()) defined.insert(statement.subjects[0].text);
  }
  for (const Statement& statement : statements) {
    if (!statement.keyword.text.empty()) continue;
    std::vector<const Expression*> names;
    std::set<std::string> indices;
    for (const Expression& index : statement.subjects[0].operands) {
      indices.insert(index.operands.empty() ? index.text : index.operands[0].text);
    }
    collect_names(statement.values[0], names, indices);
    for (const Expression* name : names) {
      if (is_constant_name(name->text) || defined.contains(name->text) || symbols_.contains(name->text))
        continue;
      const auto input = static_cast<int>(program_.inputs.size());
      add_symbol(*name, {Op::input, input, {*items_}, add_array(*name, Role::in, {*items_})});
    }
  }
}

void Checker::declare_unread_outputs(const std::vector<Statement>& statements) {
  for (const Statement& statement : statements) {
    if (!statement.keyword.text.empty()) continue;
    const Expression& name = statement.subjects[0];
    const Symbol& symbol = symbols_.at(name.text);
    if (symbol.read) continue;
    const int array = add_array(name, Role::out, symbol.extents);
    if (symbol.is_complex) make_complex(array, name.span);
    // The definition that has both parts follows those of each.
    program_.output_definitions.back() = symbol.is_complex ? symbol.imaginary + 1 : symbol.target;
  }
}

Array& Checker::input_named(const Expression& name) {
  if (name.kind != Expression::Kind::name) fail(name.span, "expected an input's name");
  const auto found = symbols_.find(name.text);
  if (found != symbols_.end() && found->second.op == Op::input) return program_.arrays[found->second.array];
  std::vector<std::string> names;
  names.reserve(program_.inputs.size());
  for (const std::size_t input : program_.inputs) names.push_back(program_.arrays[input].name);
  fail(name.span, fmt::format("'{}' is not an input{}", name.text, nearest_name(name.text, names)));
}

void Checker::admit(const Statement& statement) {
  static const std::vector<std::string> names{"inf", "-inf", "nan", "-0", "extreme"};
  static constexpr bool Also::*flags[] = {&Also::infinity, &Also::negative_infinity, &Also::nan,
                                          &Also::negative_zero, &Also::extreme};
  for (const Expression& subject : statement.subjects) {
    Array& array = input_named(subject);
    for (const Expression& value : statement.values) {
      std::string text = program_.source.excerpt(value.span);
      std::erase_if(text, [](char c) { return c == ' ' || c == '+'; });
      const auto found = std::ranges::find(names, text == "-0.0" ? "-0" : text);
      if (found == names.end()) {
        fail(value.span, "`also` takes inf, -inf, nan, -0 and extreme" + nearest_name(text, names));
      }
      if (array.integer && text != "extreme")
        wanting_codes_.emplace_back(symbols_.at(array.name).target, value.span);
      array.also.*flags[found - names.begin()] = true;
    }
    program_.admits_nan |= array.also.nan;
  }
}

void Checker::set_typical(const Statement& statement) {
  constexpr std::size_t most_quantiles = 33;
  std::vector<double> quantiles;
  for (const Expression& value : statement.values) {
    const bool is_signed = value.kind == Expression::Kind::prefix && value.text != "not";
    const Expression& digits = is_signed ? value.operands[0] : value;
    const double size =
        digits.kind == Expression::Kind::number ? Fast::parse(digits.text, 0).rough().to_double() : infinity;
    quantiles.push_back(value.text == "-" ? -size : size);
    if (size == infinity || !std::ranges::is_sorted(quantiles) || quantiles.size() > most_quantiles ||
        statement.values.size() < 2)
      fail(value.span,
           fmt::format("`typical` takes 2 to {} finite numbers, in ascending order", most_quantiles));
  }
  for (const Expression& subject : statement.subjects) input_named(subject).typical = quantiles;
}

void Checker::set(const Statement& statement) {
  const std::string& keyword = statement.keyword.text;
  const Expression& value = statement.subjects[0];
  if (statement.subjects.size() > 1) fail(statement.subjects[1].span, "`" + keyword + "` takes one value");
  const std::string word = value.kind == Expression::Kind::name ? value.text : "";
  if (keyword == "measure") {
    const std::vector<std::string> names{"derived", "ulps", "norm"};
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) fail(value.span, "unknown measure" + nearest_name(word, names));
    program_.measure = static_cast<Measure>(found - names.begin());
  } else if (keyword == "compute" || keyword == "operands" || keyword == "accumulate") {
    // The parser takes tensor-fp8 for a difference.
    const std::string text = program_.source.excerpt(value.span);
    const std::vector<std::string> choices = choices_for(keyword);
    if (std::ranges::count(choices, text) == 0)
      fail(value.span, fmt::format("`{}` takes one of {}", keyword, fmt::join(choices, ", ")));
    Precision& stated = program_.precision;
    (keyword == "compute"    ? stated.compute
     : keyword == "operands" ? stated.operands
                             : stated.accumulate) = text;
  } else {
    const bool is_number = value.kind == Expression::Kind::number;
    const double amount = is_number ? Fast::parse(value.text, 0).rough().to_double() : infinity;
    if (amount == infinity) fail(value.span, fmt::format("`{}` takes a finite number of 0 or more", keyword));
    (keyword == "budget" ? program_.budget : program_.floor) = amount;
  }
}

}  // namespace ulpgate::formula
