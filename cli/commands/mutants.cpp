// `ulpgate mutants`: sweeps each planted fault, and passes only if the gate catches them all.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include <ulpgate/cli/support/progress.hpp>
#include <ulpgate/cli/support/subjects.hpp>
#include <ulpgate/properties/mutants/mutants.hpp>
#include <ulpgate/properties/mutants/usual_practice.hpp>
#include <ulpgate/reports/record/record.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/output_folder.hpp>
#include <ulpgate/reports/writers/streams.hpp>

namespace ulpgate {
namespace {

class Mutants {
 public:
  std::vector<Option> options() {
    using enum Job::Part;
    return joined(
        {{{"--out", &job_.out, "DIR",
           "Sweep to the end, and write each mutant's shrunk cases and a report here"},
          {"operations", &filters_, "", "Operations or families (default: all)"},
          {"--timeout", &job_.timeout, "S", "Seconds after which one kernel call is a hang (default: 3)"}},
         job_.options({effort, seed, config, threads})});
  }

  int run(Context& context) {
    std::optional<OutputFolder> folder;
    if (!job_.out.empty()) folder.emplace(job_.out);
    const Subjects subjects(job_, context.catalog, Subjects::Kernels::unbound);
    const Configuration& configuration = subjects.configuration;
    // The word makes the workers add the mutants too.
    WorkerOptions workers = job_.worker_options();
    workers.arguments = {"mutants"};
    VerifyOptions settings = job_.verify_options();
    // A waiver can only be judged against a finding's worst error, which takes the whole sweep.
    settings.mode = configuration.waivers.empty() && job_.out.empty() ? Mode::first_fault : Mode::full;

    Run all{{.seed = settings.seed, .effort = settings.effort, .provenance = current_provenance()}};
    const std::vector<const Operation*> operations = context.catalog.select(filters_);
    for (Progress progress; const Operation* const& operation : operations) {
      progress.show(operation->key(), static_cast<double>(&operation - operations.data()) /
                                          static_cast<double>(operations.size()));
      std::vector<std::string> names;
      for (const Backend& backend : context.catalog.backends) {
        if (backend.group == mutants::mutant_group && backend.kernels.contains(operation->key()))
          names.push_back(backend.name);
      }
      if (names.empty()) continue;
      Run run{{.waivers = configuration.waivers}};
      for (Waiver& waiver : run.report.waivers) waiver.backend.clear();
      verify(Sweep(*operation, settings.seed, settings.effort),
             open_runners(context.catalog, names, {}, workers), settings, run);
      conclude(run);
      std::ranges::copy(run.report.results, std::back_inserter(all.report.results));
      std::ranges::copy(run.report.safe_ranges, std::back_inserter(all.report.safe_ranges));
      for (const Result& result : run.report.results)
        add_row(result, !mutants::passes_usual_practice(result.backend, operation->key(), workers));
    }
    const std::size_t total = rows_.size() - 1;
    // Here a mutant that passes is the failure.
    const Status verdict = caught_ < total                            ? Status::fail
                           : total == 0 || !has_all_named(all.report) ? Status::inconclusive
                                                                      : Status::pass;
    if (folder) {
      for (Result& result : all.report.results)
        result.selector = "--plugin YOUR_LIBRARY " + subjects.config.selector;
      if (caught_ < total) all.report.notes.push_back(counted(total - caught_, "mutant") + " survived");
      all.report.verdict = verdict == Status::pass ? verdict_of(all.report) : verdict;
      folder->write(all, "ulpgate");
    }
    std::string text = align_columns(rows_, "lllrl") + '\n';
    for (const std::string& change : configuration.changes) text += "configured: " + printable(change) + '\n';
    for (const std::string& filter : filters_) {
      if (!has_mutants(all.report, filter)) text += filter + " has no mutants\n";
    }
    print_output(fmt::format("{}The gate caught {} of {}, and the usual practice {}.\n", text, caught_,
                             counted(total, "mutant"), caught_as_usual_));
    return exit_status(verdict);
  }

 private:
  static bool has_mutants(const Report& report, const std::string& filter) {
    return std::ranges::any_of(report.results,
                               [&](const Result& result) { return is_named_by(result, filter); });
  }

  bool has_all_named(const Report& report) const {
    return std::ranges::all_of(filters_,
                               [&](const std::string& filter) { return has_mutants(report, filter); });
  }

  void add_row(const Result& result, bool usually_caught) {
    const Finding* first = nullptr;
    for (const Finding& finding : result.findings) {
      if (finding.waiver.empty() && (first == nullptr || finding.first_case < first->first_case))
        first = &finding;
    }
    rows_.push_back(
        {result.backend, first != nullptr ? first->kind : "SURVIVED", first != nullptr ? first->region : "",
         grouped(first != nullptr ? first->first_case : result.cases), usually_caught ? "caught" : "missed"});
    caught_ += first != nullptr ? 1 : 0;
    caught_as_usual_ += usually_caught ? 1 : 0;
  }

  std::vector<std::string> filters_;
  Job job_{.timeout = 3};
  std::vector<std::vector<std::string>> rows_{
      {"mutant", "caught as", "in region", "after cases", "usual practice"}};
  std::size_t caught_ = 0;
  std::size_t caught_as_usual_ = 0;
};

}  // namespace

Command mutants_command() {
  return make_command<Mutants>("mutants", "Show which planted faults the gate catches",
                               "mutants stout --config ulpgate.toml");
}

}  // namespace ulpgate
