// How many cores and how much memory the gate may use, and a loop that spreads over those cores.
#pragma once

#include <cstddef>
#include <functional>

#include <ulpgate/engine/support/cgroup.hpp>

namespace ulpgate {

/// How many threads to use on `cores` cores, and at least one.
std::size_t threads_within(const CgroupLimits& limits, std::size_t cores);

/// The cores that this process can keep busy, which a container or a batch system may have limited.
std::size_t usable_cores();
/// The machine's memory in bytes, or as much of it as this process may use.
std::size_t usable_memory();

/// Calls `work(index, thread)` for each index below `count`, handing them out in order.
/// The first exception stops the handing out, and is thrown again here.
void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace ulpgate
