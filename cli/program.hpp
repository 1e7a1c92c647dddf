// The ulpgate program as a function, for our catalog or for a user's own.
#pragma once

#include <ulpgate/cli/support/command.hpp>

namespace ulpgate {

/// The whole `ulpgate` program for a catalog's operations. Call it first in `main`, and return its result:
/// worker processes come through here too.
int run_program(int argc, char** argv, Catalog catalog, std::vector<Command> more_commands = {});

}  // namespace ulpgate
