// Fits a C prototype to a formula, first to declare the operation and then to call the function.
#pragma once

#include <ulpgate/engine/execute/protocol.hpp>
#include <ulpgate/engine/formula/prototype.hpp>
#include <ulpgate/engine/formula/specification.hpp>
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
  /// Of a stride.
  std::size_t axis = 0;

  bool carries_array() const { return of == BoundValue::Of::pointer || of == BoundValue::Of::number; }
};

/// One for each parameter, and then one for the return value. They refer to the arguments. Throws InputError,
/// with a caret and the nearest name, unless each parameter has a meaning and each array is passed once.
std::vector<Match> match_by_name(const Prototype& prototype, const formula::Formula& formula);

/// Sets the format, and the types, strides and constants that a prototype gives a formula. `format` is the
/// one that the user named. Throws InputError, with a caret, where they do not fit each other.
void specify(const Prototype& prototype, std::optional<Format> format, Specification& specification);

/// How to call the function as a kernel of the operation that was declared from that specification.
Binding bind(const Prototype& prototype, const Specification& specification, const Operation& operation);

/// Whether it is one of our BLAS formulas, and so keeps BLAS's conventions.
bool is_blas(const NamedFormula& formula);

/// The format of a formula in which every array has a type.
std::optional<Format> declared_format(const NamedFormula& formula);

}  // namespace ulpgate::derived
