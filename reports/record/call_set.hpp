// A set of a sweep's calls as text. Call i is bit i % 4 of the hexadecimal digit i / 4, and the text ends
// with the last digit that is not 0.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string>
#include <string_view>

namespace ulpgate {
namespace detail {

inline constexpr std::string_view hex_digits = "0123456789abcdef";
inline constexpr std::size_t calls_a_digit = 4;

inline std::size_t digit_at(const std::string& set, std::size_t place) {
  return place < set.size() ? hex_digits.find(set[place]) % hex_digits.size() : 0;
}

inline void add_bits(std::string& set, std::size_t place, std::size_t bits) {
  set.resize(std::max(set.size(), place + 1), '0');
  set[place] = hex_digits[digit_at(set, place) | bits];
}

}  // namespace detail

inline void add_call(std::string& set, std::size_t call) {
  detail::add_bits(set, call / detail::calls_a_digit, std::size_t{1} << (call % detail::calls_a_digit));
}

inline void add_calls(std::string& set, const std::string& other) {
  for (std::size_t place = 0; place < other.size(); ++place)
    detail::add_bits(set, place, detail::digit_at(other, place));
}

/// How many calls of `set` are not in `other`.
inline std::size_t calls_beyond(const std::string& set, const std::string& other) {
  std::size_t calls = 0;
  for (std::size_t place = 0; place < set.size(); ++place)
    calls += std::popcount(detail::digit_at(set, place) & ~detail::digit_at(other, place));
  return calls;
}

}  // namespace ulpgate
