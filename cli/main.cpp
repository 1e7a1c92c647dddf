// The ulpgate program with the built-in families. A verdict goes on in program.cpp and commands/verify.cpp.
#include <cstdlib>

#include <ulpgate/cli/main.hpp>
#include <ulpgate/properties/common/families.hpp>
#include <ulpgate/properties/mutants/mutants.hpp>

int main(int argc, char** argv) {
  using namespace ulpgate;
  // The wheel's OpenMP runtime would look for a profiler with RTLD_NEXT, which crashes once a plug-in is
  // loaded.
  setenv("OMP_TOOL", "disabled", 0);
  Catalog catalog = builtin_catalog();
  if (argc > 1 && std::string_view(argv[1]) == "mutants") mutants::add_mutants(catalog);
  return run_program(argc, argv, std::move(catalog),
                     {likelihood_command(), smear_command(), mutants_command()});
}
