// What a BLAS asks and promises where the user says nothing. Each source here has one binding.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/execute/protocol.hpp>

namespace ulpgate::derived {

/// For a prototype: `int` strides keep Fortran's limit on offsets.
void assume_fortran_offsets(const Operation& operation, BackendSource& source);

/// For a standard name: that limit, and negative increments wherever BLAS defines them. For nrm2 it calls the
/// library to learn which rule it follows, and returns a note if that is the older one.
std::string assume_blas_contract(const Catalog& catalog, const Operation& operation, BackendSource& source);

}  // namespace ulpgate::derived
