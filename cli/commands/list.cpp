// `ulpgate list`: which backend has which operation, and whether it runs on this machine.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ulpgate/cli/support/subjects.hpp>
#include <ulpgate/engine/files/describe.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// A family's name follows each of its formulas, and a formula of the user's stands alone.
std::string formula_names(const Catalog& catalog) {
  std::map<std::string, std::vector<std::string>> families;
  for (const std::string& name : catalog.names_on_demand) {
    const std::size_t dot = name.find('.');
    std::vector<std::string>& members = families[name.substr(0, dot)];
    if (dot != std::string::npos) members.push_back(name.substr(dot + 1));
  }
  std::string text = "formulas, for kernels of your own\n";
  for (const auto& [family, members] : families)
    text += members.empty()
                ? family + "\n"
                : wrapped(fmt::format("{:<6} {}", family, fmt::join(members, " ")), std::string(7, ' '));
  return text;
}

int run_list(const Job& job, Context& context) {
  const bool lists_all = !job.names_backends();
  Backends chosen = Subjects(job, context.catalog, Subjects::Kernels::bound).backends;
  if (lists_all) {
    for (const Backend& backend : context.catalog.backends) chosen.names.push_back(backend.name);
  }
  const Runners runners = chosen.open(context.catalog);
  std::vector<std::vector<std::string>> operations{{"operation", "format", "backends"}};
  for (const Operation& operation : context.catalog.operations) {
    std::vector<std::string> names;
    for (const auto& runner : runners) {
      if (runner->offers(operation)) names.push_back(printable(runner->name()));
    }
    if (names.empty()) continue;
    operations.push_back(
        {operation.name, std::string(name_of(operation.format)), fmt::format("{}", fmt::join(names, " "))});
  }
  std::vector<std::vector<std::string>> backends{{"backend", "on this machine"}};
  for (const auto& runner : runners) {
    const BackendInfo& info = runner->info();
    const Backend* builtin = context.catalog.find_backend(runner->name());
    const std::string runs = (info.device.empty() ? "runs" : "runs on " + info.device) +
                             (builtin != nullptr && builtin->only_when_named ? ", when named" : "");
    backends.push_back(
        {printable(runner->name()), info.obstacle.empty() ? runs : "does not run: " + info.obstacle});
  }
  fmt::print("{}\n{}", align_columns(operations, "lll"), align_columns(backends, "ll"));
  if (lists_all) fmt::print("\n{}", formula_names(context.catalog));
  return 0;
}

}  // namespace

Command list_command() {
  using enum Job::Part;
  const auto job = std::make_shared<Job>();
  return {"list", "List the operations and backends", "list --plugin ./mine.so",
          job->options({backends, config}), [job](Context& context) { return run_list(*job, context); }};
}

}  // namespace ulpgate
