// Each token keeps its number, so that the compiler's messages and its record of lines lead back to the
// source.
#include <ulpgate/engine/source/rewrite.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <ulpgate/reference/scalar/real.hpp>

namespace ulpgate::source {
namespace {

using Words = std::set<std::string, std::less<>>;

#define ULPGATE_QUOTED(name) #name,
const Words real_functions{ULPGATE_UNARY_FUNCTIONS(ULPGATE_QUOTED) ULPGATE_BINARY_FUNCTIONS(ULPGATE_QUOTED)
                               ULPGATE_OTHER_FUNCTIONS(ULPGATE_QUOTED)};
#undef ULPGATE_QUOTED
const Words complex_functions{"creal", "cimag", "cabs",  "carg",  "conj", "cexp", "clog", "cpow",
                              "csqrt", "csinh", "ccosh", "ctanh", "csin", "ccos", "ctan"};
// C programs may use these as names.
const Words keywords_of_cpp{"catch",     "class",   "concept",   "delete",   "explicit", "export",
                            "friend",    "mutable", "namespace", "new",      "operator", "private",
                            "protected", "public",  "requires",  "template", "this",     "throw",
                            "try",       "typeid",  "typename",  "using",    "virtual"};
const std::map<std::string, std::string, std::less<>> replacements{
    {"restrict", ""},         {"register", ""},
    {"volatile", ""},         {"_Noreturn", ""},
    {"_Bool", "bool"},        {"_Static_assert", "static_assert"},
    {"_Alignas", "alignas"},  {"_Thread_local", "thread_local"},
    {"typeof", "__typeof__"}, {"main", "ulpgate_main"},
    {"\"C\"", "\"C++\""},     {"reinterpret_cast", std::string(reads_bytes)}};
const Words traits{"floating_point", "is_floating_point", "is_floating_point_v", "is_arithmetic",
                   "is_arithmetic_v"};
const Words printing{"printf", "fprintf", "puts", "fputs", "putchar", "perror"};
const Words quitting{"exit", "_exit", "_Exit", "quick_exit", "__assert_fail"};
constexpr std::size_t longest_comparison = 60;

bool is_floating_literal(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  return text.find_first_of(is_hexadecimal ? "pP" : ".eE") != std::string_view::npos;
}

class Rewriter {
 public:
  Rewriter(Tokens& tokens, const Function& entry, bool is_c) : tokens_(tokens), entry_(entry), is_c_(is_c) {}

  void run() {
    note_type_names();
    const std::vector<Function> functions = tokens_.functions();
    for (const Function& function : functions) {
      if (function.body > 0) defined_.emplace(tokens_.text(function.name));
    }
    for (std::size_t i = 0; i < tokens_.size(); ++i) rewrite_token(i);
    for (std::size_t i = 0; i < tokens_.size(); ++i) rewrite_phrase(i);
    for (const Function& function : functions) rewrite_parameters(function);
    leave_out_repeats();
    // It may use anything, such as a generator of doubles, whose errors no function of the source holds.
    for (const Function& function : functions) {
      if (tokens_.text(function.name) != "main" || function.body == 0) continue;
      for (std::size_t i = function.body + 1; i < tokens_.partner(function.body); ++i)
        tokens_[i].rewritten.clear();
    }
  }

 private:
  // Each of several sources may include a header that has no guard.
  void leave_out_repeats() {
    std::set<std::string> seen;
    for (std::size_t first = 0, i = 0; i < tokens_.size(); ++i) {
      const bool is_body = tokens_.text(i) == "{" && tokens_.text(i - 1) == ")";
      i = std::max(i, tokens_.partner(i));
      if (tokens_[i].kind == Token::Kind::system && first == i) ++first;
      if (!is_body && tokens_.text(i) != ";") continue;
      const bool is_new = seen.insert(tokens_[first].place + tokens_.spelled({first, i + 1})).second;
      for (; first <= i; ++first) {
        if (!is_new) tokens_[first].rewritten.clear();
      }
    }
  }

  void note_type_names() {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      const bool is_alias = tokens_.text(i) == "using" && tokens_.text(i + 2) == "=";
      const std::size_t type = is_alias ? i + 3 : i + 1 + (tokens_.text(i + 1) == "long" ? 1 : 0);
      if ((!is_alias && tokens_.text(i) != "typedef") || !floating_.contains(tokens_.text(type))) continue;
      const std::string name(tokens_.text(is_alias ? i + 1 : type + 1));
      floating_.insert(name);
      if (doubles_.contains(tokens_.text(type))) doubles_.insert(name);
    }
    for (std::size_t i = entry_.open; i < tokens_.partner(entry_.open); ++i)
      takes_doubles_ |= doubles_.contains(tokens_.text(i));
  }

  // In code for floats, 0.1f stands for a tenth. Among doubles it is the float that it says.
  std::string tracked_literal(std::string text) const {
    const bool is_float = text.ends_with('f') || text.ends_with('F');
    if (is_float && takes_doubles_) return fmt::format("ulpgate_real({})", text);
    if (is_float || text.ends_with('l') || text.ends_with('L')) text.pop_back();
    return std::isalpha(static_cast<unsigned char>(text.back())) != 0
               ? text
               : fmt::format("ulpgate_real({}L)", text);
  }

  // Such as "sqrt" for sqrtf.
  std::string_view function_named(std::string_view word) const {
    if (word.starts_with("__builtin_")) word.remove_prefix(std::string_view("__builtin_").size());
    const auto is_known = [](std::string_view name) {
      return real_functions.contains(name) || complex_functions.contains(name);
    };
    if (is_known(word)) return word;
    const std::string_view stem = word.substr(0, word.size() - 1);
    return (word.ends_with('f') || word.ends_with('l')) && is_known(stem) && !defined_.contains(word) ? stem
                                                                                                      : "";
  }

  void rewrite_token(std::size_t i) {
    Token& token = tokens_[i];
    const bool is_called = tokens_.text(i + 1) == "(" && !tokens_.is_one_of(i - 1, {".", "->"});
    if (const std::size_t unit = token.text.rfind('i');
        token.kind == Token::Kind::number && unit != std::string::npos) {
      token.rewritten =
          fmt::format("{}(0, ulpgate_real({}L))", is_c_ ? "ulpgate_complex" : "std::complex<ulpgate_real>",
                      token.text.substr(0, token.text.find_first_of("if")));
    } else if (token.kind == Token::Kind::number && is_floating_literal(token.text)) {
      token.rewritten = tracked_literal(token.text);
    } else if (tokens_.is_one_of(i, {"float", "double", "float_t", "double_t"})) {
      const bool is_complex = tokens_.text(i + 1) == "_Complex" || tokens_.text(i - 1) == "_Complex" ||
                              (tokens_.text(i - 1) == "long" && tokens_.text(i - 2) == "_Complex");
      token.rewritten = is_complex ? "ulpgate_complex" : "ulpgate_real";
    } else if (token.text == "_Complex" || (token.text == "long" && tokens_.text(i + 1) == "double")) {
      token.rewritten.clear();
    } else if (const auto found = replacements.find(token.text); found != replacements.end()) {
      if (token.kind == Token::Kind::word || tokens_.text(i - 1) == "extern") token.rewritten = found->second;
    } else if (!is_c_ && traits.contains(token.text)) {
      token.rewritten = "ulpgate_" + token.text;
    } else if (is_c_ && token.text == "goto" && tokens_.is_word(i + 1)) {
      // C++ lets only this kind of jump pass a declaration.
      token.rewritten += " *&&";
    } else if (is_c_ && keywords_of_cpp.contains(token.text)) {
      token.rewritten += '_';
    } else if (is_called && !defined_.contains(token.text) &&
               (printing.contains(token.text) || quitting.contains(token.text))) {
      rename_whole(i, printing.contains(token.text) ? "ulpgate_silent" : "ulpgate_quit");
    } else if (!is_c_ && tokens_.is_one_of(i, {"cout", "cerr", "clog"}) && tokens_.text(i + 1) == "<<") {
      rename_whole(i, "ulpgate_silent_stream");
    }
  }

  void rename_whole(std::size_t i, const char* name) {
    tokens_[i].rewritten = name;
    if (tokens_.text(i - 1) == "::") tokens_[i - 1].rewritten = "";
    if (tokens_.text(i - 1) == "::" && tokens_.text(i - 2) == "std") tokens_[i - 2].rewritten = "";
  }

  void rewrite_phrase(std::size_t i) {
    if (tokens_.is_word(i) && tokens_.text(i + 1) == "(" && !tokens_.is_one_of(i - 1, {".", "->"}))
      rewrite_call(i);
    if (tokens_.text(i + 1) == "(") rewrite_byte_count(i);
    if (tokens_.text(i) == "union") keep_members_built_in(i);
    // As in *(int *)&x.
    if (tokens_.text(i) == "&" && tokens_.text(i - 1) == ")" && tokens_.text(i - 2) == "*") {
      const std::string_view type = tokens_.text(i - 3);
      if (tokens_.is_one_of(i - 3, {"int", "long", "short", "unsigned", "char"}) ||
          type.find("int") != std::string_view::npos)
        tokens_[i].rewritten = fmt::format("{} &", reads_bytes);
    }
  }

  // As in malloc(8 * n), which is too little for tracked numbers.
  void rewrite_byte_count(std::size_t i) {
    const bool allocates = tokens_.is_one_of(i, {"malloc", "calloc", "realloc"});
    if (!allocates && !tokens_.is_one_of(i, {"memset", "memcpy", "memmove"})) return;
    const std::vector<Stretch> arguments = tokens_.list_in(i + 1);
    if (arguments.empty()) return;
    bool has_a_width = false;
    for (std::size_t j = arguments.back().first; j < arguments.back().end; ++j) {
      if (tokens_.text(j) == "sizeof") return;
      has_a_width |= tokens_.is_one_of(j, {"4", "8", "16"});
    }
    if (!has_a_width) return;
    const Stretch argument = allocates ? arguments.back() : arguments.front();
    tokens_[argument.first - 1].rewritten +=
        allocates ? "sizeof(ulpgate_real) / 4 * (" : fmt::format("{}_if_any(", reads_bytes);
    tokens_[argument.end].rewritten.insert(0, ")");
  }

  void rewrite_call(std::size_t i) {
    const std::string_view function = function_named(tokens_.text(i));
    if (function.empty()) return;
    const std::vector<Stretch> arguments = tokens_.list_in(i + 1);
    const bool declares = arguments.empty() ||
                          (tokens_.is_word(i - 1) && !tokens_.is_one_of(i - 1, {"return", "else", "do"})) ||
                          ((floating_.contains(tokens_.text(i + 2)) || tokens_.text(i + 2) == "const") &&
                           tokens_.text(i + 3) != "(");
    // A source that declares libm's functions for itself still means libm's.
    if (declares && !defined_.contains(tokens_.text(i)))
      tokens_[i].rewritten = fmt::format("ulpgate_declared_{}", i);
    if (declares || defined_.contains(tokens_.text(i))) return;
    tokens_[i].rewritten = function;
    if (!real_functions.contains(function)) return;
    if (tokens_.text(i - 1) == "::" && !tokens_.is_word(i - 2)) tokens_[i - 1].rewritten = "";
    tokens_[i + 1].rewritten += "ulpgate_lifted(";
    tokens_[arguments[0].end].rewritten.insert(0, ")");
  }

  // Then storing a tracked number in one is an error at its line, and a constant made of bits still works.
  void keep_members_built_in(std::size_t i) {
    const std::size_t open = tokens_.text(i + 1) == "{" ? i + 1 : i + 2;
    for (std::size_t member = open; tokens_.text(open) == "{" && member < tokens_.partner(open); ++member) {
      if (floating_.contains(tokens_.text(member)))
        tokens_[member].rewritten = doubles_.contains(tokens_.text(member)) ? "double" : "float";
    }
  }

  // C++ has no parameter whose extents depend on another, but GCC has such local pointers.
  void rewrite_parameters(const Function& function) {
    Words earlier;
    for (const Stretch parameter : tokens_.list_in(function.open)) {
      const std::optional<std::size_t> name = name_in(tokens_, parameter);
      if (!name) continue;
      const bool is_pointer = tokens_.text(*name + 1) == ")";
      const std::size_t rows = is_pointer                       ? *name + 2
                               : tokens_.text(*name + 1) == "[" ? tokens_.partner(*name + 1) + 1
                                                                : parameter.end;
      const auto has_earlier = [&](std::size_t first, std::size_t end) {
        while (first < end && !earlier.contains(tokens_.text(first)) &&
               !tokens_.is_one_of(first, {"static", "restrict", "const", "*"}))
          ++first;
        return first < end;
      };
      if (tokens_.text(rows) == "[" && has_earlier(rows, parameter.end)) {
        pass_rows_untyped(function, parameter, *name, rows);
      } else if (!is_pointer && has_earlier(*name + 1, rows)) {
        for (std::size_t i = *name + 2; i + 1 < rows; ++i) tokens_[i].rewritten.clear();
      }
      earlier.emplace(tokens_.text(*name));
    }
  }

  void pass_rows_untyped(const Function& function, Stretch parameter, std::size_t name, std::size_t rows) {
    std::string type;
    std::string extents;
    for (std::size_t i = parameter.first; i < parameter.end; ++i) {
      if (i < name && tokens_.is_word(i)) type += tokens_[i].rewritten + " ";
      if (i >= rows) extents += tokens_[i].rewritten + " ";
      tokens_[i].rewritten.clear();
    }
    const std::string_view own = tokens_.text(name);
    tokens_[name].rewritten =
        fmt::format("{}void* ulpgate_{}", type.find("const ") != std::string::npos ? "const " : "", own);
    if (function.body > 0)
      tokens_[function.body].rewritten +=
          fmt::format("{0}(*{1}){2} = ({0}(*){2})ulpgate_{1};", type, own, extents);
  }

  Tokens& tokens_;
  const Function& entry_;
  bool is_c_;
  bool takes_doubles_ = false;
  Words floating_{"float", "double"};
  Words doubles_{"double"};
  Words defined_;
};

}  // namespace

void rewrite(Tokens& tokens, const Function& entry, bool is_c) { Rewriter(tokens, entry, is_c).run(); }

std::string renamed(Tokens& tokens, const std::string& function) {
  std::string name = "ulpgate_" + function;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens.text(i) == function && !tokens[i].rewritten.empty() &&
        !(tokens.text(i - 1) == "::" && tokens.text(i - 2) == "std") && tokens.text(i + 1) == "(" &&
        !tokens.is_one_of(i - 1, {".", "->"}))
      tokens[i].rewritten = name;
  }
  return name;
}

std::optional<std::size_t> name_in(const Tokens& tokens, Stretch parameter) {
  std::optional<std::size_t> name;
  for (std::size_t i = parameter.first;
       i < parameter.end && !tokens.is_one_of(i, {"[", "=", ")", "__attribute__"}); ++i) {
    if (tokens.is_word(i) && i > parameter.first) name = i;
  }
  return name;
}

std::string comparison_at(const Tokens& tokens, std::size_t number) {
  Stretch stretch{number, number + 1};
  const std::size_t open = tokens.is_word(number) ? number + 1 : std::min(number, tokens.partner(number));
  if (tokens.text(open) == "(" && tokens.is_word(open - 1) &&
      !tokens.is_one_of(open - 1, {"return", "if", "while"})) {
    stretch = {open - 1, tokens.partner(open) + 1};
  } else {
    if (tokens.is_one_of(number, {"(", ")"})) stretch = {open, tokens.partner(open) + 1};
    // A conversion is placed at the sign before what it converts.
    if (tokens.is_one_of(number, {"=", "+=", "-=", "*=", ";", ",", "[", "]"}))
      stretch = tokens.is_one_of(number, {";", ",", "]"})
                    ? Stretch{tokens.partner(number - 1), number}
                    : Stretch{number + 1, tokens.partner(number + 1) + 1};
    const auto parts = [&](std::size_t i) {
      return tokens.is_one_of(i, {"", ";", ",", "&&", "||", "?", ":", "=", "+=", "-=", "*=", "{", "}",
                                  "return", "and", "or", "&", "|"});
    };
    while (!parts(stretch.first - 1) && !tokens.is_one_of(stretch.first - 1, {"(", "["}))
      stretch.first = tokens.partner(stretch.first - 1);
    while (!parts(stretch.end) && !tokens.is_one_of(stretch.end, {")", "]"}))
      stretch.end = tokens.partner(stretch.end) + 1;
  }
  const std::string text = tokens.spelled(stretch);
  return text.size() > longest_comparison ? text.substr(0, longest_comparison) + "..." : text;
}

}  // namespace ulpgate::source
