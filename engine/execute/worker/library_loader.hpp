// Loads plug-ins, each with libraries of its own.
#pragma once

#include <string>

namespace ulpgate {

/// Loads a library with the others that a program linked to it would get, and returns a handle for `dlsym`.
/// The gate's own calls stay bound as they were. Only workers may call this. Throws InputError if it fails.
void* load_library(const std::string& library);

/// The file that the loader finds for a name such as "libm.so.6". It loads it, so only workers may call this.
std::string file_of_library(const std::string& name);

}  // namespace ulpgate
