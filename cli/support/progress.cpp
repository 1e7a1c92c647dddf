// Redraws the line at most ten times a second, and clears it at the end.
#include <ulpgate/cli/support/progress.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

constexpr std::chrono::milliseconds least_interval{100};

std::string& progress_file() {
  static std::string file;
  return file;
}

}  // namespace

void Progress::write_to(const std::string& file) { progress_file() = file; }

Progress::~Progress() {
  if (!activity_.empty()) std::fputs("\r\x1b[K", stderr);
}

void Progress::show(const std::string& activity, double fraction) {
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const std::string& file = progress_file();
  if (!is_terminal && file.empty()) return;
  const std::scoped_lock lock(mutex_);
  if (!file.empty()) {
    // Threads finish their calls out of order.
    const auto percent = static_cast<int>(100 * fraction);
    if (percent > written_percent_) std::ofstream(file, std::ios::app) << percent << '\n';
    written_percent_ = std::max(written_percent_, percent);
    return;
  }
  const auto now = std::chrono::steady_clock::now();
  if (activity == activity_ && now - last_ < least_interval) return;
  last_ = now;
  activity_ = activity;
  // Unlike fmt::print, this does not throw when the terminal has gone away.
  std::fputs(fmt::format("\r\x1b[K{:3.0f}% {:.70}", 100 * fraction, printable(activity)).c_str(), stderr);
}

}  // namespace ulpgate
