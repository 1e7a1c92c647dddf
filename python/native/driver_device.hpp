#pragma once

#include <ulpgate/engine/declare/backend.hpp>

namespace ulpgate {

/// A GPU through NVIDIA's driver alone, in the context that the frameworks use. Unlike CUDA's runtime, that
/// needs no toolkit to build, and works with a driver of any age. Throws with the reason if there is none.
std::unique_ptr<Device> open_driver_device(int ordinal);

}  // namespace ulpgate
