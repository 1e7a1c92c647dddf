// What a proof needs of a formula: all of its inputs, and a fast screen for their results.
#pragma once

#include <ulpgate/engine/declare/input_space.hpp>
#include <ulpgate/engine/formula/domain.hpp>

namespace ulpgate::derived {

/// The inputs of a pointwise formula, and its screen. The operation has its tolerance already.
InputSpace input_space_of(const FormulaDomain& domain, const Specification& specification,
                          const Operation& operation);

/// Writes the program's steps. Returns why it cannot, or nothing.
std::string compile_screen(const Signature& signature, Element stored, screen::Program& program);

}  // namespace ulpgate::derived
