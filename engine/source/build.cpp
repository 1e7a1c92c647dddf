// The compiler gets one token on each line, so each message and each comparison names a token. A function
// that does not compile is left out, and is an error only if the reference needs it.
#include <ulpgate/engine/source/build.hpp>

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/source/mend.hpp>
#include <ulpgate/engine/source/rewrite.hpp>
#include <ulpgate/engine/support/random.hpp>
#include <ulpgate/reference/formula/language/source.hpp>
#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/text.hpp>

#include <carried_arguments.hpp>
#include <carried_complex.hpp>
#include <carried_entry.hpp>
#include <carried_prelude.hpp>
#include <carried_real.hpp>

namespace ulpgate::source {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_source_bytes = 4 * size_limit::mebibyte;
constexpr int most_compilations = 8;
constexpr int command_not_found = 127;
constexpr std::string_view options =
    "-std=gnu++20 -O1 -g1 -w -fPIC -fpermissive -Wno-narrowing -fno-fast-math -fno-lto -fno-openmp -fwrapv "
    "-fno-strict-aliasing -fvisibility=hidden -fno-gnu-unique -fwhole-program -fstack-clash-protection "
    "-fdiagnostics-color=never -fno-diagnostics-show-caret -ftrack-macro-expansion=0 -U_FORTIFY_SOURCE";
// The gate runs the constructors itself, once it can catch their crashes.
constexpr std::string_view entry_point = R"(
extern "C" __attribute__((visibility("hidden"))) void (*const __start_ulpgate_constructors[])(), (*const __stop_ulpgate_constructors[])();
extern "C" __attribute__((visibility("hidden"))) const long __start_ulpgate_comparisons[];
extern "C" __attribute__((visibility("default"), externally_visible)) void ulpgate_entry(ulpgate::scalar::Entry* entry) {{
  ulpgate::scalar::describe<&{0}>(&{0}, *entry);
  entry->initialize = [] {{ for (auto* one = __start_ulpgate_constructors; one != __stop_ulpgate_constructors; ++one) (*one)(); }};
  entry->comparisons = __start_ulpgate_comparisons;
}}
)";

fs::path cache_folder() {
  const char* own = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  return (own != nullptr && *own != 0 ? fs::path(own) : fs::path(home != nullptr ? home : "/") / ".cache") /
         "ulpgate";
}

// For the shell, and without a choice of standard. Further sources become part of the one that is compiled.
std::string quoted_words(const std::string& text) {
  std::string all;
  std::istringstream words(text);
  for (std::string word; words >> std::quoted(word);) {
    static const std::regex source(R"([^-].*\.(c|cc|cpp|cxx))");
    if (std::regex_match(word, source) && !all.ends_with("-include ")) all += "-include ";
    if (!word.starts_with("-std=")) all += shell_word(word) + " ";
  }
  return all;
}

class Builder {
 public:
  explicit Builder(const Request& request) : request_(request), folder_(make_temporary_folder()) {
    const char* chosen = std::getenv("CXX");
    compiler_ = chosen != nullptr && *chosen != 0 ? chosen : "g++";
  }
  ~Builder() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Build run() {
    Build result{preprocessed()};
    Tokens& tokens = result.tokens;
    const Function entry = find_entry(tokens);
    for (const Stretch parameter : tokens.list_in(entry.open)) {
      const std::optional<std::size_t> name = name_in(tokens, parameter);
      if (tokens.spelled(parameter) != "void") result.parameters.emplace_back(name ? tokens.text(*name) : "");
    }
    std::uint64_t digest = mix(0, request_.function);
    for (std::size_t i = 0; i < tokens.size(); ++i) digest = mix(digest, tokens[i].text);
    result.digest = fmt::format("{:016x}", digest);
    rewrite(tokens, entry, request_.file.extension() == ".c");
    entry_ =
        request_.function == tokens.text(entry.name) ? renamed(tokens, request_.function) : request_.function;
    const fs::path cached =
        cache_folder() /
        fmt::format("{:016x}.so",
                    mix(mix(0, compiler_ + request_.cflags + std::string(options)), text_of(tokens)));
    if (std::error_code absent; fs::exists(cached, absent)) {
      result.library = read_file(cached);
      return result;
    }
    result.library = linked(with_tables(compiled(tokens), tokens), tokens);
    try {
      write_file(cached, result.library);
    } catch (const std::runtime_error&) {
      // Without a cache, the next run only takes longer.
    }
    return result;
  }

 private:
  std::string file(const char* name) const { return shell_word((folder_ / name).string()); }

  // Returns whether it has succeeded, and keeps what it said.
  bool run_compiler(const std::string& arguments, const std::string& before_the_users = "") {
    const std::string command =
        fmt::format("cd {} && LC_ALL=C {}{} {}{} {} </dev/null >{} 2>&1",
                    shell_word((request_.folder / ".").string()), quoted_words(compiler_), before_the_users,
                    quoted_words(request_.cflags), options, arguments, file("log"));
    const int status = std::system(command.c_str());
    if (WIFEXITED(status) && WEXITSTATUS(status) == command_not_found)
      throw InputError(
          fmt::format("--reference needs the C++ compiler {}, which was not found; install GCC 11 or later, "
                      "or name its g++ in the variable CXX",
                      compiler_));
    log_ = read_file(folder_ / "log");
    return status == 0;
  }

  [[noreturn]] void refuse_with_log() const {
    constexpr std::size_t most_shown = 2000;
    throw InputError(request_.file.string(),
                     fmt::format("{} (which must be GCC 11 or later) cannot compile it:\n{}", compiler_,
                                 valid_utf8(log_.substr(0, most_shown))));
  }

  Tokens preprocessed() {
    if (read_file(request_.folder / request_.file, most_source_bytes).find('\0') != std::string::npos)
      throw InputError(request_.file.string(),
                       "this is no source in UTF-8; if it is in UTF-16, save it again as UTF-8");
    const std::map<const char*, std::string> headers{
        {"real.hpp", carried_real},           {"entry.hpp", carried_entry},
        {"arguments.hpp", carried_arguments}, {"prelude.hpp", carried_prelude},
        {"complex.h", carried_complex},       {"tgmath.h", "#include <math.h>\n#include <complex.h>\n"}};
    for (const auto& [name, text] : headers) write_file(folder_ / name, text);
    if (!run_compiler(
            fmt::format(
                "-E -x c++ {} -o {}",
                shell_word((request_.file.is_absolute() ? request_.file : "." / request_.file).string()),
                file("source.ii")),
            fmt::format("-isystem {} -include {}", file(""), file("prelude.hpp"))))
      refuse_with_log();
    return {read_file(folder_ / "source.ii"), folder_.string()};
  }

  Function find_entry(const Tokens& tokens) const {
    std::string name = request_.function.substr(0, request_.function.find('<'));
    name.erase(0, name.rfind(':') + 1);
    std::vector<Function> defined = tokens.functions();
    std::erase_if(defined, [](const Function& function) { return function.body == 0; });
    const auto names = mapped(defined, [&](const Function& function) { return tokens[function.name].text; });
    if (std::ranges::count(names, name) == 1) return defined[index_of(names, name)];
    if (std::ranges::count(names, name) > 1)
      throw InputError(
          request_.file.string(),
          fmt::format("several functions are named '{}'; call one from a function of another name", name));
    throw InputError(request_.file.string(),
                     fmt::format("it defines no function '{}'{}", name, formula::nearest_name(name, names)));
  }

  std::string text_of(const Tokens& tokens) const {
    std::string text;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      text += tokens[i].kind == Token::Kind::system
                  ? fmt::format("# 1 \"system\" 3\n{}# {} \"token\"\n", tokens[i].rewritten, i + 1)
                  : tokens[i].rewritten + '\n';
    }
    static const std::regex floating(R"(\b(long\s+)?(float|double)\b)");
    return text + "# 1 \"entry\"\n" +
           fmt::format(entry_point, std::regex_replace(entry_, floating, "ulpgate_real"));
  }

  // By their tokens. One in a system's header counts where the source asked for it.
  std::map<std::size_t, std::string> errors_in_log() const {
    std::map<std::size_t, std::string> errors;
    std::optional<std::size_t> token;
    std::istringstream lines(log_);
    for (std::string line; std::getline(lines, line);) {
      const std::size_t message = line.find(" error: ");
      std::size_t number = 0;
      if (std::sscanf(line.c_str(), "token:%zu:", &number) == 1 && line.find(" note: ") == std::string::npos)
        token = number;
      if (message != std::string::npos && token)
        errors.emplace(*token, line.substr(message + std::string_view(" error: ").size()));
      if (message != std::string::npos) token.reset();
    }
    return errors;
  }

  static InputError refusal(const Tokens& tokens, std::size_t token, const std::string& message) {
    static const std::regex tracked(R"((ulpgate_real|ulpgate::scalar::Real)(' \{aka '[^']*(')\})?)");
    const std::string cause =
        message.find(reads_bytes) != std::string::npos || message.find("memcpy") != std::string::npos
            ? "it reads or writes the bytes of a number"
            : std::regex_replace(message, tracked, "tracked number$3");
    const bool is_tracked =
        cause != message && (cause.starts_with("cannot convert") || cause.starts_with("it reads"));
    return {tokens[std::min(token, tokens.size() - 1)].place,
            fmt::format("this cannot be carried over: {}{}", printable(cause),
                        is_tracked
                            ? ". A reference can keep no number in a union, and hand none to another library"
                            : "")};
  }

  std::string compiled(Tokens& tokens) {
    const std::vector<Function> functions = tokens.functions();
    std::set<std::size_t> mended;
    for (int round = 0; round < most_compilations; ++round) {
      write_file(folder_ / "source.ii", text_of(tokens));
      if (run_compiler(fmt::format("-S {} -o {}", file("source.ii"), file("source.s"))))
        return read_file(folder_ / "source.s");
      const std::map<std::size_t, std::string> errors = errors_in_log();
      if (errors.empty()) break;
      const std::size_t mended_before = mended.size();
      for (const auto& [token, message] : errors) {
        if (token < tokens.size() && !mended.contains(token) && mend(tokens, token, message))
          mended.insert(token);
      }
      // Other errors may only follow from those.
      if (mended.size() > mended_before) continue;
      for (const auto& error : errors) {
        const auto around = std::ranges::find_if(functions, [&](const Function& function) {
          return function.body > 0 && function.body <= error.first &&
                 error.first <= tokens.partner(function.body);
        });
        if (around == functions.end()) throw refusal(tokens, error.first, error.second);
        if (!left_out_.emplace(around->body, refusal(tokens, error.first, error.second)).second) continue;
        for (std::size_t i = around->body; i <= tokens.partner(around->body); ++i)
          tokens[i].rewritten.clear();
        tokens[around->body].rewritten = fmt::format(
            "{{ [[noreturn]] void ulpgate_left_out_{0}_(); ulpgate_left_out_{0}_(); }}", around->body);
      }
    }
    refuse_with_log();
  }

  // Labels each call of a comparison, so that even those that never run are known.
  std::string with_tables(const std::string& assembly, const Tokens& tokens) const {
    for (const auto& [body, error] : left_out_) {
      if (assembly.find(fmt::format("ulpgate_left_out_{}_", body)) != std::string::npos) throw error;
    }
    std::string text;
    std::string table = ".section ulpgate_comparisons,\"aw\"\n.balign 8\n";
    std::size_t own_file = 0;
    std::size_t file = 0;
    std::size_t token = 0;
    std::istringstream lines(assembly);
    for (std::string line; std::getline(lines, line);) {
      if (line.ends_with("\"token\"")) std::sscanf(line.c_str(), " .file %zu", &own_file);
      std::sscanf(line.c_str(), " .loc %zu %zu", &file, &token);
      text += (line.starts_with("\t.section\t.init_array") ? ".section ulpgate_constructors,\"aw\"" : line) +
              '\n';
      const bool is_call = line.starts_with("\tcall") || line.starts_with("\tbl\t");
      if (!is_call || line.find("ulpgate_turn") == std::string::npos || file != own_file ||
          token >= tokens.size())
        continue;
      // A conversion to any integer but bool, or a function that rounds.
      static const std::regex rounds(
          R"(cvT_B12ulpgate_turnI[^b]|(floor|ceil|trunc|round|rint|nearbyint|fmod|remainder)B12)");
      table +=
          fmt::format(".quad .Lulpgate{}, {}, {:d}\n", text.size(), token, std::regex_search(line, rounds));
      text += fmt::format(".Lulpgate{}:\n", text.size());
    }
    return text + table +
           ".quad 0, 0\n.section ulpgate_constructors,\"aw\"\n.balign 8\n.quad "
           ".Lulpgate\n.text\n.Lulpgate:\nret\n";
  }

  std::string linked(const std::string& assembly, const Tokens& tokens) {
    write_file(folder_ / "source.s", assembly);
    if (run_compiler(fmt::format("-shared -Wl,-z,defs {} -o {}", file("source.s"), file("source.so"))))
      return read_file(folder_ / "source.so");
    static const std::regex undefined(R"(token:(\d+)[^\n]*undefined reference to .([^'(]*))");
    std::smatch match;
    if (!std::regex_search(log_, match, undefined)) refuse_with_log();
    throw InputError(
        tokens[std::min<std::size_t>(std::stoul(match[1]), tokens.size() - 1)].place,
        fmt::format("this needs '{}', which the source does not define; add the file that does, as in "
                    "--cflags other.c",
                    match.str(2)));
  }

  const Request& request_;
  fs::path folder_;
  std::string compiler_;
  std::string entry_;
  std::string log_;
  /// By the token that opens a function's body.
  std::map<std::size_t, InputError> left_out_;
};

}  // namespace

Build build(const Request& request) { return Builder(request).run(); }

}  // namespace ulpgate::source
