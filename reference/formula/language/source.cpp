// Quotes a formula's text in messages, and finds the name that a misspelt one is nearest to.
#include <ulpgate/reference/formula/language/source.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/spelling.hpp>

namespace ulpgate::formula {
namespace {

// How much of a long line is shown on each side of the caret.
constexpr std::size_t shown_bytes = 100;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

}  // namespace

std::string Source::excerpt(Span span) const {
  std::string result;
  bool in_comment = false;
  for (const char byte : std::string_view(text).substr(span.begin, span.end - span.begin)) {
    in_comment = byte == '#' || (in_comment && byte != '\n');
    if (!in_comment && std::isspace(static_cast<unsigned char>(byte)) == 0) {
      result += byte;
    } else if (!result.ends_with(' ')) {
      result += ' ';
    }
  }
  return result;
}

void Source::fail(Span span, const std::string& cause) const {
  const std::size_t caret = std::min(span.caret, text.size());
  const std::string_view before = std::string_view(text).substr(0, caret);
  const std::size_t newline = before.rfind('\n');
  std::size_t begin = newline == std::string_view::npos ? 0 : newline + 1;
  std::size_t end = std::min({text.find_first_of("\r\n", caret), text.size(), caret + shown_bytes});
  if (caret - begin > shown_bytes) begin = caret - shown_bytes;
  while (begin < caret && continues_character(text[begin])) ++begin;
  while (end > caret && end < text.size() && continues_character(text[end])) --end;

  std::string line = text.substr(begin, end - begin);
  std::ranges::replace_if(
      line, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  const std::string_view indent = before.substr(begin);
  const std::size_t column = indent.size() - std::ranges::count_if(indent, continues_character);
  throw InputError(name, 1 + std::ranges::count(before, '\n'),
                   cause + "\n    " + line + "\n    " + std::string(column, ' ') + "^");
}

void Source::limit(Span span, std::size_t count, std::size_t most, std::string_view cause) const {
  if (count > most) fail(span, fmt::format(fmt::runtime(cause), most));
}

std::string nearest_name(std::string_view name, const std::vector<std::string>& names) {
  if (names.empty()) return "";
  const auto distance = [name](const std::string& other) { return edit_distance(name, other); };
  return "; the nearest name is '" + *std::ranges::min_element(names, {}, distance) + "'";
}

}  // namespace ulpgate::formula
