// Registers each contender with Google Benchmark, and keeps the repetitions that it reports.
#include <ulpgate/bench/timer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <sstream>

#include <ulpgate/bench/gpu_trace.hpp>
#include <ulpgate/engine/execute/worker/serve.hpp>

namespace ulpgate {

void Timer::measure_on_gpu(benchmark::State& state, const Contender& contender) {
  GpuReading reading;
  const TimeCalls time = [&](const auto& calls) {
    reading = stopwatch_.read(*contender.device, [&] { calls(1); });
  };
  contender.run_timing_calls ? contender.run_timing_calls(time) : time([&](std::size_t) { contender.run(); });
  // A kernel that failed has no time and gets no figure, but its rates must be numbers.
  while (state.KeepRunning()) state.SetIterationTime(std::max(reading.seconds, 1e-9));
  state.counters = {{"launch_seconds", reading.launch_seconds},
                    {"clock_hz", reading.clock_hz},
                    {"discarded_calls", static_cast<double>(reading.discarded_calls)},
                    {"throttled", reading.is_throttled ? 1 : 0}};
}

void Timer::measure(benchmark::State& state, const Contender& contender) {
  contender.before();
  {
    // Another contender has had the caches since this one last ran.
    const KernelWatch watch;
    contender.run();
    if (contender.device != nullptr) contender.device->synchronize();
  }
  contender.when_warm();
  if (contender.device != nullptr) {
    measure_on_gpu(state, contender);
  } else if (contender.run_timing_calls) {
    while (state.KeepRunningBatch(state.max_iterations)) {
      std::chrono::duration<double> taken{1e-9};
      contender.run_timing_calls([&](const auto& calls) {
        const auto start = std::chrono::steady_clock::now();
        calls(static_cast<std::size_t>(state.max_iterations));
        taken = std::chrono::steady_clock::now() - start;
      });
      state.SetIterationTime(taken.count());
    }
  } else {
    while (state.KeepRunning()) contender.run();
  }
  contender.after();
  state.SetLabel(contender.label());
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(contender.items));
  if (contender.bytes > 0)
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(contender.bytes));
}

Timer::Timer(const BenchRequest& request)
    : seconds_each_(request.seconds), stopwatch_(request.seconds, request.starts_cold) {
  // Google Benchmark keeps the first of them.
  static std::vector<std::string> words{"ulpgate", "--benchmark_enable_random_interleaving=true", ""};
  words.back() = fmt::format("--benchmark_repetitions={}", request.repetitions);
  std::vector<char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  auto count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data());
}

void Timer::time_together(const std::vector<Contender>& contenders) {
  bool has_any = false;
  for (const Contender& contender : contenders) {
    if (contender.device != nullptr && !why_no_gpu_trace().empty()) {
      obstacle_ = "nothing was timed on the GPU: " + why_no_gpu_trace();
      continue;
    }
    has_any = true;
    auto* registered = benchmark::RegisterBenchmark(
        contender.name.c_str(), [this, &contender](benchmark::State& state) { measure(state, contender); });
    // Not by its flag, for which version 1.8 and later want a unit that earlier ones refuse.
    contender.device != nullptr ? registered->Iterations(1) : registered->MinTime(seconds_each_);
    contender.device != nullptr || contender.run_timing_calls ? registered->UseManualTime()
                                                              : registered->UseRealTime();
  }
  if (has_any) benchmark::RunSpecifiedBenchmarks(this);
  benchmark::ClearRegisteredBenchmarks();
}

void Timer::write_to(BenchReply& reply) const {
  std::vector<Run> runs = runs_;
  std::erase_if(runs, [](const Run& run) { return run.run_type == Run::RT_Aggregate; });
  for (Run& run : runs) run.run_name.time_type = run.run_name.min_time = run.run_name.iterations = "";
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  reporter.ReportContext(Context());
  reporter.ReportRuns(runs);
  reporter.Finalize();
  reply.json = text.str();
  reply.obstacle = obstacle_;
}

}  // namespace ulpgate
