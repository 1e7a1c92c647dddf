// A C function's declaration, as people paste it from a header, and the types that it may use.
#pragma once

#include <optional>

#include <ulpgate/core/format.hpp>
#include <ulpgate/reference/formula/language/source.hpp>

namespace ulpgate::derived {

/// What a C type is, without its pointers and qualifiers.
struct CType {
  enum class Kind { nothing, number, truth, vector, stream };
  Kind kind = Kind::number;
  /// Empty for `void`, and for a vector of integers, whose lanes have no one type.
  std::optional<Element> element;
  /// A floating type that is a struct around an integer, as `__half` is.
  bool is_wrapped = false;
  std::size_t vector_bytes = 0;
  /// A pair of the element.
  bool is_complex = false;
};

/// From its words, such as {"unsigned", "long"}. Empty if it is none that a kernel can be given.
std::optional<CType> find_c_type(const std::vector<std::string>& words);

/// Every word that can be part of a type.
std::vector<std::string> c_type_words();

/// A parameter, or the function itself with its return type.
struct Declarator {
  /// Empty if the prototype gives none.
  std::string name;
  CType type;
  bool is_pointer = false;
  /// What it points to is const.
  bool is_const = false;
  std::optional<double> constant;
  /// A string that a pointer is given. It then has a constant too, which is its first character.
  std::optional<std::string> text;
  /// Before the function's name, it is said of every array.
  bool is_column_major = false;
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
