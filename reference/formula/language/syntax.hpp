// The tokens that the lexer gives, and the statements that the parser makes of them, before any name is
// resolved.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ulpgate/reference/formula/language/source.hpp>

namespace ulpgate::formula {

struct Token {
  enum class Kind { name, number, symbol, separator, end };
  Kind kind = Kind::end;
  /// In its one spelling: `**` is "^", and `&&` is "and".
  std::string text;
  Span span;
};

/// The last token is `end`. A newline separates statements, except inside brackets or after an operator.
std::vector<Token> tokenize(const Source& source);

struct Expression {
  /// An element is `x[i, j]`. A chain is `a < b <= c`. A reduction's operands are its ranges, then its term.
  enum class Kind { number, name, element, call, reduction, prefix, infix, chain };
  Kind kind = Kind::number;
  /// The digits, the name or the operator.
  std::string text;
  Span span;
  std::vector<Expression> operands;
  /// A chain's comparisons.
  std::vector<std::string> relations;
  std::size_t depth = 1;
};

struct Statement {
  /// Its text is empty for a definition.
  Token keyword;
  /// What is declared, required, ensured, named or set. For a definition, its left side. An equation that is
  /// ensured is an infix "=".
  std::vector<Expression> subjects;
  /// One for each subject of a declaration.
  std::vector<std::optional<Token>> types;
  /// What follows a definition's `=`, or the `:` of `also`.
  std::vector<Expression> values;
};

std::vector<Statement> parse(const Source& source);

}  // namespace ulpgate::formula
