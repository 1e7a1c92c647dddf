// A process can have only one C++ runtime: the loader merges the statics of two, and their streams then
// crash. A newer one serves older code too, so workers start with the newest that the gate or any plug-in
// has.
#pragma once

#include <string>

namespace ulpgate {

inline constexpr const char* cpp_runtime_name = "libstdc++.so.6";

/// Call this before starting a worker that will load the library. It runs none of the library's code.
void consider_cpp_runtime_of(const std::string& library);

/// The file that workers must preload, or nothing if the gate's own is the newest.
std::string newer_cpp_runtime();

}  // namespace ulpgate
