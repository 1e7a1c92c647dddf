// The screen for kernels whose arrays are on the GPU.
#pragma once

#include <memory>

#include <ulpgate/engine/declare/backend.hpp>

namespace ulpgate {

/// `Device::open_screen` for a CUDA device, which must outlive it.
std::shared_ptr<BulkScreen> open_cuda_screen(Device& device);

}  // namespace ulpgate
