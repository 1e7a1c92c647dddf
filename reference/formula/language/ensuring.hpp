// Compiles a formula that has `ensure`, by way of formulas that have none.
#pragma once

#include <functional>

#include <ulpgate/reference/formula/language/program.hpp>
#include <ulpgate/reference/formula/language/syntax.hpp>

namespace ulpgate::formula {

/// Checks statements into a program that has only its source and its settings so far, and runs the passes.
using Compiler = std::function<Program(Program, const std::vector<Statement>&)>;

/// In the result, an output that only `ensure` speaks of is defined as 0, and marked as Array::is_free.
Program compile_with_ensured(const Program& blank, const std::vector<Statement>& statements,
                             const Compiler& compile);

}  // namespace ulpgate::formula
