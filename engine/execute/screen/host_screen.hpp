// The screen for kernels whose arrays are in the host's memory.
#pragma once

#include <memory>

#include <ulpgate/engine/execute/bulk.hpp>

namespace ulpgate {

std::shared_ptr<BulkScreen> open_host_screen();

}  // namespace ulpgate
