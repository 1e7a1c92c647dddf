// The lnL, model and tree that another program's finished run states.
#pragma once

#include <cmath>

#include <ulpgate/readers/models/stated_model.hpp>
#include <ulpgate/readers/phylo/problem.hpp>
#include <ulpgate/readers/text_file.hpp>

namespace ulpgate::phylo {

/// When a run printed its parameters.
enum class Printing {
  /// With its final lnL.
  final,
  /// Before a last optimisation, which can only have raised lnL.
  before_last_optimisation,
  /// For another model of the rates than the final lnL's, so that they are only a start.
  under_other_rates
};

/// What another program's output claims, and how that program reads the model.
struct FinishedRun {
  std::string program;
  std::string file;
  std::string lnl;
  StatedModel stated;
  Printing printing = Printing::final;
  /// It does not say whether a Gamma class has its mean rate, as `stated` has it, or its median.
  bool may_use_medians = false;
  /// The lnL from which it says that its last optimisation started.
  double starting_lnl = -HUGE_VAL;
  /// The most that its printed parameters may have gained since it last updated its lnL.
  double unreported_gain = 0;
  ConstantRule constant_rule = ConstantRule::exact;
  /// The least product of a branch length and a rate that it uses.
  double shortest = 0;
  /// 0 where it does not say.
  std::size_t taxa = 0;
  std::size_t sites = 0;
  /// Where its tree may be, with the likeliest first.
  std::vector<std::string> tree_files;
  /// The tree that the output itself holds, if any.
  std::string tree_text;
};

/// IQ-TREE's .iqtree, RAxML-NG's .raxml.log, RAxML's info file or PhyML's stats file, told apart by content.
/// Throws InputError if the run is unfinished, of another alignment's size, or of an unsupported kind.
FinishedRun read_run(const TextFile& file, const Alignment& alignment);

/// From the file beside the run's output, or else from that output.
Tree read_run_tree(const FinishedRun& run);

/// A problem, with how exactly it was stated.
struct StatedProblem {
  Problem problem;
  std::vector<Parameter> parameters;
  /// The run that it was taken from, if any.
  std::optional<FinishedRun> run;
};

}  // namespace ulpgate::phylo
