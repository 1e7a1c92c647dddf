// Asks the loader which C++ runtime a plug-in would get, and keeps the newest.
#include <ulpgate/engine/execute/cpp_runtime.hpp>

#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/lib-names.h>
#include <link.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <mutex>

#include <ulpgate/engine/execute/worker/inspect_code.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

std::mutex runtime_mutex;
std::string newer_runtime;

// Empty unless the gate has loaded a library of that name.
std::string gates_own(const char* name) {
  link_map* loaded = nullptr;
  void* handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  return handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : "";
}

// From the loader's list, whose lines read "\tNAME => FILE (ADDRESS)". Empty if it has no such line.
std::string runtime_found_for(const std::string& library) {
  const std::string command = fmt::format("{} --list {} 2>/dev/null", shell_word(gates_own(LD_SO)),
                                          shell_word(std::filesystem::absolute(library).string()));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen(command.c_str(), "re"), pclose);
  std::string list;
  for (int letter = 0; pipe && (letter = std::fgetc(pipe.get())) != EOF;) list += static_cast<char>(letter);
  const std::string lead = fmt::format("\t{} => /", cpp_runtime_name);
  if (list.find(lead) == std::string::npos) return "";
  const std::size_t start = list.find(lead) + lead.size() - 1;
  return list.substr(start, list.find(" (0x", start) - start);
}

}  // namespace

void consider_cpp_runtime_of(const std::string& library) {
  const std::string found = runtime_found_for(library);
  const std::scoped_lock lock(runtime_mutex);
  const std::string held = newer_runtime.empty() ? gates_own(cpp_runtime_name) : newer_runtime;
  if (found.empty() || found == held) return;
  // Each release only adds to what it exports.
  if (held.empty() || exported_names(found).size() > exported_names(held).size()) newer_runtime = found;
}

std::string newer_cpp_runtime() {
  const std::scoped_lock lock(runtime_mutex);
  return newer_runtime;
}

}  // namespace ulpgate
