// The rounding mode, flush-to-zero and the exception masks, without the sticky flags.
#pragma once

#include <cfenv>
#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace ulpgate {

inline std::uint64_t floating_point_state() {
#ifdef __x86_64__
  return (_mm_getcsr() & 0xffc0U) | static_cast<std::uint64_t>(std::fegetround()) << 32U;
#else
  femode_t mode{};
  fegetmode(&mode);
  return static_cast<std::uint64_t>(mode);
#endif
}

}  // namespace ulpgate
