// Each question as a task for a worker, and the gate's side of it.
#include <ulpgate/cli/support/kernels.hpp>

#include <dlfcn.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/execute/cpp_runtime.hpp>
#include <ulpgate/engine/execute/worker/inspect_code.hpp>
#include <ulpgate/engine/execute/worker/library_loader.hpp>

namespace ulpgate {
namespace {

constexpr const char* finding_task = "find a library";
constexpr const char* flushing_task = "ask whether a library flushes";
constexpr const char* flushing_export = "ulpgate_flushes_subnormals";

std::string ask_a_worker(const char* task, const std::string& library, const WorkerOptions& options) {
  std::string reply;
  const Ending ending = run_task(options, task, library, reply);
  if (ending.way != Ending::Way::done) throw InputError(library, "while loading, it " + ending.detail);
  return reply;
}

}  // namespace

void add_library_tasks(Catalog& catalog) {
  catalog.tasks[finding_task] = [](const Catalog&, const std::string& name) { return file_of_library(name); };
  catalog.tasks[flushing_task] = [](const Catalog&, const std::string& library) {
    const auto flushes = reinterpret_cast<int (*)()>(dlsym(load_library(library), flushing_export));
    return std::string(flushes() != 0 ? "yes" : "no");
  };
}

std::string library_file(const std::string& library, const std::filesystem::path& folder,
                         const WorkerOptions& options) {
  std::error_code too_long;
  if (library.find('/') != std::string::npos || std::filesystem::exists(folder / library, too_long))
    return folder / library;
  return ask_a_worker(finding_task, library, options);
}

bool says_it_flushes(const std::string& library, const WorkerOptions& options) {
  if (std::ranges::count(exported_names(library), flushing_export) == 0) return false;
  consider_cpp_runtime_of(library);
  return ask_a_worker(flushing_task, library, options) == "yes";
}

}  // namespace ulpgate
