// Takes the build's facts from CMake, and the processor's name from /proc/cpuinfo.
#include <ulpgate/reports/record/record.hpp>

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <fstream>

#include "build_facts.hpp"

namespace ulpgate {
namespace {

std::string processor_name() {
  std::ifstream facts("/proc/cpuinfo");
  std::string name;
  for (std::string line; std::getline(facts, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    const std::string key = line.substr(0, line.find('\t'));
    if (key == "model name") name.insert(0, line.substr(colon + 2));
    // A virtual machine's model name often leaves out the generation.
    if (key == "cpu family" || key == "model" || key == "CPU part")
      name += fmt::format(", {} {}", key, line.substr(colon + 2));
  }
  utsname system{};
  uname(&system);
  return name.empty() || name[0] == ',' ? system.machine + name : name;
}

}  // namespace

Provenance current_provenance() {
  return {.version = build_version,
          .commit = build_commit,
          .compiler = build_compiler,
          .flags = build_flags,
          .processor = processor_name(),
          .date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
}

}  // namespace ulpgate
