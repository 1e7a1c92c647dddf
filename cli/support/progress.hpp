// One line on standard error that rewrites itself. It stays silent unless that is a terminal. For
// the Python package it writes to a file instead.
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

  /// Every further percentage becomes a line of this file. To be called before any thread shows one.
  static void write_to(const std::string& file);

  /// From any thread.
  void show(const std::string& activity, double fraction);

 private:
  std::mutex mutex_;
  std::chrono::steady_clock::time_point last_;
  std::string activity_;
  int written_percent_ = -1;
};

}  // namespace ulpgate
