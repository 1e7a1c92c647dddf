// Says what each parameter of a prototype stands for in a formula.
#pragma once

#include <ulpgate/engine/execute/binding.hpp>
#include <ulpgate/engine/formula/prototype.hpp>
#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::derived {

/// What one parameter, or the return value, stands for in a formula.
struct Match {
  /// `pointer` and `number` are both for arrays, by how they are passed.
  BoundValue::Of of = BoundValue::Of::nothing;
  /// Of the size or the array.
  std::string name;
  const Declarator* declarator = nullptr;
  const formula::Array* array = nullptr;

  bool carries_array() const { return of == BoundValue::Of::pointer || of == BoundValue::Of::number; }
};

/// One for each parameter, and then one for the return value. They refer to the arguments. Throws InputError,
/// with a caret and the nearest name, unless each parameter has a meaning and each array is passed once.
std::vector<Match> match_by_name(const Prototype& prototype, const formula::Formula& formula);

}  // namespace ulpgate::derived
