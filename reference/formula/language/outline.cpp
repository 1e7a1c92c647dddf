// Lists the declared and the defined names, and finds the indices that a statement leaves free.
#include <ulpgate/reference/formula/language/outline.hpp>

#include <algorithm>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/reference/formula/language/checker.hpp>

namespace ulpgate::formula {
namespace {

using Kind = Expression::Kind;

void add_names(const Expression& expression, std::vector<std::string>& names) {
  if (expression.kind == Kind::name || expression.kind == Kind::element) names.push_back(expression.text);
  for (const Expression& operand : expression.operands) add_names(operand, names);
}

const Expression& index_of_range(const Expression& range) {
  return range.kind == Kind::chain ? range.operands[range.operands.size() - 2] : range;
}

Expression extent_of_range(const Expression& range) {
  if (range.kind != Kind::chain) return range;
  if (range.relations.back() != "<=") return range.operands.back();
  return {Kind::infix, "+", range.span, {range.operands.back(), {Kind::number, "1", range.span}}};
}

}  // namespace

Outline::Outline(const Source& source, const std::vector<Statement>& statements) : source_(source) {
  for (const Statement& statement : statements) {
    const std::string& keyword = statement.keyword.text;
    for (const Expression& name : std::span(statement.subjects).first(statement.types.size())) {
      arrays_.push_back({&name, keyword == "in" ? Role::in : keyword == "out" ? Role::out : Role::inout});
      extents_[name.text] = name.operands;
      std::vector<std::string> sizes;
      for (const Expression& extent : name.operands) add_names(extent, sizes);
      sizes_.insert(sizes.begin(), sizes.end());
    }
  }
  for (const Statement& statement : statements) {
    if (!statement.keyword.text.empty()) continue;
    const Expression& left = statement.subjects[0];
    if (const Declared* declared = find(left.text)) {
      arrays_[declared - arrays_.data()].is_defined = true;
      continue;
    }
    intermediates_[left.text].push_back(&statement);
    std::vector<Expression> extents =
        left.operands.empty() ? bare_extents(statement.values[0]) : mapped(left.operands, extent_of_range);
    extents_[left.text] = std::move(extents);
  }
}

const Outline::Declared* Outline::find(const std::string& name) const {
  const auto found = std::ranges::find(arrays_, name, [](const Declared& one) { return one.name->text; });
  return found == arrays_.end() ? nullptr : &*found;
}

std::vector<Expression> Outline::bare_extents(const Expression& expression) const {
  if (expression.kind == Kind::name && extents_.contains(expression.text))
    return extents_.at(expression.text);
  if (reduces_whole_arrays(expression)) return {};
  for (const Expression& operand : expression.operands) {
    if (std::vector<Expression> extents = bare_extents(operand); !extents.empty()) return extents;
  }
  return {};
}

Names Outline::reads(const Expression& expression) const {
  Names all;
  std::vector<std::string> waiting;
  add_names(expression, waiting);
  while (!waiting.empty()) {
    const auto [name, is_new] = all.insert(waiting.back());
    waiting.pop_back();
    if (!is_new || !is_intermediate(*name)) continue;
    for (const Statement* definition : intermediates_.at(*name)) add_names(definition->values[0], waiting);
  }
  return all;
}

void Outline::add_free_indices(Expression& expression, Names bound, bool admits_more,
                               std::vector<FreeIndex>& found) const {
  const auto known = extents_.find(expression.text);
  const bool is_element = expression.kind == Kind::element && known != extents_.end() &&
                          known->second.size() == expression.operands.size();
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    Expression& operand = expression.operands[i];
    const Expression name =
        operand.kind == Kind::chain || operand.kind == Kind::name ? index_of_range(operand) : Expression();
    if (expression.kind == Kind::reduction && operand.kind == Kind::chain &&
        i + 1 < expression.operands.size())
      bound.insert(name.text);
    const bool is_free = is_element && name.kind == Kind::name && !bound.contains(name.text) &&
                         !extents_.contains(name.text) && !sizes_.contains(name.text);
    const std::size_t place = index_of(found, name.text, [](const FreeIndex& one) { return one.name.text; });
    if (!is_free || (place == found.size() && !admits_more)) {
      add_free_indices(operand, bound, admits_more, found);
      continue;
    }
    if (place == found.size()) found.push_back({name});
    if (operand.kind == Kind::chain) {
      if (found[place].written) source_.fail(operand.span, "this index has its range already");
      found[place].written = std::exchange(operand, name);
      continue;
    }
    const auto spelling = [&](const Expression& extent) {
      std::string text = source_.excerpt(extent.span);
      std::erase(text, ' ');
      return text;
    };
    std::vector<Expression>& extents = found[place].extents;
    if (index_of(extents, spelling(known->second[i]), spelling) == extents.size())
      extents.push_back(known->second[i]);
  }
}

std::vector<Expression> Outline::take_free_indices(Expression& expression) const {
  std::vector<FreeIndex> found;
  if (expression.kind == Kind::infix && expression.text == "=") {
    // Otherwise a mistyped index on the right would be one more axis.
    for (Expression& side : expression.operands) add_free_indices(side, {}, found.empty(), found);
  } else {
    add_free_indices(expression, {}, true, found);
  }
  source_.limit(expression.span, found.size(), limits::axes, "a statement may leave at most {} indices free");
  return mapped(found, [](const FreeIndex& index) {
    if (index.written) return *index.written;
    const Span span = index.name.span;
    const Expression extent =
        index.extents.size() == 1 ? index.extents[0] : Expression{Kind::call, "min", span, index.extents};
    return Expression{Kind::chain, "<", span, {index.name, extent}, {"<"}};
  });
}

}  // namespace ulpgate::formula
