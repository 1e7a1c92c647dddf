#include <fmt/format.h>

#include <ulpgate/cli/support/progress.hpp>
#include <ulpgate/cli/support/publish.hpp>
#include <ulpgate/cli/support/values.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/search/hunt.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/streams.hpp>
#include <ulpgate/reports/writers/terminal.hpp>

namespace ulpgate {
namespace {

class HuntCommand {
 public:
  std::vector<Option> options() {
    return joined(
        {{{"operation", &operation_, "", "As in stout.exp, or stout.exp/f32 for one format"},
          {"--seconds", &seconds_, "S", "The time for all formats and backends together (default: 60)"},
          {"--seed", &seed_, "N", "Chooses the cases (default: 1)"},
          {"--random", &random_, "", "Only sample at random, to see what the search adds"}},
         subjects_.kernel_options(),
         backends_.options(),
         config_.options(),
         threads_.options(),
         publisher_.options()});
  }

  int run(Context& context) {
    publisher_.begin();
    check_seconds("--seconds", seconds_);
    if (!operation_.empty()) subjects_.filters = {operation_};
    const Configuration configuration = subjects_.prepare(context.catalog, config_, &backends_);
    Run run = publisher_.start_run(configuration);
    run.report.seed = seed_;
    const Runners runners = backends_.open(context.catalog);
    const std::vector<const Operation*> formats = subjects_.one_operation(context.catalog);
    config_.check_waived_backends(configuration, context.catalog, formats, runners);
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
    for (std::size_t i = 0; publisher_.writes_files() && i < quarries.size(); ++i)
      require_replaceable(worst_case_file(publisher_.folder(), run.report.results.size() + i));

    for (const auto& quarry : quarries) {
      Hunted hunted;
      {
        Progress progress;
        const std::string title = quarry.first->key() + " " + quarry.second->name();
        hunted = hunt(*quarry.first, *quarry.second,
                      {seconds_ / static_cast<double>(quarries.size()), seed_, threads_.count(), !random_,
                       [&](double done) { progress.show(title, done); }});
      }
      show(hunted);
      note_call(quarry.second->source(), hunted.worst.saved);
      if (hunted.result.cases > 0) publisher_.keep_worst_case(run.report.results.size(), hunted.worst.saved);
      run.report.results.push_back(std::move(hunted.result));
    }
    Publisher::note_backends(run.report, runners, config_);
    backends_.require_named(context.catalog, run.report);
    conclude(run);
    return publisher_.finish(run, context);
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

  std::string operation_;
  double seconds_ = 60;
  std::uint64_t seed_ = 1;
  bool random_ = false;
  Subjects subjects_;
  BackendOptions backends_;
  ConfigOption config_;
  ThreadOption threads_;
  Publisher publisher_;
};

}  // namespace

Command hunt_command() {
  return make_command<HuntCommand>("hunt",
                                   "Search for the worst input, and for cut-offs that nobody declared",
                                   "hunt stout.coefficients/f64 --backend classic --seconds 5");
}

}  // namespace ulpgate
