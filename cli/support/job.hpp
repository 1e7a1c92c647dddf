// All that a user asks of a run, as one record. The command line fills it, and so do Python's keywords, which
// have the options' names. A new setting is a member here, and a row in job.cpp.
#pragma once

#include <ulpgate/cli/support/command.hpp>
#include <ulpgate/engine/run/verify.hpp>

namespace ulpgate {

struct Job {
  /// The groups of options that a subcommand can offer.
  enum class Part { formula, kernel, backends, config, effort, seed, threads, sweep, baseline, output };
  /// They refer to this job's members.
  std::vector<Option> options(std::initializer_list<Part> parts);

  /// For a command that takes an operation and then a folder, where --formula may stand for the first.
  void take_operation_before_folder();

  // These throw InputError for a value that is out of range.
  std::size_t thread_count() const;
  WorkerOptions worker_options() const;
  VerifyOptions verify_options() const;

  bool names_backends() const { return !backends.empty() || !plugins.empty(); }
  bool declares_an_operation() const { return !formula.empty() || !reference.empty(); }
  /// Whether that format is asked for.
  bool has_format(Format one) const { return format.empty() || format == name_of(one); }

  /// Filters, such as "nn", "nn.softmax" or "nn.softmax/bf16".
  std::vector<std::string> operations;
  /// For a command that takes only one, and for one that exchanges a sweep through a folder.
  std::string operation;
  std::string folder;
  /// The case that is replayed.
  std::string case_file;

  std::string formula;
  std::string reference;
  std::string cflags;
  std::string format;
  std::optional<double> budget;
  std::string function;
  Terms contract;

  std::vector<std::string> backends;
  std::vector<std::string> plugins;
  double timeout = WorkerOptions().timeout;
  std::string config;

  std::string effort = "standard";
  std::uint64_t seed = 1;
  std::uint64_t threads = usable_cores();
  bool exhaustive = false;
  std::vector<std::string> required;
  std::string inputs;
  std::string against;
  std::string shard;
  std::vector<std::string> at;
  std::optional<double> time_limit;

  std::string baseline;
  double factor = 2;
  std::string out;
  std::string label;
  std::string machine;
};

}  // namespace ulpgate
