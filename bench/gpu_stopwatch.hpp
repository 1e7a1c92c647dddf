// Times calls on a GPU one by one: from the start of a call's first work, on any stream, to the end of its
// last.
#pragma once

#include <limits>

#include <ulpgate/engine/declare/backend.hpp>

namespace ulpgate {

/// Medians over the calls that count.
struct GpuReading {
  double seconds = 0;
  /// What a call takes on the host, other than waiting for the GPU.
  double launch_seconds = 0;
  double clock_hz = 0;
  /// Those that ran while the clock was slowed.
  std::size_t discarded_calls = 0;
  /// The clock stayed slow, so such calls had to count.
  bool is_throttled = false;
};

class GpuStopwatch {
 public:
  /// It makes at least one call for a reading, and goes on for `seconds`.
  GpuStopwatch(double seconds, bool starts_cold) : seconds_(seconds), starts_cold_(starts_cold) {}

  GpuReading read(Device& device, const std::function<void()>& call);

 private:
  struct Sample {
    double seconds = 0;
    double launch_seconds = 0;
    double tick_seconds = 0;
    /// The call outlasted its hold. Its launch then includes the GPU's own time.
    bool has_waited = false;
  };

  std::vector<Sample> take_samples(Device& device, const std::function<void()>& call) const;

  double seconds_;
  bool starts_cold_;
  double shortest_tick_ = std::numeric_limits<double>::infinity();
  bool was_throttled_ = false;
};

}  // namespace ulpgate
