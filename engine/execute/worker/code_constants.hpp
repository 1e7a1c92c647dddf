// Numbers that the function at `code` may compare its inputs with, the likeliest first. The same build
// always gives the same list. Most of them are no cut-offs, and some are no constants at all.
#pragma once

#include <vector>

namespace ulpgate {

std::vector<double> constants_near(const void* code, bool as_doubles);

}  // namespace ulpgate
