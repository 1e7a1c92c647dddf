// One line on standard error that rewrites itself. It stays silent unless that is a terminal.
#pragma once

#include <chrono>
#include <mutex>
#include <string>

namespace ulpgate {

class Progress {
 public:
  Progress() = default;
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// From any thread.
  void show(const std::string& activity, double fraction);

 private:
  std::mutex mutex_;
  std::chrono::steady_clock::time_point last_;
  std::string activity_;
};

}  // namespace ulpgate
