// Operations of two integers on many lanes at once, as reshapes and packed arrays need them.
#pragma once

#include <bit>

#include <ulpgate/reference/formula/evaluate/lanes.hpp>
#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::formula {

/// No integer in a lane is larger, so a double holds each, and no sum of two overflows.
inline constexpr double largest_in_lanes = 0x1p52;

/// Leaves the results in `a`. Returns false for an operation that lanes lack, or if a result is too large or
/// has no value.
inline bool combine_integers(const Node& node, PerLane<std::int64_t>& a, const PerLane<std::int64_t>& b,
                             std::size_t count) {
  using Integer = std::int64_t;
  constexpr auto largest = static_cast<Integer>(largest_in_lanes);
  static constexpr Integer none = 2 * largest;
  constexpr Integer longest_shift = 52;
  const auto each = [&](auto operation) {
    bool fits = true;
    for (std::size_t lane = 0; lane < count; ++lane)
      fits &= std::abs(a[lane] = operation(a[lane], b[lane])) <= largest;
    return fits;
  };
  const auto times = [](Integer x, Integer y) {
    return std::abs(static_cast<double>(x) * static_cast<double>(y)) <= largest_in_lanes ? x * y : none;
  };
  const auto quotient = [](Integer x, Integer y) {
    if (y > 0 && (y & (y - 1)) == 0) return x >> std::countr_zero(static_cast<std::uint64_t>(y));
    return x / y - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0);
  };
  switch (node.op) {
    case Op::add: return each([](Integer x, Integer y) { return x + y; });
    case Op::subtract: return each([](Integer x, Integer y) { return x - y; });
    case Op::multiply: return each(times);
    case Op::max: return each([](Integer x, Integer y) { return std::max(x, y); });
    case Op::min: return each([](Integer x, Integer y) { return std::min(x, y); });
    case Op::quotient: return each([&](Integer x, Integer y) { return y == 0 ? none : quotient(x, y); });
    case Op::modulo:
      return each([&](Integer x, Integer y) { return y == 0 ? none : x - quotient(x, y) * y; });
    case Op::function: break;
    default: return false;
  }
  switch (node.function) {
    case Function::bit_and: return each([](Integer x, Integer y) { return x & y; });
    case Function::bit_or: return each([](Integer x, Integer y) { return x | y; });
    case Function::bit_xor: return each([](Integer x, Integer y) { return x ^ y; });
    case Function::shift_left:
      return each([&](Integer x, Integer y) {
        return y < 0 || y > longest_shift ? none : times(x, Integer{1} << y);
      });
    case Function::shift_right:
      return each([](Integer x, Integer y) { return y < 0 || y > longest_shift ? none : x >> y; });
    default: return false;
  }
}

}  // namespace ulpgate::formula
