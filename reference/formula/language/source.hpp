// A formula's text and places in it, for messages that point at a mistake.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ulpgate::formula {

/// Bytes of the text, and the one that an error's caret marks.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t caret = 0;
};

struct Source {
  std::string name;
  std::string text;

  /// On one line, without comments.
  std::string excerpt(Span span) const;
  /// Throws InputError with the line and a caret.
  [[noreturn]] void fail(Span span, const std::string& cause) const;
  /// Fails if `count` is past `most`, which goes in the place of the {} in `cause`.
  void limit(Span span, std::size_t count, std::size_t most, std::string_view cause) const;
};

/// "; the nearest name is 'x'", or nothing if there are no names.
std::string nearest_name(std::string_view name, const std::vector<std::string>& names);

}  // namespace ulpgate::formula
