// The words of Newick and NEXUS text: it skips blanks and [nested [comments]], and reads 'quoted labels'.
#pragma once

#include <ulpgate/readers/text_file.hpp>

namespace ulpgate::phylo {

class Scanner {
 public:
  explicit Scanner(const TextFile& file) : file_(file) {}

  const std::string& file() const { return file_.name; }
  std::size_t line() const { return line_; }
  [[noreturn]] void fail(const std::string& cause) const;

  /// The next character that means something, or 0 at the end.
  char peek();
  char next();
  bool accept(char wanted);
  /// Up to a blank, a comment or one of `delimiters`. Empty if one of those comes first.
  std::string word(std::string_view delimiters);
  /// What comes next, for an error message.
  std::string found();
  [[noreturn]] void fail_to_find(const std::string& what) {
    fail("expected " + what + ", and found " + found());
  }
  /// Whether a semicolon or the end of the file comes next.
  bool is_at_an_end() { return peek() == ';' || peek() == '\0'; }

 private:
  char current() const { return position_ < file_.text.size() ? file_.text[position_] : '\0'; }
  void advance();
  void skip_comment();

  const TextFile& file_;
  std::size_t position_ = 0;
  std::size_t line_ = 1;
};

}  // namespace ulpgate::phylo
