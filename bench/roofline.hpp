// What the hardware allows for a workload, as contenders that are timed beside its kernels.
#pragma once

#include <ulpgate/bench/suite.hpp>
#include <ulpgate/bench/timer.hpp>
#include <ulpgate/bench/workload.hpp>

namespace ulpgate {

/// Copies `bytes` within the GPU, half read and half written.
std::function<void()> copy_on_gpu(Device& device, std::size_t bytes);

/// Adds the ceilings if the request wants them, and times all on this workload.
void time_beside_ceilings(const Operation& operation, Workload& load, const BenchRequest& request,
                          std::vector<Contender> contenders, Timer& timer);

}  // namespace ulpgate
