// Counts in whole blocks, for padding, tiles and launches.
#pragma once

#include <cstddef>

namespace ulpgate {

/// How many blocks it takes to hold `n` things.
constexpr std::size_t blocks_for(std::size_t n, std::size_t per_block) {
  return (n + per_block - 1) / per_block;
}

constexpr std::size_t round_up(std::size_t value, std::size_t unit) { return blocks_for(value, unit) * unit; }

}  // namespace ulpgate
