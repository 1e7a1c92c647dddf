// `ulpgate hunt`: shares the time among one operation's formats and backends, and keeps each worst case.
#include <fmt/format.h>

#include <ulpgate/cli/support/command.hpp>
#include <ulpgate/cli/support/progress.hpp>
#include <ulpgate/cli/support/publish.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/search/hunt.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/streams.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {
namespace {

class HuntCommand {
 public:
  std::vector<Option> options() {
    using enum Job::Part;
    return joined(
        {{{"operation", &job_.operation, "", "As in stout.exp, or stout.exp/f32 for one format"},
          {"--seconds", &seconds_, "S", "The time for all formats and backends together (default: 60)"},
          {"--random", &random_, "", "Only sample at random, to see what the search adds"}},
         job_.options({seed, formula, kernel, backends, config, threads, output})});
  }

  int run(Context& context) {
    Publisher publisher(job_);
    check_seconds("--seconds", seconds_);
    if (!job_.operation.empty()) job_.operations = {job_.operation};
    const Subjects subjects(job_, context.catalog, Subjects::Kernels::bound);
    Run run = publisher.start_run(subjects.configuration);
    run.report.seed = job_.seed;
    const Runners runners = subjects.backends.open(context.catalog);
    const std::vector<const Operation*> formats = subjects.one_operation();
    subjects.check_configured_backends(formats, runners);
    std::vector<std::pair<const Operation*, Runner*>> quarries;
    for (const Operation* operation : formats) {
      for (const auto& runner : runners) {
        if (!runner->info().obstacle.empty()) {
          run.report.results.push_back(
              {operation->name, operation->format, runner->name(), Status::not_run, runner->info().obstacle});
        } else if (runner->offers(*operation)) {
          quarries.emplace_back(operation, runner.get());
        }
      }
    }
    if (quarries.empty() && run.report.results.empty())
      throw InputError("none of the chosen backends has " + formats[0]->name);
    for (std::size_t i = 0; publisher.writes_files() && i < quarries.size(); ++i)
      require_replaceable(worst_case_file(job_.out, run.report.results.size() + i));

    for (const auto& quarry : quarries) {
      Hunted hunted;
      {
        Progress progress;
        const std::string title = quarry.first->key() + " " + quarry.second->name();
        hunted = hunt(*quarry.first, *quarry.second,
                      {seconds_ / static_cast<double>(quarries.size()), job_.seed, job_.thread_count(),
                       !random_, [&](double done) { progress.show(title, done); }});
      }
      show(hunted);
      note_call(quarry.second->source(), hunted.worst.saved);
      if (hunted.result.cases > 0) publisher.worst_cases[run.report.results.size()] = hunted.worst.saved;
      run.report.results.push_back(std::move(hunted.result));
    }
    note_backends(run.report, runners, subjects.config);
    subjects.backends.require_named(context.catalog, run.report);
    conclude(run);
    return publisher.finish(run, context);
  }

 private:
  static void show(Hunted& hunted) {
    std::string text = fmt::format("{}: the worst of {}\n{}", printable(title_of(hunted.result)),
                                   counted(hunted.result.cases, "case"), finding_text(hunted.worst));
    for (const LocatedCutoff& cutoff : hunted.cutoffs) {
      const std::string name = fmt::format("{} = {:.4g}", cutoff.quantity, cutoff.value);
      text += fmt::format("  cut-off at {}: above it, the error of {} is {} times {}\n", name, cutoff.output,
                          short_number(std::max(cutoff.factor, 1 / cutoff.factor)),
                          cutoff.factor > 1 ? "larger" : "smaller");
      hunted.result.cutoffs.push_back({name, cutoff.quantity, cutoff.value});
    }
    print_output(text + '\n');
  }

  double seconds_ = 60;
  bool random_ = false;
  Job job_;
};

}  // namespace

Command hunt_command() {
  return make_command<HuntCommand>("hunt",
                                   "Search for the worst input, and for cut-offs that nobody declared",
                                   "hunt stout.coefficients/f64 --backend classic --seconds 5");
}

}  // namespace ulpgate
