#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpgate {

/// "; nearest: a, b, c", for the end of an error message.
std::string suggest(std::string_view wrong, std::vector<std::string> known);

}  // namespace ulpgate
