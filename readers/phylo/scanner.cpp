// Moves through the text a character at a time, and counts its lines for messages.
#include <ulpgate/readers/phylo/scanner.hpp>

#include <ulpgate/core/error.hpp>

namespace ulpgate::phylo {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace

void Scanner::fail(const std::string& cause) const { throw InputError(file_.name, line_, cause); }

void Scanner::advance() {
  if (current() == '\0') return;
  if (file_.text[position_++] == '\n' && current() != '\0') ++line_;
}

void Scanner::skip_comment() {
  const std::size_t start = line_;
  std::size_t depth = 0;
  do {
    if (current() == '\0') throw InputError(file_.name, start, "a [comment] is never closed");
    if (current() == '[') ++depth;
    if (current() == ']') --depth;
    advance();
  } while (depth > 0);
}

char Scanner::peek() {
  while (current() == '[' || is_one_of(current(), blanks)) current() == '[' ? skip_comment() : advance();
  return current();
}

char Scanner::next() {
  const char c = peek();
  advance();
  return c;
}

bool Scanner::accept(char wanted) { return peek() == wanted && next() == wanted; }

std::string Scanner::word(std::string_view delimiters) {
  std::string text;
  const char quote = peek();
  if (quote != '\'' && quote != '"') {
    for (; current() != '\0' && current() != '[' && !is_one_of(current(), blanks) &&
           !is_one_of(current(), delimiters);
         advance()) {
      text += current();
    }
    return text;
  }
  const std::size_t start = line_;
  for (advance();; advance()) {
    if (current() == '\0') throw InputError(file_.name, start, "a quoted label is never closed");
    if (current() == quote) {
      advance();
      if (current() != quote) return text;
    }
    text += current();
  }
}

std::string Scanner::found() {
  if (peek() == '\0') return "the end of the file";
  const std::string_view rest = std::string_view(file_.text).substr(position_, 20);
  return in_quotes(rest.substr(0, rest.find('\n')));
}

}  // namespace ulpgate::phylo
