// What can be learnt of a library or a kernel without running it.
#pragma once

#include <string>
#include <vector>

namespace ulpgate {

/// The names that a shared library defines and exports.
std::vector<std::string> exported_names(const std::string& library);

/// Differs between two builds of a library, and is the same for two copies of one.
std::string digest_of_library(const std::string& library);

/// Numbers that the function at `code` may compare its inputs with, the likeliest first. The same build
/// always gives the same list. Most of them are no cut-offs, and some are no constants at all.
std::vector<double> constants_near(const void* code, bool as_doubles);

}  // namespace ulpgate
