// A C function's declaration, as people paste it from a header.
#pragma once

#include <ulpgate/engine/formula/c_types.hpp>
#include <ulpgate/reference/formula/language/source.hpp>

namespace ulpgate::derived {

/// A parameter, or the function itself with its return type.
struct Declarator {
  /// Empty if the prototype gives none.
  std::string name;
  CType type;
  bool is_pointer = false;
  /// What it points to is const.
  bool is_const = false;
  std::optional<double> constant;
  /// Where its name is, or else its type.
  formula::Span span;
};

struct Prototype {
  static constexpr std::size_t most_bytes = 4096;

  /// Throws InputError with `source_name`, the line and a caret.
  Prototype(std::string text, std::string source_name);

  formula::Source source;
  Declarator function;
  std::vector<Declarator> parameters;
  /// The closing bracket.
  formula::Span end;
};

}  // namespace ulpgate::derived
