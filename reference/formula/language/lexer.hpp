// Splits a formula's text into tokens.
#pragma once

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

}  // namespace ulpgate::formula
