// The names and conventions with which well-known libraries export our built-in formulas.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/protocol.hpp>
#include <ulpgate/engine/formula/specification.hpp>

namespace ulpgate::derived {

/// A function that a library may export for a built-in formula.
struct StandardName {
  std::string symbol;
  std::string prototype;
  Format format = Format::f32;
  /// Added to the plug-in's name, since a library may have a form for each instruction set and accuracy.
  std::string variant;
};

/// C's, libmvec's and SLEEF's names for `math`, CBLAS's for `blas`, and LAPACK's for `linalg`. Empty for any
/// other formula. `exported` is sorted, and only decides which of CBLAS's spellings needs no variant.
std::vector<StandardName> standard_names(const NamedFormula& formula,
                                         const std::vector<std::string>& exported);

/// The same for `linalg`. The prototype of each is its bare name.
std::vector<StandardName> lapack_names(const NamedFormula& formula, const std::vector<std::string>& exported);
/// All but the operation, if the symbol is a routine of LAPACK's for this formula.
std::optional<Binding> bind_lapack(const NamedFormula& formula, const std::string& symbol);

// What a BLAS asks and promises where the user says nothing. Each source here has one binding.

/// For a prototype: `int` strides keep Fortran's limit on offsets.
void assume_fortran_offsets(const Operation& operation, BackendSource& source);

/// For a standard name: that limit, and negative increments wherever BLAS defines them. For nrm2 it calls the
/// library to learn which rule it follows, and returns a note if that is the older one.
std::string assume_blas_contract(const Catalog& catalog, const Operation& operation, BackendSource& source);

}  // namespace ulpgate::derived
