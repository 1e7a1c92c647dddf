// The gate as a program of its own, with all of ulpgate's subcommands.
#include <ulpgate/main.hpp>

#include "sinc.hpp"

int main(int argc, char** argv) { return ulpgate::run_program(argc, argv, sinc_catalog()); }
