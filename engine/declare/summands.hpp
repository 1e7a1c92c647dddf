// What decides the rounding error of a sum in any order: how many terms are not zero, how large they are
// together, and whether they all lie on one grid.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {

class Summands {
 public:
  /// A term that is not exactly this double lies on no grid.
  void add(double term, bool is_exact, std::size_t times = 1) {
    if (term == 0 && is_exact) return;
    count_ += times;
    size_ += std::abs(term) * static_cast<double>(times);
    grid_ = is_exact && std::isfinite(term) ? std::fmin(grid_, lowest_bit(term)) : 0;
  }

  std::size_t count() const { return count_; }

  /// Every partial sum is then a multiple of the grid that the accumulator holds, so nothing ever rounds.
  bool is_exact(double unit_roundoff) const { return size_ * unit_roundoff < grid_; }

  /// A term passes through fewer additions than there are terms. Three more roundings are for forming it, and
  /// for a factor outside the sum.
  double error_bound(double unit_roundoff) const {
    return is_exact(unit_roundoff) ? 0 : static_cast<double>(count_ + 2) * unit_roundoff * size_;
  }

 private:
  static double lowest_bit(double term) {
    constexpr int digits = 53;
    int exponent = 0;
    const auto significand =
        static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(term), &exponent), digits));
    return std::ldexp(1.0, exponent - digits + std::countr_zero(significand));
  }

  std::size_t count_ = 0;
  double size_ = 0;
  double grid_ = HUGE_VAL;
};

/// A reduction's `per_item` tells how fine its accumulator is. It is taken as four times coarser, since a
/// budget may rest on errors that mostly cancel.
inline double accumulator_roundoff(const Operation& operation) {
  return 4 * operation.budget.per_item * epsilon(operation.format);
}

/// The budget of a sum whose exact terms add up without rounding. A kernel's own terms may be off the grid by
/// their budget. Adding one then rounds by no more than that again, and by once more at each level of a tree.
inline double exact_sum_budget(double term_budget, double per_item, std::size_t terms) {
  return 2 * term_budget + per_item * static_cast<double>(std::bit_width(terms));
}

}  // namespace ulpgate
