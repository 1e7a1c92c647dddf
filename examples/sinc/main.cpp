#include <ulpgate/main.hpp>

#include "sinc.hpp"

int main(int argc, char** argv) { return ulpgate::run_program(argc, argv, sinc_catalog()); }
