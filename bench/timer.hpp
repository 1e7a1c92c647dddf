// Times kernels against one another, on the host's clock or a device's.
#pragma once

#include <benchmark/benchmark.h>

#include <ulpgate/engine/declare/backend.hpp>

namespace ulpgate {

struct Contender {
  /// <operation>/<format>/<backend>/<size>
  std::string name;
  std::function<void()> run;
  std::size_t items = 0;
  std::size_t bytes = 0;
  /// If set, `run` only enqueues, and the device's own clock times it.
  Device* device = nullptr;
  /// How many runs share one pair of the device's time stamps.
  int batch = 1;
  /// If set, it makes so many calls and times them itself.
  std::function<double(std::size_t calls)> own_seconds;
  /// These run outside the timing: before a repetition, once it has warmed up, and after it.
  std::function<void()> before = [] {};
  std::function<void()> when_warm = [] {};
  std::function<void()> after = [] {};
  /// Goes into the file with each repetition.
  std::function<std::string()> label = [] { return ""; };
};

/// Times groups of contenders on Google Benchmark, with each group's repetitions in random order.
class Timer : private benchmark::BenchmarkReporter {
 public:
  Timer(std::size_t repetitions, double seconds_each);

  void time_together(const std::vector<Contender>& contenders);
  /// Every repetition so far, in Google Benchmark's JSON.
  std::string json() const;

 private:
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    runs_.insert(runs_.end(), runs.begin(), runs.end());
  }

  double seconds_each_;
  std::vector<Run> runs_;
};

}  // namespace ulpgate
