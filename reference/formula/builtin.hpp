// The formulas that ship with the gate, by name.
#pragma once

#include <span>
#include <string_view>

namespace ulpgate::formula {

struct Builtin {
  /// Such as "nn.softmax".
  std::string_view name;
  /// Its first line is a comment that says what it is.
  std::string_view text;
};

/// Sorted by name.
std::span<const Builtin> builtins();

}  // namespace ulpgate::formula
