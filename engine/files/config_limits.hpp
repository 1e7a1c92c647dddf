#pragma once

#include <string>

namespace ulpgate {

/// Throws InputError for TOML with a key of too many dotted parts, or with too long a name or string.
/// The parser recurses once for each part, so this must come before it.
void check_config_limits(std::string_view text, const std::string& file);

}  // namespace ulpgate
