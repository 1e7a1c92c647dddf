// Takes cases through a program's steps and estimates their errors, on the host and the GPU alike.
//
// Each step has two intervals. The `exact` one surely holds the formula's value. The `reach` lies within what
// a kernel may get by the derived bound. So the error that comes out is never less than the judge's, and a
// case is passed only if the judge would pass it. Whatever does not fit these rules is a doubt, and goes to
// the judge.
//
// It is included after rules.hpp, inside a namespace that has a `Real` and a `Mask` with a lane for each
// case, C's functions on them, `where`, `any`, `differ_in_bits` and `apply`. It also has `lesser` and
// `greater`, which give the second argument if they are equal or one is NaN. ULPGATE_STEP marks what the GPU
// should not inline.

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

/// The least that the derived bound can be.
ULPGATE_LANES Real bound_of(Interval exact, Interval reach) {
  return lesser(greater(greater(reach.high - exact.high, exact.low - reach.low), 0), huge);
}

/// The rules of `signed_error` and of the formula's reference, on an interval.
ULPGATE_LANES Estimate estimate(const Rules& rules, Real got, Interval exact, Real bound) {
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
  const Real unit = rules.unit_ulps * ulp + bound;
  const Mask is_flushed = (value == 0) & (size.high < rules.flushed_below) & (size.low > 0);
  Real error = where((farthest <= allowance) | is_flushed | saturates, 0, (farthest - allowance) / unit);
  error = where((error > rules.budget) & (nearest - allowance <= rules.budget * unit), NAN, error);
  const Real low_sign = copysign(1.0, exact.low);
  const Real high_sign = copysign(1.0, exact.high);
  const Mask may_lose_sign =
      (value == 0) & (size.low < rules.signed_below) & (copysign(2.0, value) != low_sign + high_sign);
  error = where(may_lose_sign, where(low_sign == high_sign, infinite, NAN), error);
  error = where(is_nan(value), infinite, error);
  const Mask admits_all =
      allowance + rules.budget * unit >= greater(rules.largest - exact.low, exact.high - rules.lowest);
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

// Each stage is a short loop of its own over the vectors, so that a processor overlaps them.
#define ULPGATE_EACH_VECTOR for (std::size_t v = 0; v < Vectors; ++v)

/// A case in each lane of a few vectors. `Results` gives what the kernel `got(output, vector)`.
template <std::size_t Steps, std::size_t Vectors>
class Cases {
 public:
  /// The caller sets these. An input may be a whole interval only for `estimate_once`.
  Interval inputs[most_inputs][Vectors];
  /// Whether an input is a signalling NaN. It is read only if the program has `open_inputs`.
  Mask signals[most_inputs][Vectors];

  /// A case passes by any answer that is right: its own, that for flushed inputs, or that with signalling
  /// NaNs which spread. In a lane that has no such input, a further round gives what it had.
  template <class Results>
  ULPGATE_LANES void judge(const Program& program, const Results& results, Estimate* own) {
    ULPGATE_DO_NOT_UNROLL
    for (int round = 0; round < 3; ++round) {
      if ((round == 1 && !flush_inputs(program)) || (round == 2 && !has_open_nan(program))) continue;
      Estimate next[Vectors];
      estimate_once(program, results, !program.in_ulps, round == 2, next);
      if (round == 0) {
        ULPGATE_EACH_VECTOR own[v] = next[v];
        continue;
      }
      ULPGATE_EACH_VECTOR {
        const Mask is_rescued = (next[v].error <= program.budget) & !(own[v].error <= program.budget);
        own[v].error = where(is_rescued, greater(next[v].error, undefined_result), own[v].error);
      }
    }
  }

  /// Over all outputs. Without a reach, the derived bound counts as 0.
  template <class Results>
  ULPGATE_LANES void estimate_once(const Program& program, const Results& results, bool has_reach,
                                   bool spreads_nans, Estimate* worst) {
    Mask doubts[Vectors];
    Real least_errors[Vectors];
    ULPGATE_EACH_VECTOR doubts[v] = false, least_errors[v] = 0, worst[v] = {0, 0};
    // Zeros and infinities have rules of their own, and are few.
    for (std::size_t i = 0; i < program.input_count; ++i) {
      if (program.inputs[i].encoding.fraction_bits == 0) continue;
      ULPGATE_EACH_VECTOR doubts[v] |= touches_zero(inputs[i][v]) | is_unbounded(inputs[i][v]);
    }
    for (std::size_t place = 0; place < program.step_count; ++place) {
      const Step& step = program.steps[place];
      find_exact(step, inputs, exact_, exact_[place], doubts);
      if (has_reach) find_reach(step, exact_[place], reach_[place]);
      if (spreads_nans) spread_nans(step, exact_[place]);
      if (spreads_nans && has_reach) spread_nans(step, reach_[place]);
    }
    for (std::size_t i = 0; i < program.output_count; ++i) {
      const Output& output = program.outputs[i];
      const Row& exact = exact_[output.step];
      const Rules rules = rules_of(program, i);
      Real bounds[Vectors];
      Mask is_limited[Vectors];
      ULPGATE_EACH_VECTOR bounds[v] = has_reach ? bound_of(exact[v], reach_[output.step][v]) : 0,
                          is_limited[v] = false;
      if (has_reach && output.limit.share > 0) limit_bounds(program, output, bounds, is_limited);
      ULPGATE_EACH_VECTOR {
        const Real got = results.got(i, v);
        Estimate own = estimate(rules, got, exact[v], bounds[v]);
        // Only the judge knows all that lifts a limit.
        doubts[v] |= is_nan(own.error) | (is_limited[v] & (own.error > program.budget));
        if (output.limit.share > 0) own.error = with_range(rules, output.limit, got, own.error);
        least_errors[v] = lesser(own.error, least_errors[v]);
        worst[v] = {greater(own.error, worst[v].error), greater(own.least_ulps, worst[v].least_ulps)};
      }
    }
    ULPGATE_EACH_VECTOR {
      // A case is judged if one output fails, or if all are judged.
      Real error =
          where((least_errors[v] < 0) & (worst[v].error <= program.budget), least_errors[v], worst[v].error);
      if (program.has_condition) {
        const Interval holds = exact_[program.condition][v];
        doubts[v] |= is_undecided(holds);
        error = where(holds.high == 0, outside_the_domain, error);
      }
      worst[v].error = where(doubts[v], NAN, error);
    }
  }

 private:
  using Row = Interval[Vectors];

  // A result beyond the values that the formula takes is off by the way to them, in the limit's unit.
  ULPGATE_LANES static Real with_range(const Rules& rules, const Limit& limit, Real got, Real error) {
    const Real end = where(got < limit.lowest, limit.lowest, limit.highest);
    const Real way = greater(limit.lowest - got, got - limit.highest) - rules.floor -
                     binade_of(fabs(got)) * rules.epsilon / 2;
    const Real stray = way / (limit.share * greater(fabs(end), limit.typical));
    const Mask counts = (error >= 0) | ((error == unbounded_result) & (stray > rules.budget));
    return where(counts & (stray > error) & (fabs(got) < infinite), stray, error);
  }

  // Narrows the bounds that would cost half of the digits, unless moving an input surely moves the value as
  // far.
  ULPGATE_STEP void limit_bounds(const Program& program, const Output& output, Real* bounds,
                                 Mask* is_limited) {
    const Limit& limit = output.limit;
    const Row& exact = exact_[output.step];
    Mask is_any = false;
    ULPGATE_EACH_VECTOR is_any |= bounds[v] > limit.share * magnitude(exact[v]).low;
    if (!any(is_any)) return;
    Real typical[Vectors];
    is_any = false;
    ULPGATE_DO_NOT_UNROLL
    ULPGATE_EACH_VECTOR {
      typical[v] = limit.typical;
      for (std::size_t i = 0; i < program.input_count; ++i) {
        if (limit.least_powers[i] == 0 && limit.most_powers[i] == 0) continue;
        const Real size = fabs(inputs[i][v].low);
        typical[v] = typical[v] * greater(apply(Function::pow, size, limit.least_powers[i]),
                                          apply(Function::pow, size, limit.most_powers[i]));
      }
      is_any |= is_limited[v] = bounds[v] > limit.share * greater(magnitude(exact[v]).low, typical[v]);
    }
    ULPGATE_DO_NOT_UNROLL
    for (std::size_t move = 0; move < 2 * program.input_count; ++move) {
      if (!any(is_any) || program.inputs[move / 2].encoding.fraction_bits == 0) continue;
      Mask doubts[Vectors];
      const Row& moved = move_input(program, output, move / 2, move % 2 == 0 ? moves_up : moves_down, doubts);
      is_any = false;
      ULPGATE_EACH_VECTOR {
        // The judge's distance is four times the limit, and its values are good to a sixteenth of that.
        const Real far = 4.75 * limit.share * greater(magnitude(exact[v]).high, typical[v]);
        const Real gap = greater(moved[v].low - exact[v].high, exact[v].low - moved[v].high);
        is_any |= is_limited[v] = is_limited[v] & (doubts[v] | !(gap > far));
      }
    }
    ULPGATE_EACH_VECTOR bounds[v] =
        where(is_limited[v], limit.share * greater(magnitude(exact[v]).low, typical[v]), bounds[v]);
  }

  ULPGATE_LANES const Row& move_input(const Program& program, const Output& output, std::size_t input,
                                      double roundings, Mask* doubts) {
    Row given[most_inputs];
    ULPGATE_EACH_VECTOR {
      doubts[v] = false;
      for (std::size_t i = 0; i < program.input_count; ++i) given[i][v] = inputs[i][v];
      given[input][v] = product_of(inputs[input][v].low, 1 + roundings * program.unit);
    }
    for (std::size_t place = 0; place <= output.step; ++place)
      find_exact(program.steps[place], given, moved_, moved_[place], doubts);
    return moved_[output.step];
  }

  ULPGATE_LANES static void find_exact(const Step& step, const Row* given, const Row* earlier, Row& exact,
                                       Mask* doubts) {
    const Row& a = earlier[step.a];
    const Row& b = earlier[step.b];
    if (step.op == Op::input) {
      ULPGATE_EACH_VECTOR exact[v] = given[step.a][v];
    } else if (step.op == Op::constant) {
      ULPGATE_EACH_VECTOR exact[v] = {step.low, step.high};
    } else if (step.op < Op::choose) {
      ULPGATE_EACH_VECTOR exact[v] = arithmetic(step.op, a[v], b[v]);
      if (step.op == Op::multiply) ULPGATE_EACH_VECTOR doubts[v] |= may_be_zero_times_pole(a[v], b[v]);
      if (step.op == Op::divide) ULPGATE_EACH_VECTOR doubts[v] |= touches_zero(b[v]);
    } else if (step.op == Op::choose) {
      ULPGATE_EACH_VECTOR doubts[v] |= is_undecided(a[v]);
      ULPGATE_EACH_VECTOR exact[v] = choice(is_zero(a[v]), earlier[step.c][v], b[v]);
    } else {
      Row ends;
      span_corners(step, a, b, ends, doubts);
      ULPGATE_EACH_VECTOR {
        doubts[v] |= !is_spanned_by_corners(step, argument(step, a[v]), argument(step, b[v]), ends[v]);
        exact[v] = function_interval(step, argument(step, a[v]), ends[v]);
      }
    }
  }

  // A comparison, a choice and a step function are taken as the exact values decide them. Where a kernel may
  // decide otherwise, the judge knows.
  ULPGATE_LANES void find_reach(const Step& step, const Row& exact, Row& reach) {
    const Row& a = reach_[step.a];
    const Row& b = reach_[step.b];
    if (step.op == Op::input || step.op == Op::constant) {
      ULPGATE_EACH_VECTOR reach[v] = widened(step, exact[v], exact[v]);
    } else if (step.op == Op::choose) {
      ULPGATE_EACH_VECTOR reach[v] = choice(is_zero(exact_[step.a][v]), reach_[step.c][v], b[v]);
    } else if ((step.op >= Op::less && step.op <= Op::equal) || step.shape.is_exact) {
      ULPGATE_EACH_VECTOR reach[v] = exact[v];
    } else {
      Row moved;
      if (step.op < Op::choose) {
        ULPGATE_EACH_VECTOR moved[v] = arithmetic(step.op, a[v], b[v]);
      } else {
        span_corners(step, a, b, moved, nullptr);
      }
      if (step.op == Op::divide || step.op == Op::function) {
        ULPGATE_EACH_VECTOR moved[v] = through_poles(step, a[v], b[v], moved[v], exact[v]);
      }
      ULPGATE_EACH_VECTOR reach[v] = widened(step, moved[v], exact[v]);
    }
  }

  ULPGATE_LANES static Interval argument(const Step& step, Interval given) {
    return step.shape.takes_magnitudes ? magnitude(given) : given;
  }

  ULPGATE_LANES static bool varies(const Row& x) {
    bool has_two_ends = false;
    ULPGATE_EACH_VECTOR has_two_ends |= differ_in_bits(x[v].low, x[v].high);
    return has_two_ends;
  }

  // A function's least and greatest value at the corners. To try one twice changes nothing, so no lane
  // depends on its neighbours. It marks in `doubts`, if given, where only some corners give NaN.
  ULPGATE_LANES static void span_corners(const Step& step, const Row& a, const Row& b, Row& ends,
                                         Mask* doubts) {
    const bool a_varies = varies(a);
    const int corners = step.shape.takes_two && varies(b) ? 4 : 2;
    ULPGATE_DO_NOT_UNROLL
    for (int corner = 0; corner < corners; corner += a_varies ? 1 : 2) {
      Real values[Vectors];
      ULPGATE_EACH_VECTOR {
        const Interval x = argument(step, a[v]);
        const Interval y = argument(step, b[v]);
        values[v] = value_of(step, corner % 2 == 0 ? x.low : x.high, corner < 2 ? y.low : y.high);
      }
      ULPGATE_EACH_VECTOR {
        if (corner > 0 && doubts != nullptr) doubts[v] |= is_nan(values[v]) ^ is_nan(ends[v].low);
        ends[v] = corner == 0 ? point(values[v]) : hull(point(values[v]), ends[v]);
      }
    }
  }

  // Returns whether any input was subnormal. It does not quite become zero, which would be a doubt, and the
  // sign of a zero decides nothing here that the judge would not.
  ULPGATE_LANES bool flush_inputs(const Program& program) {
    Mask has_flushed = false;
    for (std::size_t i = 0; program.flushes_subnormals && i < program.input_count; ++i) {
      ULPGATE_EACH_VECTOR {
        const Real value = inputs[i][v].low;
        const Mask is_subnormal = (fabs(value) < program.inputs[i].encoding.smallest_normal) & (value != 0);
        inputs[i][v] = point(where(is_subnormal, copysign(tiny, value), value));
        has_flushed |= is_subnormal;
      }
    }
    return any(has_flushed);
  }

  ULPGATE_LANES bool has_open_nan(const Program& program) const {
    Mask found = false;
    for (std::size_t i = 0; program.open_inputs >> i != 0; ++i) {
      if ((program.open_inputs >> i & 1U) != 0) ULPGATE_EACH_VECTOR found |= signals[i][v];
    }
    return any(found);
  }

  ULPGATE_LANES void spread_nans(const Step& step, Row& values) const {
    for (std::size_t i = 0; step.open_inputs >> i != 0; ++i) {
      if ((step.open_inputs >> i & 1U) == 0) continue;
      ULPGATE_EACH_VECTOR values[v] = choice(signals[i][v], point(NAN), values[v]);
    }
  }

  Row exact_[Steps];
  Row reach_[Steps];
  Row moved_[Steps];
};
