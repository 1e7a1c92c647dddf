#pragma once

#include <ulpgate/engine/declare/backend.hpp>

namespace ulpgate {

/// `Device::reserve` on the current CUDA device. Any touch outside the parts' pages is an illegal access.
std::shared_ptr<std::byte> reserve_on_gpu(std::size_t bytes, std::span<const ByteRange> parts);

}  // namespace ulpgate
