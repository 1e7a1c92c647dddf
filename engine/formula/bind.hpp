// Fits a C prototype to a formula, first to declare the operation and then to call the function.
#pragma once

#include <ulpgate/engine/execute/binding.hpp>
#include <ulpgate/engine/formula/prototype.hpp>
#include <ulpgate/engine/formula/specification.hpp>

namespace ulpgate::derived {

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
