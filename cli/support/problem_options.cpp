// Reads an alignment, a tree and a model, or a finished run that states the last two.
#include <ulpgate/cli/support/problem_options.hpp>

#include <fmt/format.h>

#include <filesystem>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/models/notation.hpp>
#include <ulpgate/readers/phylo/problem.hpp>
#include <ulpgate/readers/phylo/readers.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// A model is a file if there is one, or if it looks more like a path than like a model.
TextFile model_text(const std::string& argument) {
  std::error_code too_long;
  const bool looks_like_path =
      argument.find_first_of("{+") == std::string::npos && argument.find_first_of("./") != std::string::npos;
  return looks_like_path || std::filesystem::exists(argument, too_long) ? TextFile::read(argument)
                                                                        : TextFile("--model", argument);
}

// Programs differ on which columns with gaps or ambiguous codes may be invariant sites.
void note_constant_rule(const phylo::Alignment& alignment, const std::optional<phylo::FinishedRun>& run,
                        std::vector<std::string>& notes) {
  const phylo::ConstantRule other = run ? run->constant_rule : phylo::ConstantRule::single_state;
  std::size_t disputed = 0;
  phylo::Codes column(alignment.sequences.size(), 0);
  for (std::size_t site = 0; site < alignment.sequences[0].codes.size(); ++site) {
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = alignment.sequences[i].codes[site];
    if (constant_states(column, other) != constant_states(column, phylo::ConstantRule::exact)) ++disputed;
  }
  if (disputed == 0) return;
  const std::string sites = counted(disputed, "site") + " with gaps or ambiguous codes";
  notes.push_back(run ? fmt::format("{} could be invariant, but not by {}'s rule, which was followed", sites,
                                    run->program)
                      : sites + " may be invariant here and in IQ-TREE, but not in RAxML-NG");
}

}  // namespace

std::vector<Option> ProblemOptions::options() {
  return {{"--alignment", &alignment, "FILE",
           "FASTA, PHYLIP or NEXUS, gzipped or not (default: a simulated one)"},
          {"--tree", &tree, "FILE", "Newick or NEXUS (default: the tree in a NEXUS alignment)"},
          {"--model", &model, "STRING|FILE",
           "In RAxML-NG's or IQ-TREE's notation, with every value given or counted"}};
}

std::optional<phylo::StatedProblem> ProblemOptions::read(std::vector<std::string>& notes) const {
  if (alignment.empty() && tree.empty() && model.empty() && run.empty()) return {};
  if (alignment.empty()) throw InputError("--alignment is missing");
  if (model.empty() && run.empty()) throw InputError("--model is missing");
  if (!model.empty() && !run.empty()) throw InputError("--run states the model, so leave out --model");

  const TextFile source = run.empty() ? model_text(model) : TextFile::read(run);
  const TextFile file = TextFile::read(alignment);
  const phylo::Alignment rows = phylo::read_alignment(file);
  phylo::StatedProblem stated;
  if (!run.empty()) stated.run = phylo::read_run(source, rows);
  const phylo::StatedModel parsed = stated.run ? stated.run->stated : phylo::read_stated_model(source, rows);
  notes.insert(notes.end(), parsed.notes.begin(), parsed.notes.end());
  notes.insert(notes.end(), rows.notes.begin(), rows.notes.end());
  if (parsed.model.invariant > 0) note_constant_rule(rows, stated.run, notes);

  if (tree.empty() && !stated.run && !phylo::is_nexus(file)) throw InputError("--tree is missing");
  phylo::Tree nodes = !tree.empty() ? phylo::read_tree(TextFile::read(tree))
                      : stated.run  ? phylo::read_run_tree(*stated.run)
                                    : phylo::read_tree(file);
  stated.problem = phylo::make_problem(rows, std::move(nodes), parsed.model,
                                       stated.run ? stated.run->constant_rule : phylo::ConstantRule::exact);
  stated.parameters = parsed.parameters;
  return stated;
}

}  // namespace ulpgate
