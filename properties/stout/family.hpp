// The stout family: exp(iQ) for SU(3), its coefficients and their derivatives, and a whole smearing step.
#pragma once

#include <ulpgate/device/stout/kernels.hpp>
#include <ulpgate/properties/common/backends.hpp>

namespace ulpgate::stout {

template <class Real>
std::vector<Declared<Kernels<Real>>> declare_operations();

void add_family(Catalog& catalog);

}  // namespace ulpgate::stout
