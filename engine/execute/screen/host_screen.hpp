#pragma once

#include <memory>

#include <ulpgate/engine/execute/bulk.hpp>

namespace ulpgate {

/// For arrays in the host's memory.
std::shared_ptr<BulkScreen> open_host_screen();

}  // namespace ulpgate
