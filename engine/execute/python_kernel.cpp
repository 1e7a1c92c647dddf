#include <ulpgate/engine/execute/python_kernel.hpp>

#include <fmt/format.h>

#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/json.hpp>

namespace ulpgate {

bool is_python_kernel(const std::string& library) { return library.ends_with(".pykernel"); }

PythonKernel read_python_kernel(const std::string& file) {
  auto kernel = decode<PythonKernel>(read_record(file, "command", "a Python kernel"), file);
  if (kernel.command.empty() || kernel.most_workers == 0) throw InputError(file, "starts no worker");
  return kernel;
}

std::vector<std::string> worker_command(const std::string& program,
                                        const std::vector<std::string>& arguments) {
  const bool is_python = arguments.size() == 1 && is_python_kernel(arguments[0]);
  std::vector<std::string> words =
      is_python ? read_python_kernel(arguments[0]).command : std::vector{program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

// The status is the worker's process number, which names the file that it wrote. It is negative for an
// exception, which is a crash as it is in C++.
void explain_python_status(const std::string& file, const CallNotes& notes, Outcome& outcome) {
  const std::int64_t status = notes.broken[static_cast<std::size_t>(Guard::status)].value;
  const std::filesystem::path explanation = fmt::format("{}.workers/{}.fault", file, status);
  for (Fault& fault : outcome.faults) {
    if (fault.kind != fault_kind::status || !std::filesystem::exists(explanation)) continue;
    fault.detail = read_file(explanation, size_limit::mebibyte);
    if (status < 0) fault.kind = fault_kind::crash;
  }
}

}  // namespace ulpgate
