// `ulpgate check`: judges the outputs that a user has saved beside the inputs from `export`.
#include <ulpgate/cli/support/publish.hpp>
#include <ulpgate/engine/run/exchange.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate {
namespace {

int run_check(Job& job, Context& context) {
  job.take_operation_before_folder();
  Publisher publisher(job);
  const Subjects subjects(job, context.catalog, Subjects::Kernels::unbound);
  Run run = publisher.start_run(subjects.configuration);
  const std::vector<const Operation*> formats = subjects.one_operation();
  check_outputs(formats, job.folder, checked_files, job.thread_count(), run);
  for (Result& result : run.report.results)
    result.selector = "--plugin YOUR_LIBRARY " + subjects.config.selector;
  conclude(run);
  subjects.add_notes(formats, run.report);
  std::erase_if(publisher.baseline.results, [&](const Result& result) {
    return result.backend != checked_files || !is_named_by(result, subjects.filters[0]) ||
           !job.has_format(result.number_format);
  });
  return publisher.finish(run, context);
}

}  // namespace

Command check_command() {
  using enum Job::Part;
  const auto job = std::make_shared<Job>();
  return {"check", "Judge the outputs saved beside exported inputs", "check stout.exp/f64 sweep --out report",
          joined({{{"operation", &job->operation, "", "The operation that was exported"},
                   {"folder", &job->folder, "", "The exported folder, with your outputs saved in it"}},
                  job->options({formula, config, threads, baseline, output})}),
          [job](Context& context) { return run_check(*job, context); }};
}

}  // namespace ulpgate
