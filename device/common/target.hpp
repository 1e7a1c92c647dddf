// The instruction sets that the SIMD kernels are compiled for, from the slowest.
#pragma once

#include <array>
#include <string_view>

namespace ulpgate {

enum class Target { scalar, sse4, avx2, avx512, neon };

inline constexpr std::array all_targets{Target::scalar, Target::sse4, Target::avx2, Target::avx512,
                                        Target::neon};
constexpr std::array<std::string_view, 5> enum_names(Target) {
  return {"scalar", "sse4", "avx2", "avx512", "neon"};
}

bool is_compiled(Target target);
/// Compiled, and this processor runs it.
bool is_supported(Target target);
Target best_target();
/// Throws std::invalid_argument if the target is not supported.
void require_supported(Target target);

}  // namespace ulpgate
