#pragma once

#include <ulpgate/readers/runs/finished_run.hpp>

namespace ulpgate::phylo {

/// A problem, with how exactly it was stated.
struct StatedProblem {
  Problem problem;
  std::vector<Parameter> parameters;
  /// The run that it was taken from, if any.
  std::optional<FinishedRun> run;
};

}  // namespace ulpgate::phylo
