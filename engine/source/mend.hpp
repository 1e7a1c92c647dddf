// What C allows and C++ does not, mended where the compiler has objected to it.
#pragma once

#include <ulpgate/engine/source/tokens.hpp>

namespace ulpgate::source {

/// Returns whether it knows the compiler's message for that token, and has rewritten the source for it.
bool mend(Tokens& tokens, std::size_t token, std::string_view message);

}  // namespace ulpgate::source
