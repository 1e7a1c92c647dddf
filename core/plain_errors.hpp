// What plain evaluations of a reference get wrong in one value. docs/reference/tolerance.md says what they
// are for.
#pragma once

#include <array>
#include <cstddef>

namespace ulpgate {

/// So many runs round at random, and as many really round.
inline constexpr std::size_t plain_runs = 8;

/// Before the result is stored in its output's format.
struct PlainErrors {
  /// The random runs come first.
  std::array<double, 2 * plain_runs> of_run{};
  /// How far truncated operands may move the value, down and up.
  double lowest_drift = 0;
  double highest_drift = 0;
};

}  // namespace ulpgate
