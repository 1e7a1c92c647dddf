#include <ulpgate/cli/program.hpp>
#include <ulpgate/properties/common/families.hpp>

int main(int argc, char** argv) {
  using namespace ulpgate;
  return run_program(argc, argv, builtin_catalog(), {likelihood_command(), smear_command()});
}
