// `ulpgate replay`, which Python's `replay` runs too: judges one saved case, under no waiver.
#include <ulpgate/cli/support/publish.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/run/verify.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/folder.hpp>

namespace ulpgate {
namespace {

const Operation& operation_of(const SavedCase& saved, const std::string& file, const Catalog& catalog) {
  try {
    return catalog.operation(saved.operation, saved.number_format);
  } catch (const InputError& error) {
    throw InputError(file, error.what());
  }
}

int run_replay(Job& job, Context& context) {
  Publisher publisher(job);
  const std::string& file = job.case_file;
  const SavedCase saved = read_case(file);
  if (!job.names_backends() && !saved.backend.empty()) job.backends = {saved.backend};
  job.operations = {saved.operation + "/" + std::string(name_of(saved.number_format))};
  const Subjects subjects(job, context.catalog, Subjects::Kernels::bound, saved);
  Run run = publisher.start_run(subjects.configuration);
  const Operation& operation = operation_of(saved, file, context.catalog);
  // A damaged case is named before any fault of the backends.
  load_case(operation, saved, file);
  if (job.backends == std::vector{saved.backend} && subjects.backends.plugins.empty() &&
      context.catalog.find_backend(saved.backend) == nullptr)
    throw InputError(file,
                     "came from '" + saved.backend + "', which is not built in; give --plugin or --backend");
  const Runners runners = subjects.backends.open(context.catalog);
  replay_case(operation, saved, file, runners, run);
  if (run.report.results.empty()) throw InputError("none of the chosen backends has " + operation.key());

  // A replay asks whether the fault is still there, so no waiver hides it.
  run.report.waivers.clear();
  note_backends(run.report, runners, subjects.config);
  subjects.backends.require_named(context.catalog, run.report);
  for (Result& result : run.report.results) {
    for (Finding& finding : result.findings) {
      if (finding.kind == saved.kind) finding.region = saved.region;
    }
  }
  conclude(run);
  for (Result& result : run.report.results) {
    // A call of no items, or with no defined result, has no case to count, and is all that was asked.
    const bool has_no_case = result.cases == 0 && (saved.n == 0 || result.undefined > 0);
    if (!has_no_case || result.status == Status::not_run || result.unsettled > 0 || !result.untried.empty())
      continue;
    result.reason.clear();
    if (result.status == Status::inconclusive) result.status = Status::pass;
  }
  run.report.verdict = verdict_of(run.report);
  subjects.add_notes({}, run.report);
  return publisher.finish(run, context, Output::no_new_cases);
}

}  // namespace

Command replay_command() {
  using enum Job::Part;
  const auto job = std::make_shared<Job>();
  return {"replay", "Run one saved case again", "replay a.case.json --backend avx2",
          joined({{{"case", &job->case_file, "",
                    "A case file; it runs on the backend that failed, unless others are named", true}},
                  job->options({formula, kernel, backends, config, output})}),
          [job](Context& context) { return run_replay(*job, context); }};
}

}  // namespace ulpgate
