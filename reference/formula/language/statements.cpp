// Definitions and requirements, with the loops that they run in.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <ulpgate/reference/formula/language/checker.hpp>

namespace ulpgate::formula {

void Checker::check(const std::vector<Statement>& statements) {
  for (const Statement& statement : statements) {
    if (!statement.types.empty()) declare(statement);
  }
  if (program_.arrays.empty()) declare_free_names(statements);
  std::set<std::string> settings;
  for (const Statement& statement : statements) {
    const std::string& keyword = statement.keyword.text;
    if (keyword.empty()) {
      define(statement.subjects[0], statement.values[0]);
    } else if (keyword == "require") {
      for (const Expression& subject : statement.subjects) require(subject);
    } else if (keyword == "exact") {
      for (const Expression& subject : statement.subjects) input_named(subject).exact = true;
    } else if (keyword == "also") {
      admit(statement);
    } else if (keyword == "typical") {
      set_typical(statement);
    } else if (statement.types.empty()) {
      if (!settings.insert(keyword).second) fail(statement.keyword.span, "`" + keyword + "` is given twice");
      set(statement);
    }
  }
  for (const auto& [input, span] : wanting_codes_) {
    if (decoded_[input]) continue;
    fail(span, fmt::format("'{}' holds integers, so it cannot be {}", program_.input(input).name,
                           program_.source.excerpt(span)));
  }
  if (items_ || program_.outputs_are_unread) declare_unread_outputs(statements);
  list_components();
  const Span first =
      program_.definitions.empty() ? Span{} : program_.nodes[program_.definitions[0].root].span;
  if (program_.outputs.empty()) {
    fail(first, items_ ? "the formula defines nothing; write one such as y = exp(x)"
                       : "the formula has no output; declare one with `out`");
  }
  if (items_ && program_.inputs.empty()) fail(first, "the formula has no input");
  for (std::size_t i = 0; i < program_.outputs.size(); ++i) {
    if (program_.output_definitions[i] >= 0) continue;
    const std::string& name = program_.arrays[program_.outputs[i]].name;
    std::vector<std::string> names;
    for (const auto& [other, symbol] : symbols_) {
      if (symbol.op == Op::defined && symbol.array < 0 && !symbol.read) names.push_back(other);
    }
    fail(symbols_.at(name).span, fmt::format("the output '{}' is never defined{}", name,
                                             program_.definitions.empty() ? "; define it, or give --reference"
                                                                          : nearest_name(name, names)));
  }
  program_.integer_outputs = std::ranges::all_of(
      program_.outputs, [&](std::size_t output) { return program_.arrays[output].integer; });
}

void Checker::define(const Expression& left, const Expression& right) {
  const auto found = symbols_.find(left.text);
  Symbol* declared = found == symbols_.end() ? nullptr : &found->second;
  int* output = nullptr;
  if (declared != nullptr) {
    if (declared->op == Op::size) fail(left.span, fmt::format("'{}' is a size", left.text));
    const auto place = std::ranges::find(program_.outputs, static_cast<std::size_t>(declared->array));
    if (place != program_.outputs.end()) {
      output = &program_.output_definitions[place - program_.outputs.begin()];
    } else if (declared->op == Op::input) {
      fail(left.span, fmt::format("'{}' is an input; to write it too, declare it `inout`", left.text));
    }
    if (output == nullptr || *output >= 0) fail(left.span, fmt::format("'{}' is defined twice", left.text));
  }
  bare_ = left.operands.empty() ? loops_over(declared ? declared->extents : bare_extents(right))
                                : written_loops(left, declared);
  const Loops loops = bare_;
  Symbol own{Op::defined, -1, loops.extents};
  Symbol& symbol = declared != nullptr ? *declared : own;
  int place = 0;
  if (declared != nullptr ? declared->is_complex : is_complex(right)) {
    place = define_complex(left, right, symbol);
  } else {
    const int root = number(right);
    place = static_cast<int>(program_.definitions.size());
    program_.definitions.push_back({left.text, in_memory_order(loops, symbol.is_transposed), root});
    if (symbol.op == Op::defined) symbol.target = place;
  }
  scope_.clear();
  bare_ = {};
  if (declared == nullptr) return add_symbol(left, own);
  *output = place;
}

Loops Checker::written_loops(const Expression& left, const Symbol* declared) {
  if (declared != nullptr && declared->extents.size() != left.operands.size()) {
    fail(left.span, fmt::format("'{}' has the shape [{}], but {} indices are given", left.text,
                                spelling(declared->extents), left.operands.size()));
  }
  Loops loops;
  for (std::size_t axis = 0; axis < left.operands.size(); ++axis) {
    const Expression& index = left.operands[axis];
    if (index.kind == Expression::Kind::name) {
      if (declared == nullptr && !items_) {
        fail(index.span, fmt::format("'{}' is not a declared output, so write the range out, as in {} < n",
                                     left.text, index.text));
      }
      loops.extents.push_back(declared ? declared->extents[axis] : *items_);
      loops.indices.push_back(bind(index));
      continue;
    }
    const Range written = range(index);
    const Node& end = program_.nodes[written.end];
    if (constant(written.first) != 0 || end.indices.any() || end.inputs.any() || end.follows_reduction) {
      fail(index.span, "an array's index runs from 0 to an extent that is made of sizes and numbers");
    }
    if (declared != nullptr && spelling({written.end}) != spelling({declared->extents[axis]})) {
      fail(index.span, fmt::format("this axis of '{}' is declared with the extent {}", left.text,
                                   spelling({declared->extents[axis]})));
    }
    loops.extents.push_back(written.end);
    loops.indices.push_back(bind(*written.name));
  }
  return loops;
}

void Checker::require(const Expression& condition) {
  if (condition.kind == Expression::Kind::infix && condition.text == "and") {
    for (const Expression& operand : condition.operands) require(operand);
    return;
  }
  if (condition.kind == Expression::Kind::call &&
      (condition.text == "sorted" || condition.text == "distinct")) {
    Array& array = input_named(condition.operands[0]);
    if (condition.operands.size() > 1 || array.axes.empty())
      fail(condition.span, condition.text + " takes one array");
    if (array.is_transposed)
      fail(condition.span, condition.text + " cannot be drawn in a column-major array");
    (condition.text == "sorted" ? array.sorted : array.distinct) = true;
    return;
  }
  if (condition.kind == Expression::Kind::call && structure_named(condition.text))
    return require_structure(condition);
  in_requirement_ = true;
  bare_items_.clear();
  const Loops loops = bare_ = loops_over(bare_extents(condition));
  const int root = any(condition);
  if (!is_condition(program_.nodes[root].op)) fail(condition.span, "expected a condition, such as x > 0");
  add_requirement(loops, root);
  in_requirement_ = false;
  bare_ = {};
}

// Each link of a chain stands alone, so that `0 <= label < cols` gives two limits.
void Checker::add_requirement(const Loops& loops, int condition) {
  const Node& node = program_.nodes[condition];
  if (node.op == Op::both) {
    for (const int operand : node.operands) add_requirement(loops, operand);
    return;
  }
  Requirement requirement{node.indices.any() ? loops : Loops{}, condition};
  for (const int item : bare_items_) {
    const Node& read = program_.nodes[item];
    if (node.inputs[read.target] && node.indices.includes(read.indices)) requirement.items.push_back(item);
  }
  program_.requirements.push_back(std::move(requirement));
}

std::vector<int> Checker::bare_extents(const Expression& expression) const {
  if (expression.kind == Expression::Kind::name) {
    const auto found = symbols_.find(expression.text);
    return found == symbols_.end() ? std::vector<int>{} : found->second.extents;
  }
  if (reduces_whole_arrays(expression)) return {};
  for (const Expression& operand : expression.operands) {
    std::vector<int> extents = bare_extents(operand);
    if (!extents.empty()) return extents;
  }
  return {};
}

Loops Checker::loops_over(const std::vector<int>& extents) {
  Loops loops{{}, extents};
  while (loops.indices.size() < extents.size()) loops.indices.push_back(program_.indices++);
  return loops;
}

int Checker::bind(const Expression& name) {
  const bool in_scope =
      std::ranges::any_of(scope_, [&](const auto& entry) { return entry.first == name.text; });
  if (in_scope || symbols_.contains(name.text) || is_constant_name(name.text)) {
    fail(name.span, fmt::format("'{}' is in use already; give this index another name", name.text));
  }
  scope_.emplace_back(name.text, program_.indices++);
  return scope_.back().second;
}

Checker::Range Checker::range(const Expression& expression) {
  const std::vector<Expression>& parts = expression.operands;
  const auto ascends = [](const std::string& relation) { return relation == "<" || relation == "<="; };
  if (expression.kind != Expression::Kind::chain || parts.size() > 3 ||
      parts[parts.size() - 2].kind != Expression::Kind::name ||
      !std::ranges::all_of(expression.relations, ascends)) {
    fail(expression.span, "expected a range, such as j < n or lo <= j < hi");
  }
  const auto next = [&](int node) {
    return add(Op::add, {node, literal("1", expression.span)}, expression.span);
  };
  Range result{&parts[parts.size() - 2],
               parts.size() == 2 ? literal("0", expression.span) : integer(parts[0]), integer(parts.back())};
  if (parts.size() == 3 && expression.relations.front() == "<") result.first = next(result.first);
  if (expression.relations.back() == "<=") result.end = next(result.end);
  return result;
}

// Two shapes are equal if they are spelled alike.
std::string Checker::spelling(const std::vector<int>& extents) const {
  std::string result;
  for (const int extent : extents) {
    const Node& node = program_.nodes[extent];
    std::string text = node.op == Op::size ? program_.sizes[node.target] : program_.source.excerpt(node.span);
    std::erase(text, ' ');
    result += (result.empty() ? "" : ", ") + text;
  }
  return result;
}

}  // namespace ulpgate::formula
