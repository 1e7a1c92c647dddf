// Takes cases through a program's steps and estimates their errors, on the host and the GPU alike.
//
// Each step has two intervals. The `exact` one surely holds the formula's value. The `reach` lies within what
// a kernel may get by the derived bound. So the error that comes out is never less than the judge's, and a
// case is passed only if the judge would pass it. Whatever does not fit these rules is a doubt, and goes to
// the judge.
//
// It is included after rules.hpp, inside a namespace that has a `Real` and a `Mask` with a lane for each
// case, C's functions on them, `where`, `any`, `differ_in_bits` and `apply`. ULPGATE_STEP marks the large
// functions that the GPU does better to call than to inline.

#ifdef __clang__
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"  // On the GPU, a mask is a bool.
#endif

#include <ulpgate/engine/execute/screen/interval-inl.hpp>

/// What the screen makes of one result.
struct Estimate {
  /// At least the judge's error. NaN for a doubt, and negative for a result that is not judged.
  Real error;
  /// How far the result is from the nearest value that the exact one may be, in ulps.
  Real least_ulps;
};

/// The rules of `signed_error` and of the formula's reference, on an interval.
ULPGATE_LANES Estimate estimate(const Rules& rules, Real got, Interval exact, Interval reach) {
  const Interval size = magnitude(exact);
  const Real ulp = greater(binade_of(size.low) * rules.epsilon, rules.least_ulp);
  const Mask saturates = (got == copysign(rules.saturates_at, exact.low)) & (size.low > rules.saturates_at);
  const Real value = where(is_nan(got), copysign(rules.nan_stands_for, exact.low), got);

  const Mask is_infinite = fabs(value) == infinite;
  const Real short_of = rules.overflow - where(value > 0, exact.low, -exact.high);
  const Real farthest = where(is_infinite, where(short_of > rules.largest / 2, infinite, short_of),
                              greater(value - exact.low, exact.high - value));
  const Real nearest = where(is_infinite, rules.overflow - where(value > 0, exact.high, -exact.low),
                             greater(value - exact.high, exact.low - value));

  const Real allowance = rules.floor + rules.free_ulps * ulp;
  const Real unit = rules.unit_ulps * ulp +
                    lesser(greater(greater(reach.high - exact.high, exact.low - reach.low), 0), huge);
  const Mask is_flushed = (value == 0) & (size.high < rules.flushed_below) & (size.low > 0);
  Real error = where((farthest <= allowance) | is_flushed | saturates, 0, (farthest - allowance) / unit);
  error = where((error > rules.budget) & (nearest - allowance <= rules.budget * unit), NAN, error);
  const Real low_sign = copysign(1.0, exact.low);
  const Real high_sign = copysign(1.0, exact.high);
  const Mask may_lose_sign =
      (value == 0) & (size.low < rules.signed_below) & (copysign(2.0, value) != low_sign + high_sign);
  error = where(may_lose_sign, where(low_sign == high_sign, infinite, NAN), error);
  error = where(is_nan(value), infinite, error);
  const Mask admits_all = allowance + rules.budget * unit >=
                          greater(rules.largest_finite - exact.low, exact.high - rules.lowest_finite);
  error = where(admits_all & (error <= rules.budget), unbounded_result, error);
  error =
      where((exact.high < rules.lowest_judged) | (exact.low > rules.largest_judged), undefined_result, error);

  const Real least_ulps = where(is_nan(value), 1, where(saturates, 0, greater(nearest, 0) / ulp));
  return {where(is_nan(exact.low), where(is_nan(got), rules.nan_for_nan, rules.number_for_nan), error),
          where(is_nan(exact.low), where(is_nan(got), 0, 1), least_ulps)};
}

/// The reach of a step, from the values that its operands' reach gave. NaN among those adds nothing.
ULPGATE_LANES Interval widened(const Step& step, Interval moved, Interval exact) {
  const Interval both = hull(moved, exact);
  // No rounding takes a value through zero.
  const Real size = magnitude(exact).low;
  return {both.low - (step.rounding * lesser(size, fabs(both.low)) + step.slack),
          both.high + (step.rounding * lesser(size, fabs(both.high)) + step.slack)};
}

/// One case in each lane. `Results` gives an output's `rules(i)`, and what the kernel `got(i)`.
template <std::size_t Steps>
class Case {
 public:
  /// The caller sets these. An input may be a whole interval only for `estimate_once`.
  Interval inputs[most_inputs];
  /// Whether an input is a signalling NaN. It is read only if the program has `open_inputs`.
  Mask signals[most_inputs];

  /// A case passes by any answer that is right: its own, that for flushed inputs, or that with signalling
  /// NaNs which spread. In a lane that has no such input, a further round gives what it had.
  template <class Results>
  ULPGATE_LANES Estimate judge(const Program& program, const Results& results) {
    Estimate own{0, 0};
    ULPGATE_DO_NOT_UNROLL
    for (int round = 0; round < 3; ++round) {
      if ((round == 1 && !flush_inputs(program)) || (round == 2 && !has_open_nan(program))) continue;
      const Estimate next = estimate_once(program, results, !program.in_ulps, round == 2);
      if (round == 0) own = next;
      const Mask is_rescued = (next.error <= program.budget) & !(own.error <= program.budget);
      own.error = where(is_rescued, greater(next.error, undefined_result), own.error);
    }
    return own;
  }

  /// Over all outputs. Without a reach, the derived bound counts as 0.
  template <class Results>
  ULPGATE_LANES Estimate estimate_once(const Program& program, const Results& results, bool has_reach,
                                       bool spreads_nans) {
    doubt_ = false;
    // Zeros and infinities have rules of their own, and are few.
    for (std::size_t i = 0; i < program.input_count; ++i) {
      if (program.inputs[i].encoding.fraction_bits > 0)
        doubt_ |= touches_zero(inputs[i]) | is_unbounded(inputs[i]);
    }
    for (std::size_t place = 0; place < program.step_count; ++place) {
      run(program.steps[place], place, has_reach);
      if (spreads_nans) spread_nans(program.steps[place], place, has_reach);
    }
    Estimate worst{0, 0};
    Real least_error = 0;
    for (std::size_t i = 0; i < program.output_count; ++i) {
      const std::size_t step = program.outputs[i].step;
      const Estimate own =
          estimate(results.rules(i), results.got(i), exact_[step], has_reach ? reach_[step] : exact_[step]);
      doubt_ |= is_nan(own.error);
      least_error = lesser(own.error, least_error);
      worst = {greater(own.error, worst.error), greater(own.least_ulps, worst.least_ulps)};
    }
    // A case is judged if one output fails, or if all are judged.
    worst.error = where((least_error < 0) & (worst.error <= program.budget), least_error, worst.error);
    if (program.has_condition) {
      const Interval holds = exact_[program.condition];
      doubt_ |= is_undecided(holds);
      worst.error = where(holds.high == 0, outside_the_domain, worst.error);
    }
    return {where(doubt_, NAN, worst.error), worst.least_ulps};
  }

 private:
  ULPGATE_LANES void run(const Step& step, std::size_t place, bool has_reach) {
    if (step.op == Op::input || step.op == Op::constant) {
      exact_[place] = step.op == Op::input ? inputs[step.a] : Interval{step.low, step.high};
      if (has_reach) reach_[place] = widened(step, exact_[place], exact_[place]);
    } else if (step.op == Op::choose) {
      const Mask is_false = is_zero(exact_[step.a]);
      doubt_ |= is_undecided(exact_[step.a]);
      exact_[place] = choice(is_false, exact_[step.c], exact_[step.b]);
      if (has_reach) reach_[place] = choice(is_false, reach_[step.c], reach_[step.b]);
    } else if (step.op < Op::choose) {
      exact_[place] = arithmetic(step.op, exact_[step.a], exact_[step.b], doubt_);
      if (has_reach) reach_[place] = reach_of_arithmetic(step, exact_[place]);
    } else {
      const Interval a = argument(step, exact_[step.a]);
      const Interval b = argument(step, exact_[step.b]);
      const Interval ends = span_corners(step, a, b, doubt_);
      doubt_ |= !is_spanned_by_corners(step, a, b, ends);
      exact_[place] = function_interval(step, a, ends);
      if (has_reach) reach_[place] = reach_of_function(step, exact_[place]);
    }
  }

  ULPGATE_LANES static Interval argument(const Step& step, Interval given) {
    return step.shape.takes_magnitudes ? magnitude(given) : given;
  }

  // A comparison is taken as the exact values decide it. Where a kernel may decide otherwise, the judge
  // knows.
  ULPGATE_LANES Interval reach_of_arithmetic(const Step& step, Interval exact) const {
    if (step.op >= Op::less) return exact;
    Mask ignored = false;
    Interval moved = arithmetic(step.op, reach_[step.a], reach_[step.b], ignored);
    if (step.op == Op::divide) moved = through_poles(step, reach_[step.a], reach_[step.b], moved, exact);
    return widened(step, moved, exact);
  }

  // A step function is a comparison too, and rounds nothing.
  ULPGATE_LANES Interval reach_of_function(const Step& step, Interval exact) const {
    if (step.shape.is_exact) return exact;
    Mask ignored = false;
    const Interval moved =
        span_corners(step, argument(step, reach_[step.a]), argument(step, reach_[step.b]), ignored);
    return widened(step, through_poles(step, reach_[step.a], reach_[step.b], moved, exact), exact);
  }

  // Returns whether any input was subnormal. It does not quite become zero, which would be a doubt, and the
  // sign of a zero decides nothing here that the judge would not.
  ULPGATE_LANES bool flush_inputs(const Program& program) {
    bool has_flushed = false;
    for (std::size_t i = 0; program.flushes_subnormals && i < program.input_count; ++i) {
      const Real value = inputs[i].low;
      const Mask is_subnormal = (fabs(value) < program.inputs[i].encoding.smallest_normal) & (value != 0);
      inputs[i] = point(where(is_subnormal, copysign(tiny, value), value));
      has_flushed |= any(is_subnormal);
    }
    return has_flushed;
  }

  ULPGATE_LANES Mask signals_among(unsigned input_bits) const {
    Mask found = false;
    for (std::size_t i = 0; i < most_inputs; ++i) {
      if ((input_bits >> i & 1U) != 0) found |= signals[i];
    }
    return found;
  }

  ULPGATE_LANES bool has_open_nan(const Program& program) const {
    return program.open_inputs != 0 && any(signals_among(program.open_inputs));
  }

  ULPGATE_LANES void spread_nans(const Step& step, std::size_t place, bool has_reach) {
    const Mask gives_nan = signals_among(step.open_inputs);
    exact_[place] = choice(gives_nan, point(NAN), exact_[place]);
    if (has_reach) reach_[place] = choice(gives_nan, point(NAN), reach_[place]);
  }

  Interval exact_[Steps];
  Interval reach_[Steps];
  Mask doubt_;
};
