// When each kernel and copy of this process ran on the GPU, on whichever stream, as profilers learn it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ulpgate {

struct GpuActivity {
  /// In nanoseconds.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  /// Empty for a copy.
  std::string kernel;
};

/// Starts the trace if need be. Returns why it cannot be had, or nothing.
const std::string& why_no_gpu_trace();

/// What has finished since the last call, in the order of starting.
std::vector<GpuActivity> take_gpu_activities();

}  // namespace ulpgate
