// Each call is enqueued while its stream is held, so the host's pace leaves no gaps between its kernels. A
// tick follows it, which marks the call's end in the trace and measures the clock.
#include <ulpgate/bench/gpu_stopwatch.hpp>

#include <ulpgate/bench/gpu_kernels.hpp>
#include <ulpgate/bench/gpu_trace.hpp>
#include <ulpgate/bench/timings.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/gpu/driver.hpp>

namespace ulpgate {
namespace {

// A call that waits for the GPU waits for the hold too, so that is kept short.
constexpr double least_hold = 300e-6;
constexpr double hold_over_launch = 3;
constexpr double longest_steady_tick = 1.03;
constexpr std::array<int, 3> milliseconds_to_cool{25, 50, 100};

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

std::vector<GpuStopwatch::Sample> GpuStopwatch::take_samples(Device& device,
                                                             const std::function<void()>& call) const {
  const GpuKernels& kernels = GpuKernels::on(device);
  const auto first = std::chrono::steady_clock::now();
  call();
  const double hold_seconds = least_hold + hold_over_launch * std::min(seconds_since(first), seconds_);
  device.synchronize();
  take_gpu_activities();

  std::vector<Sample> samples;
  for (const auto start = std::chrono::steady_clock::now();
       samples.empty() || seconds_since(start) < seconds_;) {
    if (starts_cold_) kernels.evict();
    device.synchronize();
    {
      const StreamHold hold(device.stream(), hold_seconds);
      const auto launch = std::chrono::steady_clock::now();
      call();
      const double on_the_host = seconds_since(launch);
      // The stream is idle only if the call has waited for it.
      const bool has_waited = hold.has_expired() && try_driver("cuStreamQuery", device.stream()) == 0;
      samples.push_back(
          {.launch_seconds = on_the_host - (has_waited ? hold_seconds : 0), .has_waited = has_waited});
    }
    device.synchronize();
    kernels.tick();
  }
  device.synchronize();

  auto sample = samples.begin();
  std::uint64_t first_start = 0;
  for (const GpuActivity& activity : take_gpu_activities()) {
    if (activity.kernel == GpuKernels::evict_name || sample == samples.end()) continue;
    if (activity.kernel != GpuKernels::tick_name) {
      if (first_start == 0) first_start = activity.start;
      sample->seconds = std::max(sample->seconds, 1e-9 * static_cast<double>(activity.end - first_start));
      continue;
    }
    sample->tick_seconds = 1e-9 * static_cast<double>(activity.end - activity.start);
    if (sample->has_waited) sample->launch_seconds = std::max(0.0, sample->launch_seconds - sample->seconds);
    // With no work on the GPU, the host's time is all there is.
    if (first_start == 0) sample->seconds = sample->launch_seconds;
    first_start = 0;
    ++sample;
  }
  if (sample != samples.end())
    throw InputError("the GPU's trace has gaps; a kernel cannot be timed while a profiler is running");
  return samples;
}

GpuReading GpuStopwatch::read(Device& device, const std::function<void()>& call) {
  const auto is_slowed = [this](const Sample& sample) {
    return sample.tick_seconds > longest_steady_tick * shortest_tick_;
  };
  GpuReading reading;
  std::vector<Sample> samples;
  for (std::size_t pauses = 0;; ++pauses) {
    samples = take_samples(device, call);
    for (const Sample& sample : samples) shortest_tick_ = std::min(shortest_tick_, sample.tick_seconds);
    reading.is_throttled = std::ranges::all_of(samples, is_slowed);
    // If pauses did not help the last time, they will not now.
    if (!reading.is_throttled || was_throttled_ || pauses == milliseconds_to_cool.size()) break;
    reading.discarded_calls += samples.size();
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds_to_cool.at(pauses)));
  }
  was_throttled_ = reading.is_throttled;
  if (!reading.is_throttled) reading.discarded_calls += std::erase_if(samples, is_slowed);
  reading.seconds = median_of(mapped(samples, &Sample::seconds));
  reading.launch_seconds = median_of(mapped(samples, &Sample::launch_seconds));
  reading.clock_hz = GpuKernels::cycles_of_a_tick / median_of(mapped(samples, &Sample::tick_seconds));
  return reading;
}

}  // namespace ulpgate
