// Recursive descent, with one function for each rule of the grammar in docs/reference/formula-language.md.
#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include <ulpgate/reference/formula/formula.hpp>
#include <ulpgate/reference/formula/language/syntax.hpp>

namespace ulpgate::formula {
namespace {

class Parser {
 public:
  explicit Parser(const Source& source) : source_(source), tokens_(tokenize(source)) {}

  std::vector<Statement> statements() {
    std::vector<Statement> result;
    while (true) {
      while (peek().kind == Token::Kind::separator) ++at_;
      if (peek().kind == Token::Kind::end) return result;
      source_.limit(peek().span, result.size() + 1, limits::statements,
                    "a formula may have at most {} statements");
      result.push_back(statement());
      if (peek().kind != Token::Kind::separator && peek().kind != Token::Kind::end) {
        expected(sees({"="}) ? "'==' to compare, or a new statement" : "an operator or the statement's end");
      }
    }
  }

 private:
  using Kind = Expression::Kind;
  using Symbols = std::initializer_list<std::string_view>;
  using Rule = Expression (Parser::*)();

  const Token& peek() const { return tokens_[at_]; }
  bool sees(Symbols symbols) const {
    // `xor` is not reserved, so it is an operator only where one can stand.
    return (peek().kind == Token::Kind::symbol || peek().text == "xor") &&
           std::ranges::find(symbols, peek().text) != symbols.end();
  }
  bool take(std::string_view symbol) {
    const bool found = sees({symbol});
    if (found) ++at_;
    return found;
  }
  [[noreturn]] void expected(std::string_view what) const {
    const std::string found = peek().text.empty() ? "the statement's end" : "'" + peek().text + "'";
    source_.fail(peek().span, fmt::format("expected {}, but found {}", what, found));
  }
  void expect(std::string_view symbol) {
    if (!take(symbol)) expected(fmt::format("'{}'", symbol));
  }
  const Token& name() {
    if (peek().kind != Token::Kind::name) expected("a name");
    return tokens_[at_++];
  }

  // The expression ends with the last token that was taken.
  Expression make(Kind kind, const Token& token, std::vector<Expression> operands = {}) const {
    Expression result{kind, token.text, token.span, std::move(operands)};
    result.span.end = tokens_[at_ - 1].span.end;
    for (const Expression& operand : result.operands) {
      result.span.begin = std::min(result.span.begin, operand.span.begin);
      result.depth = std::max(result.depth, operand.depth + 1);
    }
    source_.limit(token.span, result.depth, limits::depth, "an expression may be at most {} operations deep");
    return result;
  }

  void append_list(std::vector<Expression>& list, Rule rule) {
    do {
      list.push_back((this->*rule)());
    } while (take(","));
  }

  Statement statement() {
    static const std::vector<std::string> keywords{"in",       "out",        "inout",   "require", "also",
                                                   "exact",    "measure",    "budget",  "floor",   "compute",
                                                   "operands", "accumulate", "typical", "ensure"};
    Statement result;
    const Token& first = name();
    // Keywords are not reserved, so `out = 2 * x` defines an array.
    if (sees({"=", "["})) {
      --at_;
      result.subjects.push_back(array());
      expect("=");
      result.values.push_back(expression());
      return result;
    }
    if (std::ranges::find(keywords, first.text) == keywords.end()) {
      const bool like_keyword = peek().kind == Token::Kind::name || peek().kind == Token::Kind::number;
      source_.fail(first.span, like_keyword ? "unknown statement" + nearest_name(first.text, keywords)
                                            : "a definition starts with a name and '=', as in y = exp(x)");
    }
    result.keyword = first;
    if (first.text == "in" || first.text == "out" || first.text == "inout") {
      do {
        result.subjects.push_back(array());
        result.types.push_back(take(":") ? std::optional(name()) : std::nullopt);
      } while (take(","));
      return result;
    }
    append_list(result.subjects, first.text == "ensure" ? &Parser::claim : &Parser::expression);
    if (first.text == "also" || first.text == "typical") {
      expect(":");
      append_list(result.values, &Parser::expression);
    }
    return result;
  }

  // C's `a[i][j]` is `a[i, j]`.
  Expression array() {
    const Token& token = name();
    std::vector<Expression> indices;
    while (take("[")) {
      append_list(indices, &Parser::expression);
      expect("]");
    }
    source_.limit(token.span, indices.size(), limits::axes, "an array may have at most {} axes");
    const Kind kind = indices.empty() ? Kind::name : Kind::element;
    return make(kind, token, std::move(indices));
  }

  Expression nested(Rule rule) {
    source_.limit(peek().span, ++nesting_, limits::nesting, "a formula may nest at most {} levels");
    Expression result = (this->*rule)();
    --nesting_;
    return result;
  }

  Expression infix(Symbols symbols, Rule first, Rule others) {
    Expression left = (this->*first)();
    while (sees(symbols)) {
      const Token& token = tokens_[at_++];
      std::vector<Expression> operands;
      operands.push_back(std::move(left));
      operands.push_back((this->*others)());
      left = make(Kind::infix, token, std::move(operands));
    }
    return left;
  }

  Expression prefix(Rule rule) {
    const Token& token = tokens_[at_++];
    return make(Kind::prefix, token, {nested(rule)});
  }

  Expression claim() {
    Expression left = expression();
    if (!sees({"="})) return left;
    const Token& token = tokens_[at_++];
    return make(Kind::infix, token, {std::move(left), expression()});
  }

  Expression expression() { return nested(&Parser::disjunction); }
  Expression disjunction() { return infix({"or"}, &Parser::conjunction, &Parser::conjunction); }
  Expression conjunction() { return infix({"and"}, &Parser::negation, &Parser::negation); }
  Expression negation() { return sees({"not"}) ? prefix(&Parser::negation) : chain(); }
  Expression bit_or() { return infix({"|"}, &Parser::bit_xor, &Parser::bit_xor); }
  Expression bit_xor() { return infix({"xor"}, &Parser::bit_and, &Parser::bit_and); }
  Expression bit_and() { return infix({"&"}, &Parser::shift, &Parser::shift); }
  Expression shift() { return infix({"<<", ">>"}, &Parser::sum, &Parser::sum); }
  Expression sum() { return infix({"+", "-"}, &Parser::product, &Parser::product); }
  Expression product() { return infix({"*", "/", "//", "%"}, &Parser::factor, &Parser::factor); }
  Expression factor() { return sees({"-", "+"}) ? prefix(&Parser::factor) : power(); }
  Expression power() { return infix({"^"}, &Parser::primary, &Parser::exponent); }
  Expression exponent() { return nested(&Parser::factor); }

  Expression chain() {
    std::vector<Expression> operands;
    std::vector<std::string> relations;
    operands.push_back(bit_or());
    const Token& first = peek();
    while (sees({"<", "<=", ">", ">=", "==", "!="})) {
      relations.push_back(tokens_[at_++].text);
      operands.push_back(bit_or());
    }
    if (relations.empty()) return std::move(operands.front());
    Expression result = make(Kind::chain, first, std::move(operands));
    result.relations = std::move(relations);
    return result;
  }

  Expression primary() {
    const Token& token = peek();
    if (token.kind == Token::Kind::number) {
      ++at_;
      return make(Kind::number, token);
    }
    if (take("(")) {
      Expression inner = expression();
      expect(")");
      inner.span = {token.span.begin, tokens_[at_ - 1].span.end, inner.span.caret};
      return inner;
    }
    if (token.kind != Token::Kind::name) expected("a number, a name or '('");
    if (tokens_[at_ + 1].text != "(") return array();
    at_ += 2;
    std::vector<Expression> operands;
    append_list(operands, &Parser::expression);
    const bool reduces = take(":");
    if (reduces) operands.push_back(expression());
    expect(")");
    return make(reduces ? Kind::reduction : Kind::call, token, std::move(operands));
  }

  const Source& source_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::size_t nesting_ = 0;
};

}  // namespace

std::vector<Statement> parse(const Source& source) { return Parser(source).statements(); }

}  // namespace ulpgate::formula
