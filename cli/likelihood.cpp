#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include <ulpgate/cli/measurements.hpp>
#include <ulpgate/cli/options.hpp>
#include <ulpgate/cli/progress.hpp>
#include <ulpgate/fixtures/phylo/problem.hpp>
#include <ulpgate/fixtures/phylo/readers.hpp>
#include <ulpgate/fixtures/phylo/simulate.hpp>
#include <ulpgate/properties/phylo/likelihood.hpp>
#include <ulpgate/reports/text.hpp>
#include <ulpgate/reports/verdict.hpp>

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

class Likelihood {
 public:
  std::vector<Option> options() {
    return joined(
        {{{"--alignment", &alignment_, "FILE",
           "FASTA, PHYLIP or NEXUS, gzipped or not (default: a simulated one)"},
          {"--tree", &tree_, "FILE", "Newick or NEXUS (default: the tree in a NEXUS alignment)"},
          {"--model", &model_, "STRING|FILE", "In RAxML-NG's or IQ-TREE's notation, with every value given"},
          {"--expect", &expect_, "LNL", "Another program's value, to be judged to its last digit"},
          {"--json", &json_, "", "Print JSON instead of a table"}},
         backends_.options(),
         threads_.options()});
  }

  int run(Context& context) {
    const phylo::Problem problem = read_problem();
    const auto expected = expect_.empty() ? std::nullopt : std::optional(phylo::PrintedValue(expect_));
    const Runners runners = backends_.open(context.catalog);

    phylo::ReferenceLikelihood reference;
    std::vector<Measurement> measurements;
    {
      Progress progress;
      progress.show("the high-precision reference", 0);
      reference = phylo::reference_likelihood(problem, threads_.count());
      for (const auto& runner : runners) {
        progress.show(runner->name(), 0.9);
        measurements.push_back(phylo::judge_backend(*runner, problem, reference));
      }
    }
    if (!reference.settled)
      notes_.emplace_back("the reference changed at a higher precision, so nothing is judged");
    const std::string limit = phylo::known_limit(problem);
    if (verdict_of(measurements) == Status::fail && !limit.empty())
      notes_.push_back("a likely cause: " + limit);
    if (expected)
      measurements.push_back(phylo::judge_printed(context.catalog, *expected, problem, reference));

    const Status verdict = verdict_of(measurements);
    const double budget = phylo::likelihood_budget(problem, reference);
    const auto taxa =
        static_cast<std::size_t>(std::ranges::count(problem.patterns, false, &phylo::Codes::empty));
    if (json_) {
      Json json = measurement_json(verdict, reference.text, budget, measurements, notes_);
      json.update({{"taxa", taxa}, {"sites", problem.sites}, {"patterns", problem.weights.size()}});
      fmt::print("{}\n", to_text(json));
    } else {
      fmt::print("{} taxa, {}, {}\n\n{}\n", grouped(taxa), counted(problem.sites, "site"),
                 counted(problem.weights.size(), "pattern"),
                 measurement_table("lnL", reference.text, measurements));
      for (const std::string& note : notes_) fmt::print("{}\n", note);
      fmt::print("{}: the budget is {:.2g}\n", name_of(verdict), budget);
    }
    return exit_status(verdict);
  }

 private:
  phylo::Problem read_problem() {
    if (alignment_.empty() && tree_.empty() && model_.empty()) {
      notes_.emplace_back("no files were given, so the alignment is simulated");
      return phylo::simulate_problem(300, 1000, 1);
    }
    if (alignment_.empty() || model_.empty())
      throw InputError(alignment_.empty() ? "--alignment is missing" : "--model is missing");
    const phylo::Model model = phylo::read_model(model_text(model_));
    if (const double sum = std::accumulate(model.frequencies.begin(), model.frequencies.end(), 0.0);
        std::abs(sum - 1) > 1e-14) {
      notes_.push_back(fmt::format("the frequencies sum to {:.12g}, and were divided by that", sum));
    }
    const TextFile file = TextFile::read(alignment_);
    const phylo::Alignment alignment = phylo::read_alignment(file);
    if (tree_.empty() && !phylo::is_nexus(file)) throw InputError("--tree is missing");
    return phylo::make_problem(
        alignment, tree_.empty() ? phylo::read_tree(file) : phylo::read_tree(TextFile::read(tree_)), model);
  }

  std::string alignment_;
  std::string tree_;
  std::string model_;
  std::string expect_;
  bool json_ = false;
  BackendOptions backends_;
  ThreadOption threads_;
  std::vector<std::string> notes_;
};

}  // namespace

Command likelihood_command() {
  return make_command<Likelihood>(
      "likelihood", "Judge the likelihood of a whole tree",
      "likelihood --alignment a.fasta --tree a.nwk --model 'HKY{4}+FQ+G4{0.5}' --expect -5719.4407");
}

}  // namespace ulpgate
