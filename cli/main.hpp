#pragma once

// A program with ulpgate's subcommands for your own catalog, as <ulpgate/main.hpp>. Link ulpgate::main.
#include <ulpgate/cli/program.hpp>
