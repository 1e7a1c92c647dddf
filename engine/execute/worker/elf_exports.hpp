// What can be learnt of a shared library without loading it.
#pragma once

#include <string>
#include <vector>

namespace ulpgate {

/// The names that a shared library defines and exports.
std::vector<std::string> exported_names(const std::string& library);

/// Differs between two builds of a library, and is the same for two copies of one.
std::string digest_of_library(const std::string& library);

}  // namespace ulpgate
