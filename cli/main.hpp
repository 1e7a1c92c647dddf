// A program with ulpgate's subcommands for your own catalog, as <ulpgate/main.hpp>. Link ulpgate::main.
#pragma once

#include <ulpgate/cli/program.hpp>
