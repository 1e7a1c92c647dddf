// Reads the lines of /proc that give kilobytes by name.
#include <ulpgate/engine/support/memory_use.hpp>

#include <algorithm>
#include <fstream>
#include <string>

#include <ulpgate/engine/support/parallel.hpp>

namespace ulpgate {
namespace {

std::size_t bytes_in_proc(const char* file, const std::string& name) {
  constexpr std::size_t kilobyte = 1024;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(name)) return kilobyte * std::stoull(line.substr(name.size()));
  }
  return 0;
}

}  // namespace

std::size_t available_memory() {
  return std::min(usable_memory(), bytes_in_proc("/proc/meminfo", "MemAvailable:"));
}

PeakMemory::PeakMemory() : start_(bytes_in_proc("/proc/self/status", "VmRSS:")) {
  std::ofstream("/proc/self/clear_refs") << "5";
}

std::size_t PeakMemory::growth() const {
  return std::max(bytes_in_proc("/proc/self/status", "VmHWM:"), start_) - start_;
}

}  // namespace ulpgate
