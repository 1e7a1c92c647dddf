// Serves as a worker or judges the catalog, whichever this process was started for.
#include <ulpgate/engine/run/embedded.hpp>

#include <ulpgate/engine/execute/worker/serve.hpp>
#include <ulpgate/reports/record/record.hpp>
#include <ulpgate/reports/record/shortage.hpp>
#include <ulpgate/reports/writers/folder.hpp>
#include <ulpgate/reports/writers/streams.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {

EmbeddedRun run_embedded(const std::vector<std::string>& worker_arguments, const Catalog& catalog,
                         const VerifyOptions& options) {
  guard_standard_streams();
  serve_if_worker(catalog);
  try {
    Run run{
        verify(catalog.select({}), open_runners(catalog, {}, {}, {.arguments = worker_arguments}), options)};
    if (run.report.verdict == Status::pass) return {true, terminal_report(run.report)};
    run.report.provenance = current_provenance();
    // A test runner has no replay command.
    const std::optional<std::filesystem::path> folder = write_run_aside(run, "");
    return {false, "\n" + terminal_report(run.report) +
                       (folder ? "The report and its cases are in " + folder->string() : "")};
  } catch (const std::exception& error) {
    return {false, message_of(error)};
  }
}

}  // namespace ulpgate
