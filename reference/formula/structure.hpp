// What `require` and `ensure` can say of a whole matrix, which lies along an array's last two axes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ulpgate::formula {

/// The last two are of each row alone.
enum class Structure : std::uint8_t {
  symmetric,
  hermitian,
  lower,
  upper,
  positive_definite,
  unitary,
  dominant,
  invertible,
  sorted,
  distinct
};

inline constexpr std::array<std::string_view, 10> structure_names{
    "symmetric", "hermitian", "lower",      "upper",  "positive_definite",
    "unitary",   "dominant",  "invertible", "sorted", "distinct"};

constexpr bool is_of_rows(Structure structure) { return structure >= Structure::sorted; }

constexpr std::optional<Structure> structure_named(std::string_view name) {
  for (std::size_t i = 0; i < structure_names.size(); ++i) {
    if (structure_names[i] == name) return static_cast<Structure>(i);
  }
  return std::nullopt;
}

}  // namespace ulpgate::formula
