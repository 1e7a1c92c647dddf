#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include <ulpgate/engine/declare/catalog.hpp>

// Subcommands describe their options as data, so that only one file includes the argument parser.
namespace ulpgate {

struct Option {
  /// "--flag", or a bare word for a positional argument.
  std::string name;
  std::variant<bool*, double*, std::uint64_t*, std::string*, std::vector<std::string>*> value;
  /// What stands for the value in the help, such as FILE.
  std::string placeholder;
  std::string help;
  bool required = false;
  std::vector<std::string> choices;
};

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

}  // namespace ulpgate
