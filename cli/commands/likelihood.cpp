// `ulpgate likelihood`: judges each backend's log-likelihood of a whole tree, and another program's claim.
#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/cli/support/measurements.hpp>
#include <ulpgate/cli/support/problem_options.hpp>
#include <ulpgate/cli/support/progress.hpp>
#include <ulpgate/fixtures/synthetic/simulate.hpp>
#include <ulpgate/properties/phylo/claim.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate {
namespace {

class Likelihood {
 public:
  std::vector<Option> options() {
    return joined(
        {files_.options(),
         {{"--run", &files_.run, "FILE",
           "A finished run, for its tree, model and lnL: .iqtree, .raxml.log, RAxML_info or _phyml_stats"},
          {"--expect", &expect_, "LNL", "Another program's value, to be judged to its last digit"},
          {"--rounded", &rounded_, "", "Allow --expect the rounding of the parameters and branch lengths"},
          {"--json", &json_, "", "Print JSON instead of a table"}},
         job_.options({Job::Part::backends, Job::Part::threads})});
  }

  int run(Context& context) {
    if (!files_.run.empty() && !expect_.empty())
      throw InputError("--run states the lnL, so leave out --expect");
    if (rounded_ && expect_.empty() && files_.run.empty()) throw InputError("--rounded goes with --expect");
    phylo::StatedProblem stated = read_problem();
    const phylo::Problem& problem = stated.problem;
    std::optional<phylo::Claim> claim;
    if (stated.run || !expect_.empty())
      claim.emplace(context.catalog, stated, stated.run ? stated.run->lnl : expect_, rounded_ || stated.run);
    const Runners runners = Backends(job_).open(context.catalog);

    std::optional<Measurement> claimed;
    {
      Progress progress;
      progress.show("the high-precision reference", 0);
      if (claim) stated.problem.model = claim->model();
      reference_ = phylo::reference_likelihood(problem, job_.thread_count());
      for (const auto& runner : runners) {
        progress.show(runner->name(), 0.9);
        measurements_.push_back(phylo::judge_backend(context.catalog, *runner, problem, reference_));
      }
      if (claim) claimed = claim->judge(reference_, notes_);
    }
    const Status verdict = conclude(context.catalog, stated, claimed);
    json_ ? print_json(problem, verdict, claim) : print_table(problem, verdict);
    return exit_status(verdict);
  }

 private:
  phylo::StatedProblem read_problem() {
    if (std::optional<phylo::StatedProblem> stated = files_.read(notes_)) return std::move(*stated);
    notes_.emplace_back("no files were given, so the alignment is simulated");
    return {phylo::simulate_problem(300, 1000, 1)};
  }

  Status conclude(const Catalog& catalog, const phylo::StatedProblem& stated,
                  const std::optional<Measurement>& claimed) {
    if (!reference_.settled)
      notes_.emplace_back("the reference changed at a higher precision, so nothing is judged");
    const std::string limit = phylo::known_limit(stated.problem);
    const bool past_limit = verdict_of(measurements_) == Status::fail && !limit.empty();
    if (past_limit) notes_.push_back("a likely cause: " + limit);
    const std::vector<std::string> not_called = named_but_not_called(catalog, Backends(job_), measurements_);
    for (const std::string& name : not_called)
      notes_.push_back(name + " was asked for, and was never called");
    if (claimed) measurements_.push_back(*claimed);

    // The reference alone judges a run, so kernels that nobody named cannot fail it where they promise
    // nothing.
    if (stated.run && claimed && past_limit && !job_.names_backends()) {
      notes_.emplace_back("our kernels promise nothing there, so the run's claim alone decides");
      return claimed->status;
    }
    const Status verdict = verdict_of(measurements_);
    return verdict == Status::pass && !not_called.empty() ? Status::inconclusive : verdict;
  }

  static std::size_t taxa_of(const phylo::Problem& problem) {
    return static_cast<std::size_t>(std::ranges::count(problem.patterns, false, &phylo::Codes::empty));
  }

  void print_json(const phylo::Problem& problem, Status verdict,
                  const std::optional<phylo::Claim>& claim) const {
    Json json = measurement_json(verdict, reference_.text, phylo::likelihood_budget(problem, reference_),
                                 measurements_, notes_);
    json.update({{"taxa", taxa_of(problem)}, {"sites", problem.sites}, {"patterns", problem.weights.size()}});
    if (const std::optional<phylo::Allowance> allowance = claim ? claim->allowance() : std::nullopt)
      json.update({{"allowance", encode(allowance->total())}, {"allowance_parts", encode(*allowance)}});
    fmt::print("{}\n", to_text(json));
  }

  void print_table(const phylo::Problem& problem, Status verdict) const {
    fmt::print("{} taxa, {}, {}\n\n{}\n", grouped(taxa_of(problem)), counted(problem.sites, "site"),
               counted(problem.weights.size(), "pattern"),
               measurement_table("lnL", reference_.text, measurements_));
    for (const std::string& note : notes_) fmt::print("{}\n", printable(note));
    fmt::print("{}: the budget is {:.2g}\n", name_of(verdict), phylo::likelihood_budget(problem, reference_));
  }

  ProblemOptions files_;
  std::string expect_;
  bool rounded_ = false;
  bool json_ = false;
  Job job_;
  phylo::ReferenceLikelihood reference_;
  std::vector<Measurement> measurements_;
  std::vector<std::string> notes_;
};

}  // namespace

Command likelihood_command() {
  return make_command<Likelihood>("likelihood", "Judge the likelihood of a whole tree",
                                  "likelihood --alignment a.fasta --tree a.nwk --model 'HKY{4}+FQ+G4{0.5}'");
}

}  // namespace ulpgate
