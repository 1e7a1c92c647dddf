// Runs work that calls a declaration's own code, which unlike a kernel runs inside the gate. If that code
// throws, this throws InputError naming `operation`. If it crashes, the program says so and exits 2.
#pragma once

#include <functional>
#include <string>

namespace ulpgate {

void blaming_declaration(const std::string& operation, const std::function<void()>& work);

}  // namespace ulpgate
