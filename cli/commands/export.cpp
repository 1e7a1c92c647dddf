// `ulpgate export`: writes a sweep's inputs as .npy files, for a kernel that the gate cannot call.
#include <fmt/format.h>

#include <ulpgate/cli/support/subjects.hpp>
#include <ulpgate/engine/run/exchange.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/writers/ownership.hpp>

namespace ulpgate {
namespace {

std::string same_operation(const Job& job) {
  return (job.operations.empty() ? "" : shell_word(job.operations[0]) + " ") +
         (job.formula.empty() ? "" : "--formula " + shell_word(job.formula) + " ") +
         (job.reference.empty() ? "" : "--reference " + shell_word(job.reference) + " ") +
         (job.cflags.empty() ? "" : "--cflags=" + shell_word(job.cflags) + " ") +
         (job.format.empty() ? "" : "--format " + job.format + " ");
}

int run_export(Job& job, Context& context) {
  job.take_operation_before_folder();
  const std::vector<const Operation*> formats =
      Subjects(job, context.catalog, Subjects::Kernels::unbound).one_operation();
  const FolderLock lock(job.folder);
  const std::size_t calls = export_sweeps(formats, job.verify_options(), job.folder);
  fmt::print("Wrote {} to {}, one a folder. Beside the inputs in each, save:\n", counted(calls, "call"),
             printable(job.folder));
  for (const Operation* operation : formats) {
    fmt::print("  under {}:", name_of(operation->format));
    for (const ArrayId id : operation->arrays_of(Role::output)) fmt::print(" {}.npy", (*operation)[id].name);
    fmt::print("\n");
  }
  fmt::print("Then run: {} check {}{}\n", shell_word(context.program), same_operation(job),
             shell_word(job.folder));
  return 0;
}

}  // namespace

Command export_command() {
  using enum Job::Part;
  const auto job = std::make_shared<Job>();
  return {"export", "Write an operation's sweep as .npy files", "export stout.exp/f64 sweep",
          joined({{{"operation", &job->operation, "", "As in stout.exp, or stout.exp/f32 for one format"},
                   {"folder", &job->folder, "", "A new or empty folder"}},
                  job->options({formula, effort, seed, config})}),
          [job](Context& context) { return run_export(*job, context); }};
}

}  // namespace ulpgate
