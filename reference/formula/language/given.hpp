// A formula that only declares, since a reference in code gives its outputs.
#pragma once

#include <ulpgate/reference/formula/language/ensuring.hpp>

namespace ulpgate::formula {

/// Every output is defined as 0. What the passes conclude from that gives way to what `outputs` says.
Program compile_declarations(const Program& blank, std::vector<Statement> statements, Outputs outputs,
                             const Compiler& compile);

}  // namespace ulpgate::formula
