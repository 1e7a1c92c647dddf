// Fills one subcommand's options, from the command line or from a job's file, and runs it.
#include <ulpgate/cli/main.hpp>

#include <malloc.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include <ulpgate/bench/suite.hpp>
#include <ulpgate/cli/support/command.hpp>
#include <ulpgate/cli/support/kernels.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>
#include <ulpgate/reports/record/record.hpp>
#include <ulpgate/reports/record/shortage.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/writers/streams.hpp>

namespace ulpgate {
namespace {

constexpr int bad_usage = 2;
constexpr int most_bytes_from_the_heap = 32 << 20;
constexpr int most_idle_heap_bytes = 128 << 20;

CLI::Option* add_option(CLI::App& app, const Option& option) {
  if (bool* const* flag = std::get_if<bool*>(&option.value))
    return app.add_flag(option.name, **flag, option.help);
  // The parser's own conversions take "" for 0, 010 for 8 and "a,,b" for "a,b", so it only hands over words.
  const CLI::callback_t set_all = [&option](const CLI::results_t& words) {
    for (const std::string& word : words) set_option(option, word);
    return true;
  };
  CLI::Option* added = app.add_option(option.name, set_all, option.help);
  if (std::holds_alternative<std::vector<std::string>*>(option.value) ||
      std::holds_alternative<Terms*>(option.value)) {
    // A repeatable option takes one word each time, or it would swallow the positional arguments after it.
    added->expected(1, CLI::detail::expected_max_vector_size)
        ->allow_extra_args(!option.name.starts_with('-'));
  }
  return added->option_text(option.placeholder);
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App& sub = *app.add_subcommand(command.name, command.summary);
  sub.footer("Example:\n  " + app.get_name() + " " + command.example);
  for (const Option& option : command.options) add_option(sub, option)->required(option.required);
}

int parse_and_run(int argc, char** argv, Context& context, const std::vector<Command>& commands) {
  // This is how the Python package starts a run.
  if (argc == 3 && std::string_view(argv[1]) == "--job") return read_job_file(argv[2], commands).run(context);
  CLI::App app("Judges numerical kernels against a high-precision reference, where they break.",
               std::filesystem::path(context.program).filename());
  app.footer("Exit status: 0 passed, 1 a kernel failed or got slower, 2 bad usage or input, 3 inconclusive.");
  app.set_version_flag("--version", current_provenance().version);
  app.require_subcommand(0, 1);
  for (const Command& command : commands) add_command(app, command);
  refuse_empty_words({argv + 1, argv + argc});
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_usage;
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return command.run(context);
  }
  std::fputs(app.help().c_str(), stderr);
  return bad_usage;
}

int report_error(const std::string& message) {
  // Only the quoted line and the caret under it begin lines of their own.
  std::string text;
  for (std::size_t first = 0, end = 0; first < message.size(); first = end + 1) {
    end = std::min(message.find("\n    ", first), message.size());
    text += printable(std::string_view(message).substr(first, end - first)) + '\n';
  }
  std::fprintf(stderr, "ulpgate: %s", text.c_str());
  return bad_usage;
}

}  // namespace

int run_program(int argc, char** argv, Catalog catalog, std::vector<Command> more_commands) {
  guard_standard_streams();
  add_bench_task(catalog);
  add_library_tasks(catalog);
  // A sweep frees and allocates the same large buffers for every call, and giving them back costs page
  // faults.
  mallopt(M_MMAP_THRESHOLD, most_bytes_from_the_heap);
  mallopt(M_TRIM_THRESHOLD, most_idle_heap_bytes);
  serve_if_worker(catalog);
  std::vector<Command> commands{verify_command(),   replay_command(), hunt_command(),   list_command(),
                                describe_command(), export_command(), check_command(),  merge_command(),
                                report_command(),   bench_command(),  compare_command()};
  std::ranges::move(more_commands, std::back_inserter(commands));
  Context context{catalog, argv[0]};
  try {
    const int status = parse_and_run(argc, argv, context, commands);
    if (flush_output()) return status;
    report_error("cannot write to standard output");
    // A failure is still a failure, but success must not be claimed for output that was lost.
    return status == 0 ? bad_usage : status;
  } catch (const std::exception& error) {
    return report_error(message_of(error));
  }
}

}  // namespace ulpgate
