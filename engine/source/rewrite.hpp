// Rewrites a user's source so that it computes with tracked numbers, and compiles as C++.
#pragma once

#include <optional>

#include <ulpgate/engine/source/tokens.hpp>

namespace ulpgate::source {

/// No header declares this name, so the compiler refuses the line that gets it.
inline constexpr std::string_view reads_bytes = "ulpgate_reads_the_bytes_of_a_number";

void rewrite(Tokens& tokens, const Function& entry, bool is_c);

/// Gives a function a name that no system header has declared for built-in numbers, and returns that.
std::string renamed(Tokens& tokens, const std::string& function);

/// The token that names a parameter, if it has a name.
std::optional<std::size_t> name_in(const Tokens& tokens, Stretch parameter);

/// Such as "c1 < 0.004", for the token at which the compiler places a comparison.
std::string comparison_at(const Tokens& tokens, std::size_t number);

}  // namespace ulpgate::source
