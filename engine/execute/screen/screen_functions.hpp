#pragma once

#include <ulpgate/engine/declare/screen_program.hpp>

namespace ulpgate::screen {

/// Whether the screen's loops may use AVX2 and fused multiply-adds.
bool has_wide_vectors();

/// A function of the screen on `count` doubles, rounded up to a multiple of 4. `b` is read if it takes two.
void apply_function(Op op, const double* a, const double* b, double* results, std::size_t count);

}  // namespace ulpgate::screen
