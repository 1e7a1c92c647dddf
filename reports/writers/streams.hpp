// A standard stream that is closed, full or unread must cost no report, and no kernel its pass.
#pragma once

#include <string_view>

namespace ulpgate {

/// Puts /dev/null in the place of a closed stream, whose number the next file would otherwise take, and
/// makes a write that cannot succeed fail instead of ending the process. Workers need it too.
void guard_standard_streams();

/// Prints to standard output. A failure shows only in `flush_output`.
void print_output(std::string_view text);

/// Returns whether all that was printed has been written.
bool flush_output();

}  // namespace ulpgate
