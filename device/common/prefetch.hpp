// Software prefetching, for arrays that the processor does not foresee.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ulpgate {

inline constexpr std::size_t cache_line = 64;

/// Asks for `Bytes` bytes that begin `distance` bytes after `base`. They may lie past the array's end.
template <std::size_t Bytes>
[[gnu::always_inline]] inline void prefetch(const void* base, std::size_t distance) {
#pragma GCC unroll 4
  for (std::size_t at = 0; at < Bytes; at += cache_line)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(base) + distance + at));
}

}  // namespace ulpgate
