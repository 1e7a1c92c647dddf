// This is no parser. It knows brackets, and leaves every mistake to the compiler.
#include <ulpgate/engine/source/tokens.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iomanip>
#include <map>
#include <numeric>
#include <set>
#include <sstream>

namespace ulpgate::source {
namespace {

constexpr std::array<std::string_view, 27> long_signs{
    "<<=", ">>=", "<=>", "...", "->*", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
    "&&",  "||",  "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "::", ".*", "##"};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_in_a_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' ||
         letter == '\\' || static_cast<unsigned char>(letter) > 127;
}

std::size_t end_of_quotes(std::string_view text, std::size_t open) {
  std::size_t at = open + 1;
  while (at < text.size() && text[at] != text[open]) at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

std::pair<Token::Kind, std::size_t> first_token_of(std::string_view text) {
  std::size_t end = 1;
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    const auto is_exponent_sign = [&] {
      return (text[end] == '+' || text[end] == '-') &&
             std::string_view("eEpP").find(text[end - 1]) != std::string_view::npos;
    };
    while (end < text.size() &&
           (is_in_a_word(text[end]) || text[end] == '.' || text[end] == '\'' || is_exponent_sign()))
      ++end;
    return {Token::Kind::number, end};
  }
  if (text[0] == '"' || text[0] == '\'') return {Token::Kind::literal, end_of_quotes(text, 0)};
  if (is_in_a_word(text[0])) {
    while (end < text.size() && is_in_a_word(text[end])) ++end;
    const bool is_prefix = end <= 2 && end < text.size() && (text[end] == '"' || text[end] == '\'');
    return is_prefix ? std::pair(Token::Kind::literal, end_of_quotes(text, end))
                     : std::pair(Token::Kind::word, end);
  }
  const auto* const sign =
      std::ranges::find_if(long_signs, [&](std::string_view one) { return text.starts_with(one); });
  return {Token::Kind::sign, sign != long_signs.end() ? sign->size() : 1};
}

}  // namespace

Tokens::Tokens(std::string_view preprocessed, std::string_view own_headers) {
  std::set<std::string> system_files{"<built-in>", "<command-line>"};
  std::string file;
  bool is_system = true;
  std::size_t number = 0;
  std::istringstream lines{std::string(preprocessed)};
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.size() > 2 && line.starts_with("# ") && is_digit(line[2])) {
      // As in `# 1 "/usr/include/math.h" 1 3 4`, where 1 enters a file and 3 marks the system's.
      std::istringstream marker(line.substr(2));
      std::string flags;
      std::getline(marker >> number >> std::quoted(file), flags);
      if (flags.starts_with(" 1 3") || file.starts_with(own_headers)) system_files.insert(file);
      is_system = system_files.contains(file);
      --number;
    } else if (is_system) {
      if (all_.empty() || all_.back().kind != Token::Kind::system) all_.push_back({Token::Kind::system});
      if (!line.empty()) all_.back().rewritten += line + '\n';
    } else if (!line.starts_with('#')) {
      add_line(line, fmt::format("{}:{}", std::filesystem::path(file).filename().string(), number));
    }
  }
  pair_brackets();
  for (std::size_t i = 0; i < size(); i = std::max(i, partner(i)) + 1) {
    if (text(i) == "(" && move_types_into_list(i)) pair_brackets();
  }
}

// Turns `f(x, n) double x; {` into `f(double x, int n) {`.
bool Tokens::move_types_into_list(std::size_t open) {
  const std::vector<Stretch> names = list_in(open);
  const std::size_t close = partner(open);
  const auto is_a_name = [&](Stretch one) { return one.end == one.first + 1 && is_word(one.first); };
  if (names.empty() || !std::ranges::all_of(names, is_a_name) || !is_word(close + 1)) return false;
  std::map<std::string, std::vector<Token>> declared;
  for (const Stretch name : names) declared[all_[name.first].text] = {};
  std::size_t i = close + 1;
  for (std::vector<Token> type; text(i) != "{"; ++i) {
    for (const bool is_first = type.empty(); is_first && is_word(i) && !declared.contains(all_[i].text); ++i)
      type.push_back(all_[i]);
    const std::size_t first = i;
    std::size_t name = i;
    while (is_one_of(name, {"*", "(", "const"})) ++name;
    while (i < size() && !is_one_of(i, {",", ";"})) i = std::max(i, partner(i)) + 1;
    if (i >= size() || !declared.contains(all_[name].text)) return false;
    std::vector<Token>& own = declared[all_[name].text] = type;
    for (std::size_t j = first; j < i; ++j) own.push_back(all_[j]);
    if (text(i) == ";") type.clear();
  }
  std::vector<Token> list;
  for (const Stretch name : names) {
    const std::vector<Token>& own = declared[all_[name.first].text];
    if (own.empty())
      list.insert(list.end(),
                  {{Token::Kind::word, "int", all_[name.first].place, true, "int"}, all_[name.first]});
    list.insert(list.end(), own.begin(), own.end());
    list.push_back(all_[name.end]);
  }
  const auto at = [&](std::size_t number) { return all_.begin() + static_cast<std::ptrdiff_t>(number); };
  all_.insert(all_.erase(at(open + 1), at(i)), list.begin(), list.end());
  return true;
}

void Tokens::pair_brackets() {
  partners_.resize(size());
  std::iota(partners_.begin(), partners_.end(), 0);
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < size(); ++i) {
    if (is_one_of(i, {"(", "[", "{"})) open.push_back(i);
    if (!is_one_of(i, {")", "]", "}"}) || open.empty()) continue;
    std::swap(partners_[i], partners_[open.back()]);
    open.pop_back();
  }
}

void Tokens::add_line(std::string_view line, const std::string& place) {
  for (bool follows_a_space = true; !line.empty();) {
    const bool is_space = std::isspace(static_cast<unsigned char>(line[0])) != 0;
    const auto [kind, length] = first_token_of(line);
    const std::string text(line.substr(0, length));
    if (!is_space) all_.push_back({kind, text, place, follows_a_space, text});
    follows_a_space = is_space;
    line.remove_prefix(length);
  }
}

bool Tokens::is_one_of(std::size_t number, std::initializer_list<std::string_view> texts) const {
  return std::ranges::find(texts, text(number)) != texts.end();
}

std::vector<Stretch> Tokens::list_in(std::size_t open) const {
  std::vector<Stretch> list;
  int angles = 0;
  for (std::size_t first = open + 1, i = first; i <= partner(open) && partner(open) > open + 1;
       i = std::max(i, partner(i)) + 1) {
    // Only a type has these outside brackets before its last word.
    if (text(i) == "<" && is_one_of(i - 1, {"array", "span", "pair"})) ++angles;
    if (angles > 0 && is_one_of(i, {">", ">>"})) --angles;
    if (i < partner(open) && (text(i) != "," || angles > 0)) continue;
    list.push_back({first, i});
    first = i + 1;
  }
  return list;
}

std::string Tokens::spelled(Stretch stretch) const {
  std::string text;
  for (std::size_t i = stretch.first; i < stretch.end; ++i)
    text += (all_[i].follows_a_space && i > stretch.first ? " " : "") + all_[i].text;
  return text;
}

std::vector<Function> Tokens::functions() const {
  std::vector<Function> all;
  Function found;
  bool is_initialized = false;
  for (std::size_t i = 0; i < size(); ++i) {
    const bool is_body = text(i) == "{" && found.open > 0 && !is_initialized;
    if (is_body) found.body = i;
    if (text(i) == "(" && found.open == 0 && !is_initialized &&
        !is_one_of(i - 1, {"__attribute__", "alignas", "decltype", "__declspec", "__typeof__"}))
      found = {i - 1, i};
    is_initialized |= text(i) == "=" && text(i - 1) != "operator" &&
                      (found.open > 0 || !is_one_of(i - 2, {"class", "typename"}));
    const bool ends = is_one_of(i, {";", "}"}) || (text(i) == "{" && !is_initialized) ||
                      all_[i].kind == Token::Kind::system ||
                      (text(i) == "," && found.open > 0 && partner(found.open) + 1 == i);
    if (ends && found.open > 0) all.push_back(found);
    // A namespace or a class is entered.
    if (text(i) != "{" || is_body || is_initialized) i = std::max(i, partner(i));
    if (!ends) continue;
    found = {};
    is_initialized = false;
  }
  return all;
}

}  // namespace ulpgate::source
