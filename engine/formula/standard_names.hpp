// The names under which well-known libraries export our built-in formulas.
#pragma once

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

/// C's, libmvec's and SLEEF's names for `math`, and CBLAS's for `blas`. Empty for any other formula.
/// `exported` is sorted, and only decides which of CBLAS's spellings needs no variant.
std::vector<StandardName> standard_names(const NamedFormula& formula,
                                         const std::vector<std::string>& exported);

}  // namespace ulpgate::derived
