#pragma once

#include <ulpgate/engine/declare/backend.hpp>

namespace ulpgate {

/// The process's CUDA device, with a stream of its own. Throws with the reason if there is none.
Device& cuda_device();

}  // namespace ulpgate
