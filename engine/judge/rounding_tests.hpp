// The tests of noise and bias: over many values, a kernel's errors must look like those of plain runs.
#pragma once

#include <ulpgate/engine/judge/trial.hpp>

namespace ulpgate {

/// A figure of either test fails past this.
inline constexpr double rounding_budget = 4;

/// What one output's values add up to. e is a value's error, v its exact value, and s its spread.
struct RoundingSums {
  RoundingSums& operator+=(const RoundingSums& more);

  double values = 0;
  /// The sums of (e / s)^2, e^2 and v^2.
  double squared_ratios = 0;
  double squared_errors = 0;
  double squares = 0;
  /// The sums of e v: for the kernel, for correct rounding, and for the plain runs and drifts.
  double moment = 0;
  double rounded_moment = 0;
  PlainErrors plain_moments;
  /// Over rows, with m and q for a row's `moment` and `squares`: the sums of m^2, m q and q^2.
  double row_moments = 0;
  double row_products = 0;
  double row_squares = 0;
  /// Of one call: zeros in place of the results would fail the test of noise.
  bool is_sharp = false;
};

/// One output's figures.
struct RoundingScore {
  double of(std::string_view kind) const { return kind == fault_kind::bias ? bias : noise; }
  /// The kind that says most of it, or null if it passes.
  const char* kind() const;

  double values = 0;
  double noise = 0;
  double bias = 0;
  /// By what part of themselves the results are too large, and how much of that, either way, is rounding.
  double slope = 0;
  double allowed_slope = 0;
  /// The part of the squared errors that the slope makes.
  double explained = 0;
};

RoundingScore score_rounding(const Operation& operation, const RoundingSums& sums, std::size_t part);

/// Adds up each output of a trial, with plain runs of about `work` operations. With `only_if_doubtful`, an
/// output whose own rounding explains its errors gets none.
std::vector<RoundingSums> sum_rounding(const Operation& operation, const Call& call, const Trial& trial,
                                       const Contract& contract, double work, bool only_if_doubtful);

}  // namespace ulpgate
