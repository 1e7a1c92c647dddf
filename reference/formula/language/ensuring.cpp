// Each statement of `ensure` becomes a formula that declares every array as an input, and defines how far the
// statement is from holding. So it has the same functions, bounds and evaluators as any other.
#include <ulpgate/reference/formula/language/ensuring.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/reference/formula/language/checker.hpp>
#include <ulpgate/reference/formula/language/outline.hpp>

namespace ulpgate::formula {
namespace {

using Kind = Expression::Kind;

bool is_infix(const Expression& expression, std::string_view symbol) {
  return expression.kind == Kind::infix && expression.text == symbol;
}

// No name in a text has a prime or a blank.
std::string new_value_of(const std::string& array) { return array + "'"; }

Statement definition(const std::string& name, const std::vector<Expression>& ranges,
                     const Expression& value) {
  return {{}, {{ranges.empty() ? Kind::name : Kind::element, name, value.span, ranges}}, {}, {value}};
}

class Splitter {
 public:
  Splitter(const Program& blank, const std::vector<Statement>& statements, const Compiler& compile)
      : blank_(blank), statements_(statements), compile_(compile), outline_(blank.source, statements) {}

  Program run() {
    for (const Statement& statement : statements_) {
      if (statement.keyword.text != "ensure") continue;
      if (outline_.arrays().empty())
        fail(statement.keyword.span, "`ensure` needs the arrays to be declared, with `in` and `out`");
      for (const Expression& subject : statement.subjects) add_claim(subject);
    }
    Program program = compile_(blank_, own_statements());
    for (Array& array : program.arrays) array.is_free = free_.contains(array.name);
    for (const Expression& claim : claims_) program.ensured.push_back(ensured_by(claim, program));
    settle(program);
    return program;
  }

 private:
  [[noreturn]] void fail(Span span, const std::string& cause) const { blank_.source.fail(span, cause); }

  bool is_updated(const std::string& name) const {
    const Outline::Declared* declared = outline_.find(name);
    return declared != nullptr && declared->role == Role::inout;
  }

  // The name under which a statement reads what the kernel wrote.
  std::string written_name(const Outline::Declared& array) const {
    return array.role == Role::inout ? new_value_of(array.name->text) : array.name->text;
  }

  bool reads_output(const Expression& expression) const {
    const Names names = outline_.reads(expression);
    return std::ranges::any_of(outline_.arrays(), [&](const Outline::Declared& array) {
      return array.role != Role::in && names.contains(written_name(array));
    });
  }

  void name_new_values(Expression& expression, bool is_new) const {
    if (expression.kind == Kind::call && expression.text == "old" && expression.operands.size() == 1) {
      expression = Expression(std::move(expression.operands[0]));
      name_new_values(expression, false);
      return;
    }
    for (Expression& operand : expression.operands) name_new_values(operand, is_new);
    if (is_new && (expression.kind == Kind::name || expression.kind == Kind::element) &&
        is_updated(expression.text))
      expression.text = new_value_of(expression.text);
  }

  Expression with_new_values(Expression claim) const {
    if (!is_infix(claim, "=")) {
      name_new_values(claim, true);
      return claim;
    }
    name_new_values(claim.operands[0], false);
    name_new_values(claim.operands[1], true);
    return claim;
  }

  void add_claim(const Expression& claim) {
    if (is_infix(claim, "and")) {
      for (const Expression& operand : claim.operands) add_claim(operand);
      return;
    }
    blank_.source.limit(claim.span, claims_.size() + 1, limits::ensured,
                        "a formula may ensure at most {} things");
    const Expression renamed = with_new_values(claim);
    if (!reads_output(renamed))
      fail(claim.span, "this reads no output; what holds of the inputs is said with `require`");
    const Names names = outline_.reads(renamed);
    for (const Outline::Declared& array : outline_.arrays()) {
      if (array.role != Role::in && !array.is_defined && names.contains(written_name(array)))
        free_.insert(array.name->text);
    }
    claims_.push_back(claim);
  }

  std::vector<Statement> own_statements() const {
    Names unknown = free_;
    std::erase_if(unknown, [&](const std::string& name) { return is_updated(name); });
    const auto follows_unknown = [&](const Expression& expression, auto& self) -> bool {
      const bool is_read = expression.kind == Kind::name || expression.kind == Kind::element;
      return (is_read && unknown.contains(expression.text)) ||
             std::ranges::any_of(expression.operands, [&](const Expression& one) { return self(one, self); });
    };
    std::vector<Statement> own;
    for (const Statement& statement : statements_) {
      const std::string& keyword = statement.keyword.text;
      if (keyword == "ensure") continue;
      if (!keyword.empty() && keyword != "require") {
        own.push_back(statement);
        continue;
      }
      const std::vector<Expression>& values = keyword.empty() ? statement.values : statement.subjects;
      const auto found = std::ranges::find_if(
          values, [&](const Expression& one) { return follows_unknown(one, follows_unknown); });
      if (found == values.end()) {
        own.push_back(statement);
      } else if (keyword.empty() && outline_.is_intermediate(statement.subjects[0].text)) {
        unknown.insert(statement.subjects[0].text);
      } else {
        fail(found->span, "this reads an output that has no definition, so only `ensure` can say it");
      }
    }
    for (const std::string& name : free_)
      own.push_back(definition(name, {}, {Kind::number, "0", outline_.find(name)->name->span}));
    return own;
  }

  // The declarations, the settings, and the intermediates that are read.
  std::vector<Statement> statements_before(const Names& names, Ensured& ensured) const {
    std::vector<Statement> before;
    std::size_t array = 0;
    for (const Statement& statement : statements_) {
      const std::string& keyword = statement.keyword.text;
      for (std::size_t i = 0; i < statement.types.size(); ++i, ++array) {
        const auto declare = [&](const std::string& name, bool is_written) {
          before.push_back({{Token::Kind::name, "in"}, {statement.subjects[i]}, {statement.types[i]}});
          before.back().subjects[0].text = name;
          ensured.operands.push_back({array, is_written, names.contains(name)});
        };
        if (keyword != "out") declare(statement.subjects[i].text, false);
        if (keyword != "in") declare(written_name(outline_.arrays()[array]), true);
      }
      const std::string& defined = statement.subjects[0].text;
      if (keyword == "exact" || keyword == "compute" || keyword == "operands" || keyword == "accumulate" ||
          (keyword.empty() && outline_.is_intermediate(defined) && names.contains(defined)))
        before.push_back(statement);
    }
    return before;
  }

  // A matrix that is wider than tall has orthonormal rows. So each index runs along the shorter axis.
  static Expression orthonormality(const Expression& call, const Expression& declared, bool is_complex) {
    const Span span = call.span;
    const auto name = [&](const std::string& text) { return Expression{Kind::name, text, span}; };
    const auto compared = [&](const Expression& a, const char* relation, const Expression& b) {
      return Expression{Kind::chain, relation, span, {a, b}, {relation}};
    };
    const std::size_t axes = declared.operands.size();
    const Expression& height = declared.operands[axes - 2];
    const Expression& width = declared.operands[axes - 1];
    const auto products = [&](bool of_columns) {
      const auto entry = [&](const char* index) {
        Expression element{Kind::element, declared.text, span};
        for (std::size_t axis = 0; axis + 2 < axes; ++axis)
          element.operands.push_back(name(fmt::format("batch{} ", axis)));
        element.operands.push_back(name(of_columns ? "p " : index));
        element.operands.push_back(name(of_columns ? index : "p "));
        return element;
      };
      const Expression first = is_complex ? Expression{Kind::call, "conj", span, {entry("i ")}} : entry("i ");
      return Expression{Kind::reduction,
                        "sum",
                        span,
                        {compared(name("p "), "<", of_columns ? height : width),
                         {Kind::infix, "*", span, {first, entry("j ")}}}};
    };
    // Only a plain sum is evaluated in blocks.
    const auto is_least_with = [](const Expression& least, const Expression& other) {
      return least.kind == Kind::call && least.text == "min" && other.kind == Kind::name &&
             std::ranges::count(least.operands, other.text, &Expression::text) > 0;
    };
    const bool is_tall =
        (height.operands.empty() && height.text == width.text) || is_least_with(width, height);
    const Expression right =
        is_tall
            ? products(true)
            : Expression{
                  Kind::call, "if", span, {compared(width, "<=", height), products(true), products(false)}};
    return {Kind::infix, "=", span, {compared(name("i "), "==", name("j ")), right}};
  }

  Ensured ensured_by(Expression claim, Program& program) const {
    Ensured ensured{.text = blank_.source.excerpt(claim.span)};
    if (claim.kind == Kind::call && structure_named(claim.text)) {
      const Expression& subject = claim.operands[0];
      const Outline::Declared* declared = subject.kind == Kind::name ? outline_.find(subject.text) : nullptr;
      if (declared == nullptr || declared->role == Role::in) fail(subject.span, "expected an output's name");
      const auto array = static_cast<std::size_t>(declared - outline_.arrays().data());
      check_structure(blank_.source, claim, program.arrays[array]);
      ensured.structure = structure_named(claim.text);
      const bool is_one_row = is_of_rows(*ensured.structure) && !program.arrays[array].is_transposed;
      join_last_axes(program, array, is_one_row ? 1 : 2);
      if (ensured.structure != Structure::unitary) {
        ensured.operands = {{array, true, true}};
        return ensured;
      }
      claim = orthonormality(claim, *declared->name, program.arrays[array].is_complex);
    }
    const std::vector<Expression> ranges = outline_.take_free_indices(claim);
    for (const Expression& range : ranges) {
      ensured.indices.push_back(range.operands[range.operands.size() - 2].text);
      std::erase(ensured.indices.back(), ' ');
    }
    claim = with_new_values(claim);
    std::vector<Statement> statements = statements_before(outline_.reads(claim), ensured);
    const Expression* shown = nullptr;
    if ((ensured.is_equation = is_infix(claim, "="))) {
      shown = claim.operands.data();
      statements.push_back(
          definition(" miss", ranges, {Kind::infix, "-", claim.span, {claim.operands[1], *shown}}));
      note_sides(claim, program, ensured);
    } else if (claim.kind == Kind::chain || is_infix(claim, "or") || claim.text == "not") {
      const auto found =
          std::ranges::find_if(claim.operands, [&](const Expression& one) { return reads_output(one); });
      if (claim.kind == Kind::chain) shown = &*found;
      statements.push_back(definition(" holds", ranges, claim));
    } else {
      fail(claim.span, "expected an equation, such as x = y * y, or a condition, such as y > 0");
    }
    if (shown != nullptr) {
      statements.push_back(definition(" shown", ranges, *shown));
      ensured.shown = blank_.source.excerpt(shown->span);
      if ((shown->kind == Kind::name || shown->kind == Kind::element) &&
          outline_.find(shown->text) != nullptr &&
          mapped(shown->operands, &Expression::text) == ensured.indices)
        ensured.shown_array = shown->text;
    }
    Program blank = blank_;
    blank.outputs_are_unread = true;
    for (const std::string& name : blank_.transposed) blank.transposed.push_back(new_value_of(name));
    ensured.formula.emplace(compile_(std::move(blank), statements));
    return ensured;
  }

  void note_sides(const Expression& equation, Program& program, Ensured& ensured) const {
    const Names left = outline_.reads(equation.operands[0]);
    const Names right = outline_.reads(equation.operands[1]);
    ensured.left_is_given = !reads_output(equation.operands[0]);
    bool right_reads_input = false;
    for (const std::size_t input : program.inputs) {
      Array& array = program.arrays[input];
      const std::size_t axes = array.axes.size();
      right_reads_input |= right.contains(array.name);
      ensured.repeats_itself |=
          left.contains(array.name) && (array.has(Structure::symmetric) || array.has(Structure::hermitian) ||
                                        array.has(Structure::positive_definite));
      array.is_solved_with |= right.contains(array.name) && ensured.left_is_given && !free_.empty() &&
                              !array.integer && axes >= 2 &&
                              array.axes[axes - 2].extent == array.axes[axes - 1].extent;
    }
    ensured.repeats_itself &= !right_reads_input;
  }

  // Elimination keeps each value to its own bound. Other sound methods are only right in norm.
  static bool reads_only_triangles(const Program& program, const Ensured& ensured) {
    const std::vector<Array>& own = ensured.formula.value().arrays();
    for (std::size_t i = 0; i < ensured.operands.size(); ++i) {
      const Ensured::Operand& operand = ensured.operands[i];
      const auto makes_it_a_triangle = [&](const Ensured& other) {
        return (other.structure == Structure::lower || other.structure == Structure::upper) &&
               other.operands[0].array == operand.array;
      };
      if (operand.is_written && operand.is_read && !own[i].integer && !own[i].indexes &&
          std::ranges::none_of(program.ensured, makes_it_a_triangle))
        return false;
    }
    return true;
  }

  static void mark_as_reduced(Program& program, const std::string& extent) {
    for (const std::size_t input : program.inputs) {
      for (Axis& axis : program.arrays[input].axes) axis.reduced |= axis.extent == extent;
    }
  }

  // What the statements say of the whole formula, and it of them.
  void settle(Program& program) const {
    for (const std::size_t input : program.inputs) {
      const Array& array = program.arrays[input];
      if (array.is_solved_with) join_last_axes(program, input, 2);
      if (!free_.empty() && (array.also.nan || array.also.infinity || array.also.negative_infinity))
        fail(claims_[0].span, fmt::format("an output that has no definition must be finite, so `also` cannot "
                                          "admit inf or nan in '{}'",
                                          array.name));
    }
    for (const Ensured& ensured : program.ensured) {
      if (!ensured.formula) continue;
      const Program& own = ensured.formula->program();
      program.repeating &= own.repeating;
      for (std::size_t i = 0; i < ensured.operands.size(); ++i) {
        Array& array = program.arrays[ensured.operands[i].array];
        if (ensured.operands[i].is_written) continue;
        array.indexes |= own.arrays[i].indexes;
        for (std::size_t axis = 0; axis < array.axes.size(); ++axis)
          array.axes[axis].reduced |= own.arrays[i].axes[axis].reduced;
      }
      // A sum along an output, as `unitary(q)` has, is one along the inputs that the output comes of.
      for (const Array& summed : own.arrays) {
        for (const Axis& axis : summed.axes) {
          if (axis.reduced) mark_as_reduced(program, axis.extent);
        }
      }
    }
    for (std::size_t i = 0; i < program.ensured.size(); ++i) {
      Ensured& ensured = program.ensured[i];
      for (std::size_t size = 0; size < program.sizes.size(); ++size)
        ensured.is_independent.push_back(program.repeating[size]);
      if (!ensured.is_equation) continue;
      if (program.measure == Measure::ulps)
        fail(claims_[i].span, "an equation has a derived tolerance, so it cannot go with `measure ulps`");
      ensured.is_judged_in_norm = !ensured.formula.value().elementwise() &&
                                  (program.measure != Measure::derived || ensured.structure ||
                                   !reads_only_triangles(program, ensured));
    }
    // A large call keeps a repeated item's outputs together, but not those of any other repeated slice.
    if (program.item_size && !program.repeating[*program.item_size]) program.item_size.reset();
    program.repeating.reset();
    if (program.item_size) program.repeating.set(*program.item_size);
    program.elementwise &= free_.empty();
  }

  const Program& blank_;
  const std::vector<Statement>& statements_;
  const Compiler& compile_;
  Outline outline_;
  std::vector<Expression> claims_;
  /// The outputs that have no definition.
  Names free_;
};

}  // namespace

Program compile_with_ensured(const Program& blank, const std::vector<Statement>& statements,
                             const Compiler& compile) {
  return Splitter(blank, statements, compile).run();
}

}  // namespace ulpgate::formula
