// Scans the text once, and names the mistakes that single characters show.
#include <fmt/format.h>

#include <cctype>
#include <utility>

#include <ulpgate/reference/formula/language/syntax.hpp>

namespace ulpgate::formula {
namespace {

constexpr std::size_t longest_name = 64;
constexpr std::size_t longest_number = 800;
constexpr std::size_t exponent_digits = 4;

// Longer spellings come first.
constexpr std::pair<std::string_view, std::string_view> spellings[] = {
    {"**", "^"},  {"//", "//"},  {"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"<<", "<<"},
    {">>", ">>"}, {"&&", "and"}, {"||", "or"}, {"&", "&"},   {"|", "|"},   {"!", "not"}, {"+", "+"},
    {"-", "-"},   {"*", "*"},    {"/", "/"},   {"%", "%"},   {"^", "^"},   {"<", "<"},   {">", ">"},
    {"=", "="},   {"(", "("},    {")", ")"},   {"[", "["},   {"]", "]"},   {",", ","},   {":", ":"}};

// What comes with text that is pasted from a paper, or from another language.
constexpr std::pair<std::string_view, std::string_view> strangers[] = {
    {"\u2212", "a Unicode minus sign (U+2212); write '-'"},
    {"\u2013", "an en dash (U+2013); write '-'"},
    {"\u2014", "an em dash (U+2014); write '-'"},
    {"\u2010", "a Unicode hyphen (U+2010); write '-'"},
    {"\u00d7", "a multiplication sign (U+00D7); write '*'"},
    {"\u00b7", "a middle dot (U+00B7); write '*'"},
    {"\u22c5", "a dot operator (U+22C5); write '*'"},
    {"\u2217", "an asterisk operator (U+2217); write '*'"},
    {"\u00f7", "a division sign (U+00F7); write '/'"},
    {"\u2264", "a less-or-equal sign (U+2264); write '<='"},
    {"\u2265", "a greater-or-equal sign (U+2265); write '>='"},
    {"\u2260", "a not-equal sign (U+2260); write '!='"},
    {"\u00a0", "a no-break space (U+00A0); write a plain space"},
    {"\u200b", "a zero-width space (U+200B); delete it"},
    {"\u00b2", "a superscript two (U+00B2); write '^2'"},
    {"\u03c0", "a Greek pi (U+03C0); write 'pi'"},
    {"\u221e", "an infinity sign (U+221E); write 'inf'"},
    {"\u221a", "a root sign (U+221A); write 'sqrt(...)'"},
    {"?", "'?'; write if(condition, a, b)"},
    {"~", "'~'; write xor with a mask, as in x xor 0xff"},
    {"@", "'@'; write a product of arrays as sum(p < k: a[i, p] * b[p, j])"},
    {".", "'.'; write a function's name alone, as in exp(x)"}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_hex_digit(char c) { return std::isxdigit(static_cast<unsigned char>(c)) != 0; }

class Lexer {
 public:
  explicit Lexer(const Source& source) : source_(source) {}

  std::vector<Token> run() {
    while (at_ < source_.text.size()) {
      begin_ = at_;
      const char c = peek();
      if (c == '#') {
        skip([](char byte) { return byte != '\n'; });
      } else if (c == ' ' || c == '\t' || c == '\r' || (c == '\n' && line_continues())) {
        ++at_;
      } else if (c == '\n' || c == ';') {
        ++at_;
        add(Token::Kind::separator, "");
      } else if (is_letter(c)) {
        name();
      } else if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
        number();
      } else {
        symbol();
      }
    }
    begin_ = at_ = tokens_.empty() ? 0 : tokens_.back().span.end;
    if (!tokens_.empty() && tokens_.back().kind == Token::Kind::separator) begin_ = --at_;
    if (!open_.empty()) source_.fail(open_.back(), "this bracket is never closed");
    add(Token::Kind::end, "");
    return std::move(tokens_);
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < source_.text.size() ? source_.text[at_ + ahead] : '\0';
  }
  bool take(std::string_view any) {
    const bool found = any.find(peek()) != std::string_view::npos;
    if (found) ++at_;
    return found;
  }
  std::size_t skip(bool (*wanted)(char)) {
    const std::size_t first = at_;
    while (at_ < source_.text.size() && wanted(peek())) ++at_;
    return at_ - first;
  }
  Span span() const { return {begin_, at_, begin_}; }
  std::string taken() const { return source_.text.substr(begin_, at_ - begin_); }
  void add(Token::Kind kind, std::string text) { tokens_.push_back({kind, std::move(text), span()}); }

  bool line_continues() const {
    if (!open_.empty()) return true;
    if (tokens_.empty() || tokens_.back().kind != Token::Kind::symbol) return false;
    return tokens_.back().text != ")" && tokens_.back().text != "]";
  }

  void name() {
    source_.limit(span(), skip([](char c) { return is_letter(c) || is_digit(c); }), longest_name,
                  "a name may have at most {} characters");
    const std::string text = taken();
    add(text == "and" || text == "or" || text == "not" ? Token::Kind::symbol : Token::Kind::name, text);
  }

  void number() {
    const bool hex = peek() == '0' && (peek(1) == 'x' || peek(1) == 'X') && is_hex_digit(peek(2));
    if (hex) at_ += 2;
    skip(hex ? is_hex_digit : is_digit);
    if (take(".")) skip(hex ? is_hex_digit : is_digit);
    if (take(hex ? "pP" : "eE")) {
      take("+-");
      const std::size_t digits = skip(is_digit);
      if (digits == 0 || digits > exponent_digits) {
        source_.fail(span(), fmt::format("an exponent needs 1 to {} digits", exponent_digits));
      }
    }
    const std::string text = taken();
    source_.limit(span(), text.size(), longest_number, "a number may have at most {} characters");
    // C's suffix changes nothing: a literal is exact.
    if (text.find_first_of(".eEpP") != std::string::npos) take("fF");
    if (is_letter(peek())) source_.fail({at_, at_, at_}, "a name follows a number; write '*' between them");
    add(Token::Kind::number, text);
  }

  void symbol() {
    const std::string_view rest = std::string_view(source_.text).substr(at_);
    for (const auto& [spelling, text] : spellings) {
      if (!rest.starts_with(spelling)) continue;
      at_ += spelling.size();
      if (text == "(" || text == "[") open_.push_back(span());
      if ((text == ")" || text == "]") && !open_.empty()) open_.pop_back();
      add(Token::Kind::symbol, std::string(text));
      return;
    }
    for (const auto& [spelling, advice] : strangers) {
      if (rest.starts_with(spelling)) source_.fail(span(), fmt::format("unexpected {}", advice));
    }
    const auto byte = static_cast<unsigned char>(peek());
    if (byte > ' ' && byte <= '~') source_.fail(span(), fmt::format("unexpected '{}'", peek()));
    source_.fail(span(), fmt::format("unexpected byte {:#04x}; outside comments, a formula is ASCII", byte));
  }

  const Source& source_;
  std::size_t begin_ = 0;
  std::size_t at_ = 0;
  std::vector<Span> open_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(const Source& source) { return Lexer(source).run(); }

}  // namespace ulpgate::formula
