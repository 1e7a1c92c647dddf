// Redraws the line at most ten times a second, and clears it at the end.
#include <ulpgate/cli/support/progress.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

constexpr std::chrono::milliseconds least_interval{100};

}  // namespace

Progress::~Progress() {
  if (!activity_.empty()) std::fputs("\r\x1b[K", stderr);
}

void Progress::show(const std::string& activity, double fraction) {
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  if (!is_terminal) return;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (activity == activity_ && now - last_ < least_interval) return;
  last_ = now;
  activity_ = activity;
  // Unlike fmt::print, this does not throw when the terminal has gone away.
  std::fputs(fmt::format("\r\x1b[K{:3.0f}% {:.70}", 100 * fraction, printable(activity)).c_str(), stderr);
}

}  // namespace ulpgate
