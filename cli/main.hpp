// A program with ulpgate's subcommands, for our catalog or yours, as <ulpgate/main.hpp>. Link ulpgate::main.
#pragma once

#include <ulpgate/cli/support/command.hpp>

namespace ulpgate {

/// The whole `ulpgate` program for a catalog's operations. Call it first in `main`, and return its result:
/// worker processes come through here too.
int run_program(int argc, char** argv, Catalog catalog, std::vector<Command> more_commands = {});

}  // namespace ulpgate
