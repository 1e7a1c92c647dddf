// The C types that a prototype may use.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ulpgate/core/format.hpp>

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
};

/// From its words, such as {"unsigned", "long"}. Empty if it is none that a kernel can be given.
std::optional<CType> find_c_type(const std::vector<std::string>& words);

/// Every word that can be part of a type.
std::vector<std::string> c_type_words();

}  // namespace ulpgate::derived
