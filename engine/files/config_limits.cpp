#include <ulpgate/engine/files/config_limits.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t most_key_parts = 8;
constexpr std::size_t most_word_bytes = 8192;

// Of the string that `text` starts with, quotes included.
std::size_t string_length(std::string_view text) {
  const char quote = text[0];
  const std::string triple(3, quote);
  const std::string_view closing = text.substr(0, text.starts_with(triple) ? triple.size() : 1);
  std::size_t at = closing.size();
  while (at < text.size() && !text.substr(at).starts_with(closing))
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  // A string in triple quotes may end in quotes of its own.
  return std::min(closing == triple ? text.find_first_not_of(quote, at) : at + 1, text.size());
}

}  // namespace

void check_config_limits(std::string_view text, const std::string& file) {
  // A word is a key or a value: all that lies between two of these.
  constexpr std::string_view separators = "=,[]{}\n";
  std::size_t parts = 1;
  std::size_t word_bytes = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto refuse = [&](const std::string& cause) {
      throw InputError(file, 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')),
                       cause);
    };
    const char c = text[at];
    if (c == '#') {
      at = text.find('\n', at);
      continue;
    }
    const std::size_t length = c == '"' || c == '\'' ? string_length(text.substr(at)) : 1;
    word_bytes += length;
    if (c == '.') ++parts;
    if (separators.find(c) != std::string_view::npos) {
      parts = 1;
      word_bytes = 0;
    }
    if (parts > most_key_parts)
      refuse(fmt::format("a key has more than the limit of {} dotted parts", most_key_parts));
    if (word_bytes > most_word_bytes)
      refuse(fmt::format("a key or value is unclosed, or past the limit of {} bytes", most_word_bytes));
    at += length;
  }
}

}  // namespace ulpgate
