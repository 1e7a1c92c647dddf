// Takes the output folder before a run, and afterwards makes its replay commands work from any folder.
#include <ulpgate/cli/support/publish.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reports/record/record.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/folder.hpp>
#include <ulpgate/reports/writers/streams.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

// The options with which `replay` calls the same kernel in the same way, from any folder.
std::string selector_of(const Runner& runner, const ConfigFile& config) {
  const BackendSource& source = runner.source();
  const std::string prefix = source.name == unnamed_plugin ? "" : source.name + "=";
  std::string selector = source.library.empty()
                             ? "--backend " + shell_word(source.name)
                             : "--plugin " + shell_word(prefix + from_anywhere(source.library));
  if (runner.options().timeout != WorkerOptions().timeout)
    selector += fmt::format(" --timeout {}", runner.options().timeout);
  return selector + " " + config.selector;
}

// A bare name was found through PATH, which may hold relative folders or differ in another shell.
std::string program_from_anywhere(const fs::path& called_as) {
  return called_as.has_parent_path() ? from_anywhere(called_as) : fs::read_symlink("/proc/self/exe").string();
}

void print_report(Report report, const Context& context, const std::optional<fs::path>& folder) {
  if (folder) point_replays_at(report, program_from_anywhere(context.program), fs::canonical(*folder));
  print_output(terminal_report(report, isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr));
}

}  // namespace

Publisher::Publisher(const Job& job) : baseline_name(job.baseline), job_(job) {
  const auto take_folder = [&] {
    if (writes_files()) folder_.emplace(job_.out, OutputFolder::Inputs{baseline_name, job_.case_file});
  };
  // The baseline is read first, because a passing run in the folder may be about to take its place.
  try {
    if (!(job_.factor >= 1)) throw InputError("--factor must be 1 or more");
    if (has_baseline()) baseline = read_report(baseline_name);
    if (baseline.shards > 1)
      throw InputError(baseline_name, "is one shard; merge the shards to get a baseline");
  } catch (const std::exception&) {
    take_folder();
    throw;
  }
  take_folder();
}

Run Publisher::start_run(const Configuration& configuration) const {
  Run run{{.provenance = current_provenance(),
           .configuration = configuration.changes,
           .waivers = configuration.waivers}};
  run.report.provenance.label = job_.label;
  run.report.provenance.machine = job_.machine;
  return run;
}

void note_call(const BackendSource& source, SavedCase& saved) {
  const auto binding =
      std::ranges::find(source.bindings, fmt::format("{}/{}", saved.operation, name_of(saved.number_format)),
                        &Binding::operation);
  saved.function = binding == source.bindings.end() ? "" : binding->prototype;
  saved.contract = source.terms.text();
}

void note_backends(Report& report, const Runners& runners, const ConfigFile& config) {
  for (const auto& runner : runners) {
    const std::string selector = selector_of(*runner, config);
    for (Result& result : report.results) {
      // One name may serve several prototypes.
      const std::string key = operation_key_of(result);
      const bool is_bound = std::ranges::count(runner->source().bindings, key, &Binding::operation) > 0;
      if (result.backend != runner->name() || !(is_bound || result.selector.empty())) continue;
      result.selector = selector;
      for_each_case(result, [&](Finding& finding) { note_call(runner->source(), finding.saved); });
    }
    if (!runner->info().device.empty()) report.provenance.gpu = runner->info().device;
  }
}

int Publisher::finish(Run& run, const Context& context, Output output) const {
  Report& report = run.report;
  if (has_baseline()) compare_with_baseline(report, baseline, baseline_name, job_.factor);
  const std::string program = fs::path(context.program).filename();
  const bool has_findings =
      std::ranges::any_of(report.results, [](const Result& r) { return !r.findings.empty(); });

  std::optional<fs::path> place;
  if (folder_) {
    const Report unsaved = report;
    try {
      for (const auto& [result, saved] : worst_cases) write_case(saved, worst_case_file(job_.out, result));
      folder_->write(run, program);
    } catch (const std::exception&) {
      // The terminal is then the only place for what was found.
      if (output != Output::files_only) print_report(unsaved, context, {});
      throw;
    }
    place = folder_->place_for(report.verdict);
  } else if (has_findings && output == Output::everything) {
    // Without --out, the replay commands still need their cases.
    place = write_run_aside(run, program);
  }
  if (output != Output::files_only) print_report(report, context, place);
  return exit_status(report.verdict);
}

}  // namespace ulpgate
