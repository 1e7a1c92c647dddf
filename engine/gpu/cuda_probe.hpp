#pragma once

#include <string>

namespace ulpgate {

/// Why the current GPU cannot load this library's kernels, or nothing.
std::string why_gpu_cannot_load();

}  // namespace ulpgate
