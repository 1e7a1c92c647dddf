// How a run ends: compared with a baseline, written to --out, and printed.
#pragma once

#include <filesystem>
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

  /// Compares with a report that was made just now.
  void set_baseline(Report baseline, const std::string& name);
  /// Leaves out of the baseline what this run was told not to judge.
  void narrow_baseline(const std::function<bool(const Result&)>& was_asked_for);
  bool has_baseline() const { return !baseline_name_.empty(); }
  const Report& baseline() const { return baseline_; }
  bool writes_files() const { return !job_.out.empty(); }

  /// Saves a case that is no finding with the run, as the worst of the result at this index.
  void keep_worst_case(std::size_t result, SavedCase saved) { worst_cases_[result] = std::move(saved); }

  /// Takes a concluded run, writes it before it prints anything, and returns the exit status.
  int finish(Run& run, const Context& context, Output output = Output::everything) const;

 private:
  const Job& job_;
  std::string baseline_name_;
  Report baseline_;
  std::optional<OutputFolder> folder_;
  std::map<std::size_t, SavedCase> worst_cases_;
};

}  // namespace ulpgate
