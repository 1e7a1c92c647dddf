// A value with the errors that plain evaluations make in it. The errors are carried beside the value and not
// in it, so that doubles can tell those of f64 too. A value whose errors cannot be followed becomes NaN.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <ulpgate/core/plain_errors.hpp>
#include <ulpgate/reference/formula/numbers/rough.hpp>
#include <ulpgate/reference/formula/precision.hpp>

namespace ulpgate::formula {

/// Each has the truncation of some operands, since a kernel may truncate any of them and round the others.
inline constexpr std::size_t drifts = 4;

struct Plain {
  static constexpr std::size_t first_real_run = plain_runs;
  static constexpr std::size_t first_drift = 2 * plain_runs;

  /// All members but `terms` are times 2 to the exponent.
  double value = 0;
  double exponent = 0;
  std::array<double, first_drift + drifts> errors{};
  /// For an open sum: how many terms it has, and the sum of their sizes.
  double terms = 0;
  double total = 0;

  static Plain of(Rough x) { return {x.leading, x.exponent}; }
  double largest_error() const;
  void move_to(double other_exponent);
  void normalize();

  /// Adds errors of up to this size to the random runs. Equal keys give equal errors.
  void scatter(double size, std::uint64_t key);
  /// Rounds it. `site` stands for the operation, at which equal values round alike, as they really do.
  void round(Grid grid, std::uint64_t site);
  void truncate(Grid grid, std::size_t drift);
  /// Takes the other's error in each run in which that is larger.
  void err_as_much_as(Plain other);

  PlainErrors to_errors() const;
};

/// None of these rounds.
Plain operator-(Plain a);
Plain operator+(Plain a, Plain b);
Plain operator*(const Plain& a, const Plain& b);
Plain operator/(const Plain& a, const Plain& b);
Plain larger_of(Plain a, Plain b);
Plain apply(Function function, Plain a, Plain b);

/// A sum from first term to last. Real rounding is not random where terms are alike, or small beside their
/// sum, so half of the runs really add, each with its terms scaled by another factor.
class PlainSum {
 public:
  PlainSum(Grid grid, TensorCore core, std::uint64_t site);

  void add(Plain term);
  /// For a term that has no errors yet, and no exponent. A tensor core aligns it as if it had `size`.
  void add(double term, double size);
  /// Gives the terms that were added in that way independent errors, of up to this part of each.
  void scatter_terms(double unit) { term_unit_ = unit; }
  /// `may_part_signs` says that a kernel may add all positive terms before any negative one.
  Plain finish(bool may_part_signs);

 private:
  using Runs = std::array<double, plain_runs>;
  static constexpr std::size_t largest_block = 32;

  void accumulate(double term, double size, double weight);
  void add_in_lanes(double term, double weight);
  double rounded_sum(double& sum, double term) const;
  void add_to_nearest(const Runs& terms, double weight);
  void add_in_the_worst_order(bool may_sort);
  void empty_block();
  void promote();
  void move_to(double exponent);

  Grid grid_;
  TensorCore core_;
  std::uint64_t site_;
  double splitter_;
  Plain sum_;
  Runs scales_{};
  Runs running_{};
  Runs lost_{};
  double squared_partials_ = 0;
  double squared_terms_ = 0;
  double term_unit_ = 0;

  /// The same sum in 2, 4 and 8 lanes, whose partial sums are far larger where signs alternate.
  static constexpr std::size_t widths = 3;
  std::array<Runs, widths> lanes_{};
  std::array<double, widths> squared_in_lanes_{};
  std::size_t position_ = 0;
  /// The terms that are not zero, and how many they stand for.
  std::vector<double> kept_terms_;
  double nonzero_terms_ = 0;

  Runs in_core_{};
  std::array<double, largest_block> block_{};
  std::size_t waiting_ = 0;
  std::size_t since_promotion_ = 0;
  double largest_waiting_ = 0;
  double weight_ = 1;
};

}  // namespace ulpgate::formula
