// Times kernels against one another, on the host's clock or a device's.
#pragma once

#include <benchmark/benchmark.h>

#include <ulpgate/bench/gpu_stopwatch.hpp>
#include <ulpgate/bench/suite.hpp>

namespace ulpgate {

/// Times a function that calls a kernel so many times.
using TimeCalls = std::function<void(const std::function<void(std::size_t count)>& calls)>;

struct Contender {
  /// <operation>/<format>/<backend>/<size>
  std::string name;
  std::function<void()> run;
  std::size_t items = 0;
  std::size_t bytes = 0;
  /// If set, `run` only enqueues, and the device's own clock times it.
  Device* device = nullptr;
  /// Set if a run does more than call the kernel. It makes one run, and has only the calls timed.
  std::function<void(const TimeCalls&)> run_timing_calls;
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
  explicit Timer(const BenchRequest& request);

  void time_together(const std::vector<Contender>& contenders);
  /// Adds every repetition so far, and what could not be timed.
  void write_to(BenchReply& reply) const;

 private:
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    runs_.insert(runs_.end(), runs.begin(), runs.end());
  }
  void measure(benchmark::State& state, const Contender& contender);
  void measure_on_gpu(benchmark::State& state, const Contender& contender);

  double seconds_each_;
  GpuStopwatch stopwatch_;
  std::string obstacle_;
  std::vector<Run> runs_;
};

}  // namespace ulpgate
