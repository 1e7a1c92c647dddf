// Subcommands describe their options as data, which the command line and a job's file both fill.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include <ulpgate/engine/declare/catalog.hpp>

namespace ulpgate {

struct Terms;

struct Option {
  /// "--flag", or a bare word for a positional argument.
  std::string name;
  std::variant<bool*, double*, std::optional<double>*, std::uint64_t*, std::string*,
               std::vector<std::string>*, Terms*>
      value;
  /// What stands for the value in the help, such as FILE.
  std::string placeholder;
  std::string help;
  bool required = false;
  std::vector<std::string> choices;
};

inline std::vector<Option> joined(std::initializer_list<std::vector<Option>> groups) {
  std::vector<Option> all;
  for (const std::vector<Option>& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

template <class Enum>
std::vector<std::string> choices_of() {
  const auto names = enum_names(Enum{});
  return {names.begin(), names.end()};
}

/// The parser has already checked that it is one of the choices.
template <class Enum>
Enum chosen(const std::string& name) {
  const std::vector<std::string> names = choices_of<Enum>();
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

struct Context {
  /// The configuration changes it.
  Catalog& catalog;
  /// How the program was called, for the commands that it suggests.
  std::string program;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  /// Returns the exit status.
  std::function<int(Context&)> run;
};

/// `Subcommand` holds the options' values, and has `options()` and `run(Context&)`.
template <class Subcommand>
Command make_command(std::string name, std::string summary, std::string example) {
  const auto state = std::make_shared<Subcommand>();
  return {std::move(name), std::move(summary), std::move(example), state->options(),
          [state](Context& context) { return state->run(context); }};
}

Command verify_command();
Command replay_command();
Command hunt_command();
Command list_command();
Command describe_command();
Command export_command();
Command check_command();
Command merge_command();
Command report_command();
Command bench_command();
Command compare_command();

// These need the built-in families.
Command likelihood_command();
Command smear_command();
Command mutants_command();

// What the values of options may be. Each function throws InputError, naming the option.

/// An unset shell variable leaves an empty word, or "--option=". Neither may stand for a default.
void refuse_empty_words(const std::vector<std::string>& words);

/// Sets the option's value from one word, or adds to its list.
void set_option(const Option& option, const std::string& word);

/// Sets one command's options from a file such as {"verify": {"seed": 7, "alignment": 16}}, and returns that
/// command. A key is an option's name, with _ for -, or else a key of --contract. ulpgate/_job.py writes it.
const Command& read_job_file(const std::string& file, const std::vector<Command>& commands);

/// In decimal, with or without leading zeros.
std::uint64_t parse_whole_number(const std::string& option, const std::string& text);

/// A span of time is above 0, and short enough for the clock to count.
void check_seconds(const std::string& option, double seconds);

}  // namespace ulpgate
