// Parses each type of value strictly, and in the same way for the command line and for a job's file.
#include <ulpgate/cli/support/command.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/files/config.hpp>
#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/json.hpp>

namespace ulpgate {
namespace {

constexpr double most_seconds = 1e7;

bool is_blank(std::string_view text) { return text.find_first_not_of(" \t\r\n") == std::string_view::npos; }

template <class Number>
Number parse(const std::string& option, const std::string& text, const char* wanted) {
  const char* first = text.data() + (text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  const char* last = text.data() + text.size();
  Number number{};
  const auto [end, error] = std::from_chars(first, last, number);
  if (error == std::errc::result_out_of_range)
    throw InputError(fmt::format("{} is out of range at '{}'", option, text));
  if (error != std::errc() || end != last || !std::isfinite(number))
    throw InputError(fmt::format("{} needs {}, and got '{}'", option, wanted, text));
  return number;
}

// The names in "a,b", none of which may be empty.
std::vector<std::string> split_list(const std::string& option, const std::string& text) {
  std::vector<std::string> names(1);
  for (const char c : text) c == ',' ? names.push_back("") : names.back().push_back(c);
  for (const std::string& name : names) {
    if (is_blank(name)) throw InputError(fmt::format("{} has an empty name in '{}'", option, text));
  }
  return names;
}

std::string checked_text(const Option& option, const std::string& text) {
  // An unquoted, unset shell variable leaves the next option in the place of the value.
  if (option.name.starts_with("--") && text.starts_with("--"))
    throw InputError(fmt::format("{} needs a value, and is followed by {}", option.name, text));
  if (!option.choices.empty() && std::ranges::count(option.choices, text) == 0) {
    throw InputError(
        fmt::format("{} needs one of {}, and got '{}'", option.name, fmt::join(option.choices, ", "), text));
  }
  return text;
}

void store(const Option& option, const std::string& word, bool& flag) {
  if (word != "true" && word != "false")
    throw InputError(fmt::format("{} needs true or false, and got '{}'", option.name, word));
  flag = word == "true";
}

void store(const Option& option, const std::string& word, std::string& value) {
  value = checked_text(option, word);
}

void store(const Option& option, const std::string& word, double& value) {
  value = parse<double>(option.name, word, "a finite decimal number");
}

void store(const Option& option, const std::string& word, std::optional<double>& value) {
  store(option, word, value.emplace());
}

void store(const Option& option, const std::string& word, std::uint64_t& value) {
  value = parse_whole_number(option.name, word);
}

void store(const Option& option, const std::string& word, std::vector<std::string>& values) {
  const bool takes_commas = option.placeholder.find(',') != std::string::npos;
  for (const std::string& name : takes_commas ? split_list(option.name, word) : std::vector{word})
    values.push_back(checked_text(option, name));
}

void store(const Option& option, const std::string& word, Terms& terms) {
  // An option such as --operands is named for its key.
  const std::string text = checked_text(option, word);
  const Terms more = read_terms(
      option.name == "--contract" ? text : option.name.substr(2) + " = " + Json(text).dump(), option.name);
  for (const std::string& key : more.stated) {
    if (terms.states(key)) throw InputError(fmt::format("{} gives '{}' twice", option.name, key));
  }
  terms.override_with(more);
}

// As TOML spells it. That differs from JSON in its tables, and in having a number for "inf".
std::string spelling_of(const Json& value) {
  if (value == "inf" || value == "-inf") return value.get<std::string>();
  if (!value.is_object()) return value.dump();
  std::vector<std::string> entries;
  for (const auto& entry : value.items())
    entries.push_back(Json(entry.key()).dump() + " = " + spelling_of(entry.value()));
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

void set_keyword(const Command& command, const std::string& keyword, const Json& value) {
  std::string name = keyword;
  std::ranges::replace(name, '_', '-');
  const auto is_named = [&](const Option& one) { return one.name == name || one.name == "--" + name; };
  auto option = std::ranges::find_if(command.options, is_named);
  if (option != command.options.end() && value.is_array()) {
    for (const Json& entry : value) set_keyword(command, keyword, entry);
    return;
  }
  std::string word = value.is_string() ? value.get<std::string>() : spelling_of(value);
  if (value.contains("bytes")) {
    const auto bytes = value["bytes"].get<std::vector<unsigned char>>();
    word.assign(bytes.begin(), bytes.end());
  }
  if (option == command.options.end()) {
    option = std::ranges::find(command.options, "--contract", &Option::name);
    word = keyword + " = " + spelling_of(value);
  }
  if (option == command.options.end())
    throw InputError(fmt::format("{} takes no '{}'", command.name, keyword));
  refuse_empty_words({option->name, word});
  set_option(*option, word);
}

}  // namespace

void set_option(const Option& option, const std::string& word) {
  std::visit([&](auto* value) { store(option, word, *value); }, option.value);
}

const Command& read_job_file(const std::string& file, const std::vector<Command>& commands) {
  const Json job = parse_json(read_file(file, size_limit::json), file);
  const auto command = job.is_object() && job.size() == 1 && job.front().is_object()
                           ? std::ranges::find(commands, job.begin().key(), &Command::name)
                           : commands.end();
  if (command == commands.end()) throw InputError(file, "is no job of a subcommand");
  for (const auto& keyword : job.front().items()) set_keyword(*command, keyword.key(), keyword.value());
  return *command;
}

void refuse_empty_words(const std::vector<std::string>& words) {
  std::string before = "the program's name";
  for (const std::string& word : words) {
    // The parser reads "[a,b]" as a list, so "[]" is nothing too.
    const bool is_empty_list = word.starts_with('[') && word.find_first_not_of("[, ]") == std::string::npos;
    if (is_blank(word) || is_empty_list) throw InputError(fmt::format("the value after {} is empty", before));
    const std::size_t equals = word.find('=');
    if (word.starts_with("--") && equals != std::string::npos && is_blank(word.substr(equals + 1)))
      throw InputError(fmt::format("the value after {} is empty", word.substr(0, equals)));
    before = word;
  }
}

std::uint64_t parse_whole_number(const std::string& option, const std::string& text) {
  return parse<std::uint64_t>(option, text, "a whole decimal number that is not negative");
}

void check_seconds(const std::string& option, double seconds) {
  if (seconds > 0 && seconds <= most_seconds) return;
  throw InputError(
      fmt::format("{} must be above 0 and at most {:.0f}, and got {:g}", option, most_seconds, seconds));
}

}  // namespace ulpgate
