// How a run ends: compared with a baseline, written to --out, and printed.
#pragma once

#include <map>
#include <optional>

#include <ulpgate/cli/support/subjects.hpp>
#include <ulpgate/reports/writers/output_folder.hpp>

namespace ulpgate {

/// A replay has its case file already, and a command that prints JSON prints nothing else.
enum class Output { everything, no_new_cases, files_only };

/// Puts into a case the prototype and the terms that its kernel was called with.
void note_call(const BackendSource& source, SavedCase& saved);
/// Notes how to select each result's backend again, and the GPU.
void note_backends(Report& report, const Runners& runners, const ConfigFile& config);

class Publisher {
 public:
  /// Takes --out for this run, clearing it of the last one, and reads the baseline. It refers to the job.
  explicit Publisher(const Job& job);
  /// A run with its configuration noted.
  Run start_run(const Configuration& configuration) const;

  bool has_baseline() const { return !baseline_name.empty(); }

  bool writes_files() const { return !job_.out.empty(); }

  /// Takes a concluded run, writes it before it prints anything, and returns the exit status.
  int finish(Run& run, const Context& context, Output output = Output::everything) const;

  /// A command may replace it by a report that it has just made, and leaves out what it was told not to
  /// judge.
  Report baseline;
  std::string baseline_name;
  /// Cases that are no findings, and are saved with the run as the worst of the result at each index.
  std::map<std::size_t, SavedCase> worst_cases;

 private:
  const Job& job_;

  std::optional<OutputFolder> folder_;
};

}  // namespace ulpgate
