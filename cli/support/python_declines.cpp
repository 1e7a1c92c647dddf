// Counts the shapes in the logs of a Python kernel's workers; ulpgate/_timing.py writes those.
#include <ulpgate/cli/support/python_reference.hpp>

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <set>

#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// A kernel that wants multiples of 16 of one size takes more than this.
constexpr double least_share_of_shapes = 1.0 / 32;

std::size_t distinct_lines(const std::string& library, const char* extension) {
  std::set<std::string> lines;
  for (const auto& entry : std::filesystem::directory_iterator(library + ".workers")) {
    if (entry.path().extension() != extension) continue;
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) lines.insert(line);
  }
  return lines.size();
}

}  // namespace

void note_declined_shapes(const Runners& runners, Report& report) {
  for (const auto& runner : runners) {
    const BackendSource& source = runner->source();
    const std::size_t declined = source.interpreter.empty() ? 0 : distinct_lines(source.library, ".declined");
    if (declined == 0) continue;
    const std::size_t shapes = distinct_lines(source.library, ".shapes");
    const std::string text =
        fmt::format("the kernel declined {} of {}", grouped(declined), counted(shapes, "shape"));
    const bool is_nearly_all = static_cast<double>(shapes - declined) <=
                               std::max(least_share_of_shapes * static_cast<double>(shapes), 1.0);
    for (Result& result : report.results) {
      if (result.backend != runner->name()) continue;
      result.reach.obstacle += (result.reach.obstacle.empty() ? "" : "; ") + text;
      if (is_nearly_all) result.untried = text + "; say which it takes, with `require` or `sizes`";
    }
  }
}

}  // namespace ulpgate
