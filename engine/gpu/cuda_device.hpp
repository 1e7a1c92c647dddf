// The GPU of a program that was built with CUDA.
#pragma once

#include <ulpgate/engine/declare/backend.hpp>

namespace ulpgate {

/// The process's CUDA device, with a stream of its own. Throws with the reason if there is none.
Device& cuda_device();

/// Why the current GPU cannot load this library's kernels, or nothing.
std::string why_gpu_cannot_load();

}  // namespace ulpgate
