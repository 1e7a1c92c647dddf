// Splits a prototype into tokens, drops those that change no call, and reads each declarator.
#include <ulpgate/engine/formula/prototype.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <span>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/execute/protocol.hpp>

namespace ulpgate::derived {
namespace {

// They change nothing in how a function is called.
constexpr std::array<std::string_view, 15> idle_words{
    "extern", "static", "inline", "volatile", "register", "restrict", "__restrict", "__restrict__",
    "enum",   "struct", "std",    "::",       "__host__", "noexcept", "__THROW"};
constexpr std::array<std::string_view, 3> null_words{"NULL", "nullptr", "false"};

struct Token {
  std::string text;
  formula::Span span;

  bool is_word() const { return std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_'; }
  bool is_quoted() const { return text.size() > 1 && (text[0] == '"' || text[0] == '\''); }
};
using Tokens = std::span<const Token>;

std::size_t end_of_token(std::string_view text, std::size_t at) {
  const auto is_inside = [&](std::size_t i) {
    return std::isalnum(static_cast<unsigned char>(text[i])) != 0 || text[i] == '_';
  };
  if (text[at] == '"' || text[at] == '\'') {
    if (const std::size_t close = text.find(text[at], at + 1); close != std::string_view::npos)
      return close + 1;
  }
  if (text.substr(at).starts_with("::")) return at + 2;
  std::size_t end = at + 1;
  while (is_inside(at) && end < text.size() && is_inside(end)) ++end;
  return end;
}

std::vector<Token> tokens_of(const formula::Source& source) {
  const std::string_view text = source.text;
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < text.size();) {
    if (text.substr(at).starts_with("//")) {
      at = text.find('\n', at);
    } else if (text.substr(at).starts_with("/*")) {
      const std::size_t close = text.find("*/", at + 2);
      if (close == std::string_view::npos) source.fail({at, at, at}, "this comment is never closed");
      at = close + 2;
    } else if (std::isspace(static_cast<unsigned char>(text[at])) != 0) {
      ++at;
    } else {
      const std::size_t end = end_of_token(text, at);
      const bool is_linkage =
          text.substr(at, end - at) == "\"C\"" && (tokens.empty() || tokens.back().text != "=");
      if (!is_linkage) tokens.push_back({std::string(text.substr(at, end - at)), {at, end, at}});
      at = end;
    }
  }
  std::erase_if(tokens, [](const Token& token) { return std::ranges::count(idle_words, token.text) > 0; });
  return tokens;
}

class Parser {
 public:
  explicit Parser(const formula::Source& source) : source_(source), tokens_(tokens_of(source)) {
    drop_attributes();
  }

  void parse(Prototype& prototype) const {
    const Tokens all = tokens_;
    if (const auto global = std::ranges::find(all, "__global__", &Token::text); global != all.end())
      fail(*global,
           "a __global__ function cannot be called from C; give the extern \"C\" function that launches it, "
           "with a cudaStream_t");
    const std::size_t open = index_of(all, "(", &Token::text);
    if (open == all.size() || open == 0)
      source_.fail({}, "expected a C prototype, such as: void f(size_t n, const float *x, float *y)");
    const std::size_t close = closing(open);
    if (close + 1 < all.size() && all[close + 1].text != "{" &&
        (all[close + 1].text != ";" || close + 2 < all.size()))
      fail(all[close + 1], "expected the end of the prototype");
    prototype.end = all[close].span;
    prototype.function = declarator(all.first(open), all[open]);
    if (prototype.function.name.empty()) fail(all[open], "expected a return type and the function's name");

    Tokens rest = all.subspan(open + 1, close - open);
    if (rest.size() == 1 || (rest.size() == 2 && rest[0].text == "void")) return;
    while (!rest.empty()) {
      const std::size_t comma = std::min(index_of(rest, ",", &Token::text), rest.size() - 1);
      if (prototype.parameters.size() == most_bound_parameters)
        fail(rest[0], fmt::format("a prototype may have at most {} parameters", most_bound_parameters));
      prototype.parameters.push_back(declarator(rest.first(comma), rest[comma]));
      rest = rest.subspan(comma + 1);
    }
  }

 private:
  [[noreturn]] void fail(const Token& token, const std::string& cause) const {
    source_.fail(token.span, cause);
  }

  std::size_t closing(std::size_t open) const {
    std::size_t depth = 0;
    for (std::size_t i = open; i < tokens_.size(); ++i) {
      if (tokens_[i].text == "(") ++depth;
      if (tokens_[i].text == ")" && --depth == 0) return i;
    }
    fail(tokens_[open], "this bracket is never closed");
  }

  void drop_attributes() {
    for (std::size_t i = 0; i + 1 < tokens_.size();) {
      if (tokens_[i].text != "__attribute__" || tokens_[i + 1].text != "(") {
        ++i;
        continue;
      }
      tokens_.erase(tokens_.begin() + static_cast<std::ptrdiff_t>(i),
                    tokens_.begin() + static_cast<std::ptrdiff_t>(closing(i + 1) + 1));
    }
  }

  double constant(Tokens tokens, const Token& equals) const {
    if (tokens.size() == 1 && tokens[0].text == "true") return 1;
    if (tokens.size() == 1 && std::ranges::count(null_words, tokens[0].text) > 0) return 0;
    std::string text;
    for (const Token& token : tokens) text += token.text;
    if (tokens.size() == 1 && tokens[0].is_quoted()) {
      if (text.find('\\') != std::string::npos || (text[0] == '\'' && text.size() != 3))
        fail(tokens[0], "expected one plain character in single quotes, or plain text in double ones");
      return text.size() == 2 ? 0 : text[1];
    }
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (end == text.c_str() || std::string_view(end).find_first_not_of("fFuUlL") != std::string_view::npos)
      fail(tokens.empty() ? equals : tokens[0], "expected a number; write a named constant as its value");
    return value;
  }

  Declarator declarator(Tokens tokens, const Token& after) const {
    Declarator result;
    if (const std::size_t equals = index_of(tokens, "=", &Token::text); equals < tokens.size()) {
      result.constant = constant(tokens.subspan(equals + 1), tokens[equals]);
      if (const Token& last = tokens.back(); last.is_quoted())
        result.text = last.text.substr(1, last.text.size() - 2);
      tokens = tokens.first(equals);
    }
    const std::size_t bracket = index_of(tokens, "[", &Token::text);
    std::size_t pointers = bracket < tokens.size() ? 1 : 0;
    bool has_star = false;
    std::vector<Token> words;
    for (const Token& token : tokens.first(bracket)) {
      if (token.text == "*" || token.text == "&") {
        has_star = true;
        if (++pointers > 1)
          fail(token, "a pointer to pointers cannot be given; an array is one block of memory");
      } else if (token.text == "const") {
        result.is_const |= !has_star;
      } else if (token.text == "<" || token.text == ">") {
        if (std::ranges::count(words, "complex", &Token::text) == 0) fail(token, "expected a type or a name");
      } else if (token.text == "column_major" && &token != &tokens[bracket - 1]) {
        result.is_column_major = true;
      } else if (token.is_word()) {
        words.push_back(token);
      } else {
        fail(token, "expected a type or a name");
      }
    }
    if (words.empty()) fail(after, "expected a type before this");
    result.is_pointer = pointers > 0;
    result.span = words.back().span;
    if (words.size() > 1 && !find_c_type({words.back().text})) {
      result.name = words.back().text;
      words.pop_back();
    }
    result.type = type_of_words(words, result);
    if (result.text && !result.is_pointer && result.text->size() != 1)
      source_.fail(result.span, "a string needs a pointer, as in const char *trans = \"N\"");
    if (result.text && result.is_pointer && result.type.element && size_of(*result.type.element) != 1)
      source_.fail(result.span, "a string needs a pointer to char");
    if (!result.is_pointer) result.text.reset();
    return result;
  }

  CType type_of_words(const std::vector<Token>& tokens, const Declarator& declared) const {
    std::vector<std::string> words = mapped(tokens, &Token::text);
    if (const std::optional<CType> type = find_c_type(words)) return *type;
    // An enumeration or a handle needs no more than its value.
    if (declared.constant && words.size() == 1)
      return declared.is_pointer ? CType{CType::Kind::nothing} : CType{.element = Element::i32};
    const std::vector<std::string> known = c_type_words();
    for (const Token& token : tokens) {
      if (std::ranges::count(known, token.text) > 0) continue;
      fail(token,
           fmt::format("unknown type '{}'{}. Write a typedef as what it stands for, and leave out macros",
                       token.text, formula::nearest_name(token.text, known)));
    }
    fail(tokens[0], fmt::format("'{}' is no type that a kernel can be given",
                                source_.excerpt({tokens.front().span.begin, tokens.back().span.end})));
  }

  const formula::Source& source_;
  std::vector<Token> tokens_;
};

}  // namespace

Prototype::Prototype(std::string text, std::string source_name)
    : source{std::move(source_name), std::move(text)} {
  if (source.text.size() > most_bytes)
    throw InputError(source.name, fmt::format("a prototype may have at most {} bytes", most_bytes));
  Parser(source).parse(*this);
}

}  // namespace ulpgate::derived
