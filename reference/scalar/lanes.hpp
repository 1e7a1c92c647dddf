// The plain runs of a scalar reference. Its loops hide their sums, so each value knows the additions that
// made it, and gains the errors that a kernel may make by adding in another order.
#pragma once

#include <ulpgate/reference/formula/numbers/plain.hpp>

namespace ulpgate::scalar {

using formula::Rough;

struct Lanes {
  /// Its `terms` counts the additions, and its `total` the sizes of what they added.
  formula::Plain plain;
  /// Names that sum. With 0 it is none, and so a single term.
  std::uint32_t sum = 0;
  /// Names this value, unless it is a constant, and the two that were last added to make it.
  std::uint32_t name = 0;
  std::array<std::uint32_t, 2> addends{};
  /// A kernel may move one factor into a sum. A second one marks a recurrence, whose order is fixed.
  bool is_scaled = false;
  /// It is what a sum has gained, as Kahan's t - s is. What is added to that is added last.
  bool is_gain = false;

  bool is_lost() const { return std::isnan(plain.value); }
  /// How far any sound evaluation may be thought to stray.
  Rough reach() const;
  /// Doubles lose the value where it cancels.
  void centre_on(Rough value);
  /// Adds random errors of up to this size.
  void scatter(Rough size, std::uint64_t key);
};

/// The additions in a sum of two, with the sizes of their terms.
class JoinedSum {
 public:
  /// `new_name` is for a sum that neither of them goes on with. With `is_in_order`, each is a single term.
  JoinedSum(const Lanes& a, const Lanes& b, bool is_in_order, double unit, std::uint32_t new_name);

  /// What the worst order may cost beyond that of the two parts, over a budget of 4.
  Rough allowance() const { return allowance_; }
  /// For the lanes of the sum, once they are centred.
  void add_errors(Lanes& result, std::uint64_t key) const;

 private:
  void really_round(formula::Plain& result) const;

  double unit_;
  std::uint32_t name_;
  std::array<std::uint32_t, 2> addends_;
  bool is_gain_;
  bool is_scaled_ = false;
  double additions_ = 1;
  Rough total_;
  Rough lesser_;
  Rough allowance_;
  Rough noise_;
};

/// Lets the product or quotient of a sum and a single term go on as that sum, or else makes it a single term.
void carry_sum(const Lanes& a, const Lanes& b, bool divides, Lanes& result);

}  // namespace ulpgate::scalar
