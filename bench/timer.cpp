// Registers each contender with Google Benchmark, and keeps the repetitions that it reports.
#include <ulpgate/bench/timer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include <ulpgate/engine/execute/worker/serve.hpp>

namespace ulpgate {
namespace {

void measure(benchmark::State& state, const Contender& contender) {
  contender.before();
  {
    // Another contender has had the caches since this one last ran.
    const KernelWatch watch;
    contender.run();
    if (contender.device != nullptr) contender.device->synchronize();
  }
  contender.when_warm();
  while (contender.own_seconds && state.KeepRunningBatch(state.max_iterations))
    state.SetIterationTime(contender.own_seconds(static_cast<std::size_t>(state.max_iterations)));
  while (!contender.own_seconds && state.KeepRunning()) {
    if (contender.device == nullptr) {
      contender.run();
      continue;
    }
    const double seconds = contender.device->seconds([&] {
      for (int i = 0; i < contender.batch; ++i) contender.run();
    });
    state.SetIterationTime(seconds / contender.batch);
  }
  contender.after();
  state.SetLabel(contender.label());
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(contender.items));
  if (contender.bytes > 0)
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(contender.bytes));
}

}  // namespace

Timer::Timer(std::size_t repetitions, double seconds_each) : seconds_each_(seconds_each) {
  // Google Benchmark keeps the first of them.
  static std::vector<std::string> words{"ulpgate", "--benchmark_enable_random_interleaving=true", ""};
  words.back() = fmt::format("--benchmark_repetitions={}", repetitions);
  std::vector<char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  auto count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data());
}

void Timer::time_together(const std::vector<Contender>& contenders) {
  if (contenders.empty()) return;
  for (const Contender& contender : contenders) {
    auto* registered = benchmark::RegisterBenchmark(
        contender.name.c_str(), [&contender](benchmark::State& state) { measure(state, contender); });
    // Not by its flag, for which version 1.8 and later want a unit that earlier ones refuse.
    registered->MinTime(seconds_each_);
    contender.device != nullptr || contender.own_seconds ? registered->UseManualTime()
                                                         : registered->UseRealTime();
  }
  benchmark::RunSpecifiedBenchmarks(this);
  benchmark::ClearRegisteredBenchmarks();
}

std::string Timer::json() const {
  std::vector<Run> runs = runs_;
  std::erase_if(runs, [](const Run& run) { return run.run_type == Run::RT_Aggregate; });
  for (Run& run : runs) run.run_name.time_type = run.run_name.min_time = "";
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  reporter.ReportContext(Context());
  reporter.ReportRuns(runs);
  reporter.Finalize();
  return text.str();
}

}  // namespace ulpgate
