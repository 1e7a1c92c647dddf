#include <ulpgate/cli/support/publish.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/run/replay.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/folder.hpp>

namespace ulpgate {
namespace {

class Replay {
 public:
  std::vector<Option> options() {
    return joined({{{"case", &file_, "",
                     "A case file; it runs on the backend that failed, unless others are named", true}},
                   subjects_.kernel_options(),
                   backends_.options(),
                   config_.options(),
                   publisher_.options()});
  }

  int run(Context& context) {
    publisher_.begin(file_);
    const SavedCase saved = read_case(file_);
    if (backends_.backends.empty() && backends_.plugins.empty() && !saved.backend.empty())
      backends_.backends = {saved.backend};
    subjects_.take_case(saved, file_);
    Run run = publisher_.start_run(subjects_.prepare(context.catalog, config_, &backends_));
    const Operation& operation = operation_of(saved, context.catalog);
    // A damaged case is named before any fault of the backends.
    load_case(operation, saved, file_);
    if (backends_.backends == std::vector{saved.backend} && backends_.plugin_sources().empty() &&
        context.catalog.find_backend(saved.backend) == nullptr)
      throw InputError(
          file_, "came from '" + saved.backend + "', which is not built in; give --plugin or --backend");
    const Runners runners = backends_.open(context.catalog);
    replay_case(operation, saved, file_, runners, run);
    if (run.report.results.empty()) throw InputError("none of the chosen backends has " + operation.key());

    // A replay asks whether the fault is still there, so no waiver hides it.
    run.report.waivers.clear();
    Publisher::note_backends(run.report, runners, config_);
    backends_.require_named(context.catalog, run.report);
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
    subjects_.add_notes({}, run.report);
    return publisher_.finish(run, context, Output::no_new_cases);
  }

 private:
  const Operation& operation_of(const SavedCase& saved, const Catalog& catalog) const {
    try {
      return catalog.operation(saved.operation, saved.number_format);
    } catch (const InputError& error) {
      throw InputError(file_, error.what());
    }
  }

  std::string file_;
  Subjects subjects_;
  BackendOptions backends_;
  ConfigOption config_;
  Publisher publisher_;
};

}  // namespace

Command replay_command() {
  return make_command<Replay>("replay", "Run one saved case again", "replay a.case.json --backend avx2");
}

}  // namespace ulpgate
