// Where the kernel's first result turns infinite, zero, NaN or constant, where it changes sign, and where
// its error takes a step. Each is bisected to the last bit.
#pragma once

#include <ulpgate/engine/execute/runner.hpp>
#include <ulpgate/engine/search/input_line.hpp>

namespace ulpgate {

std::vector<FoundCutoffs> find_result_changes(const InputLine& line, Runner& runner);

}  // namespace ulpgate
