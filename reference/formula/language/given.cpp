// Assumes the worst of code that it cannot see: that any value may depend on any other.
#include <ulpgate/reference/formula/language/given.hpp>

#include <ulpgate/reference/formula/language/outline.hpp>

namespace ulpgate::formula {

Program compile_declarations(const Program& blank, std::vector<Statement> statements, Outputs outputs,
                             const Compiler& compile) {
  const Outline outline(blank.source, statements);
  for (const Statement& statement : statements) {
    if (statement.keyword.text == "ensure")
      blank.source.fail(statement.keyword.span,
                        "the reference gives the outputs, so `ensure` cannot go with it");
  }
  std::vector<Statement> zeros;
  for (const Outline::Declared& array : outline.arrays()) {
    const Span span = array.name->span;
    if (array.role == Role::in) continue;
    if (array.is_defined)
      blank.source.fail(span, "the reference gives this output, so the formula may not define it");
    zeros.push_back({{},
                     {{Expression::Kind::name, array.name->text, span}},
                     {},
                     {{Expression::Kind::number, "0", span}}});
  }
  statements.insert(statements.end(), zeros.begin(), zeros.end());

  Program program = compile(blank, statements);
  program.has_given_outputs = true;
  program.elementwise = false;
  if (outputs != Outputs::given_by_item) program.item_size.reset();
  program.repeating.reset();
  if (program.item_size) program.repeating.set(*program.item_size);
  for (Array& array : program.arrays) {
    for (Axis& axis : array.axes) axis.reduced = !program.item_size || axis.size != program.item_size;
  }
  return program;
}

}  // namespace ulpgate::formula
