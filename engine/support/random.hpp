// Hashing and random draws that give one seed the same cases on every machine.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include <ulpgate/core/format.hpp>

namespace ulpgate {

/// A 64-bit hash step: SplitMix64's finaliser over both arguments.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  std::uint64_t z = (hash ^ value) + 0x9e3779b97f4a7c15U + (value << 32U | value >> 32U) * 3;
  z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31U);
}

std::uint64_t mix(std::uint64_t hash, std::string_view text);

/// The random choices of one case. The standard library's distributions differ between
/// implementations, which would give one seed different cases on different machines.
class Random {
 public:
  explicit Random(std::uint64_t key, std::uint64_t index = 0) : state_(mix(key, index)), index_(index) {}

  /// Counts a region's cases from 0, for generators that enumerate.
  std::uint64_t index() const { return index_; }

  std::uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15U, 0); }
  std::size_t below(std::size_t limit) { return bits() % limit; }
  bool chance(double probability) { return uniform(0, 1) < probability; }
  double sign() { return (bits() & 1U) != 0 ? -1 : 1; }

  double uniform(double low, double high) {
    const double fraction = static_cast<double>(bits() >> 11U) * 0x1p-53;
    return low * (1 - fraction) + high * fraction;
  }
  /// Evenly spread in the logarithm, between two positive ends.
  double logarithmic(double low, double high);
  double gaussian();
  /// Every value of the format between the ends is equally likely.
  double bit_pattern(Format format, double low, double high);
  /// Zeros, ones, the ends of the normal and subnormal ranges, and their neighbours. Always finite.
  double special(Format format);

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  void fill_uniform(std::span<double> values, double low, double high) {
    for (double& value : values) value = uniform(low, high);
  }
  void fill_gaussian(std::span<double> values, double deviation);

 private:
  std::uint64_t state_;
  std::uint64_t index_;
};

}  // namespace ulpgate
