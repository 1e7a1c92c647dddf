// A GPU through NVIDIA's driver alone, which needs no toolkit to build, and may be of any age.
#pragma once

#include <ulpgate/engine/declare/backend.hpp>

namespace ulpgate {

using ScreenOpener = std::shared_ptr<BulkScreen> (*)(Device&);

/// In the context that CUDA's runtime and the frameworks use, with a stream of its own. Throws with the
/// reason if there is no such GPU.
std::unique_ptr<Device> open_driver_device(int ordinal, ScreenOpener open_screen = nullptr);

/// `Device::open_screen` for a CUDA device, which must outlive it. Only a build with CUDA has it.
std::shared_ptr<BulkScreen> open_cuda_screen(Device& device);

}  // namespace ulpgate
