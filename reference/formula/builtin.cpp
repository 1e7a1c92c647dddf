// CMake turns the files in reference/formulas/ into this table.
#include <ulpgate/reference/formula/builtin.hpp>

namespace ulpgate::formula {

std::span<const Builtin> builtins() {
  static constexpr Builtin all[] = {
#include "builtin_formulas.inc"
  };
  return all;
}

}  // namespace ulpgate::formula
