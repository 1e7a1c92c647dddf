// A preprocessed C or C++ source as tokens that know their lines, and the functions among them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpgate::source {

struct Token {
  /// A stretch of the system's headers is one token, which is left as it is.
  enum class Kind { word, number, literal, sign, system };

  Kind kind = Kind::sign;
  std::string text;
  /// Such as "plain.c:12".
  std::string place;
  bool follows_a_space = false;
  /// What is compiled in its stead.
  std::string rewritten;
};

/// A function's declaration or definition, by the numbers of its tokens.
struct Function {
  std::size_t name = 0;
  std::size_t open = 0;
  /// The brace that opens its body, or 0 if it has none.
  std::size_t body = 0;
};

/// Tokens from `first` up to `end`.
struct Stretch {
  std::size_t first = 0;
  std::size_t end = 0;
};

class Tokens {
 public:
  /// Files under `own_headers` count as the system's.
  Tokens(std::string_view preprocessed, std::string_view own_headers);

  std::size_t size() const { return all_.size(); }
  Token& operator[](std::size_t number) { return all_[number]; }
  const Token& operator[](std::size_t number) const { return all_[number]; }
  /// Empty past either end.
  std::string_view text(std::size_t number) const {
    return number < size() ? all_[number].text : std::string_view();
  }
  bool is_one_of(std::size_t number, std::initializer_list<std::string_view> texts) const;
  bool is_word(std::size_t number) const { return number < size() && all_[number].kind == Token::Kind::word; }

  /// For a bracket: the one that goes with it. For any other token, itself.
  std::size_t partner(std::size_t number) const { return partners_[number]; }
  /// What the commas part within the brackets that open here.
  std::vector<Stretch> list_in(std::size_t open) const;
  /// As it was written, but for line breaks and macros.
  std::string spelled(Stretch stretch) const;

  /// Those outside the bodies of others.
  std::vector<Function> functions() const;

 private:
  void add_line(std::string_view line, const std::string& place);
  void pair_brackets();
  bool move_types_into_list(std::size_t open);

  std::vector<Token> all_;
  std::vector<std::size_t> partners_;
};

}  // namespace ulpgate::source
