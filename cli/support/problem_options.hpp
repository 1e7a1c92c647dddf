// The options that name the files of a whole tree's likelihood.
#pragma once

#include <optional>

#include <ulpgate/cli/support/command.hpp>
#include <ulpgate/readers/runs/finished_run.hpp>

namespace ulpgate {

struct ProblemOptions {
  std::vector<Option> options();
  /// Nothing if no file was given. Adds a note for each value that it had to change.
  std::optional<phylo::StatedProblem> read(std::vector<std::string>& notes) const;

  std::string alignment;
  std::string tree;
  std::string model;
  /// Not among `options()`, since only a command that judges the run's claim offers it.
  std::string run;
};

}  // namespace ulpgate
