// Interval arithmetic in doubles, and what a function's values at the corners of a box say of those within.
// An infinite end stands for a finite value of unknown size, and NaN for a value that surely is NaN.
// case-inl.hpp includes this, and says what it is written in.

struct Interval {
  Real low;
  Real high;
};

ULPGATE_LANES Mask is_nan(Real value) {
  return value != value;  // NOLINT(misc-redundant-expression): only NaN does
}

ULPGATE_LANES Interval point(Real value) { return {value, value}; }
ULPGATE_LANES Mask is_point(Interval x) { return !(x.low < x.high); }
ULPGATE_LANES Mask is_zero(Interval x) { return (x.low == 0) & (x.high == 0); }
ULPGATE_LANES Mask touches_zero(Interval x) { return (x.low <= 0) & (x.high >= 0); }
ULPGATE_LANES Mask crosses(Interval x, double place) { return (x.low < place) & (x.high > place); }
ULPGATE_LANES Mask is_unbounded(Interval x) { return (x.low == -infinite) | (x.high == infinite); }
ULPGATE_LANES Interval hull(Interval a, Interval b) {
  return {lesser(a.low, b.low), greater(a.high, b.high)};
}
ULPGATE_LANES Interval choice(Mask condition, Interval a, Interval b) {
  return {where(condition, a.low, b.low), where(condition, a.high, b.high)};
}

ULPGATE_LANES Interval magnitude(Interval x) {
  const Real first = fabs(x.low);
  const Real second = fabs(x.high);
  return {where(touches_zero(x), 0, lesser(first, second)), greater(first, second)};
}

/// Around a value that may be off by this part of itself, and may have overflowed or underflowed. Its sign is
/// kept.
ULPGATE_LANES Interval around(Real value, double error) {
  const Real size = fabs(value);
  const Real inner = where(size < tiny, 0, lesser(huge, size) * (1 - error));
  const Real outer = greater(tiny, size) * (1 + error);
  return choice(copysign(1.0, value) < 0, {-outer, -inner}, {inner, outer});
}

/// An exact result stays a point, so that a budget of 0, or of half an ulp at a tie, can be met.
ULPGATE_LANES Interval rounded(Real value, Mask is_exact) {
  return choice(is_exact, point(value), around(value, 0x1p-52));
}

ULPGATE_LANES Interval sum_of(Real a, Real b) {
  const Real sum = a + b;
  const Real from_b = sum - a;
  return rounded(sum, (a - (sum - from_b)) + (b - from_b) == 0);
}

ULPGATE_LANES Interval product_of(Real a, Real b) {
  const Mask has_zero = (a == 0) | (b == 0);
  // An infinite end is a finite number, so zero times it is zero.
  const Real product = where(has_zero & is_nan(a * b) & !is_nan(a + b), 0, a * b);
  return rounded(product, has_zero | ((fabs(product) > tiny) & (fma(a, b, -product) == 0)));
}

/// An infinite end may also be a pole's.
ULPGATE_LANES Mask may_be_zero_times_pole(Interval a, Interval b) {
  return (is_zero(a) & is_unbounded(b)) | (is_zero(b) & is_unbounded(a));
}

ULPGATE_LANES Interval quotient_of(Real a, Real b) {
  // The other corners then give the ends.
  const Real quotient = where((fabs(a) == infinite) & (fabs(b) == infinite), copysign(1.0, a * b), a / b);
  return rounded(quotient, (a == 0) | ((fabs(a) > tiny) & (fma(quotient, b, -a) == 0)));
}

/// A comparison is 1 or 0 where that is sure, and both otherwise.
ULPGATE_LANES Interval truth(Mask surely, Mask possibly) {
  return {where(surely, 1, 0), where(possibly, 1, 0)};
}
ULPGATE_LANES Mask is_undecided(Interval condition) {
  return is_nan(condition.low) | (touches_zero(condition) & !is_point(condition));
}

/// The operations from `negate` to `equal`.
ULPGATE_STEP Interval arithmetic(Op op, Interval a, Interval b) {
  switch (op) {
    case Op::negate: return {-a.high, -a.low};
    case Op::abs: return magnitude(a);
    case Op::add: return {sum_of(a.low, b.low).low, sum_of(a.high, b.high).high};
    case Op::subtract: return {sum_of(a.low, -b.high).low, sum_of(a.high, -b.low).high};
    case Op::multiply:
      return hull(hull(product_of(a.low, b.low), product_of(a.low, b.high)),
                  hull(product_of(a.high, b.low), product_of(a.high, b.high)));
    case Op::divide:
      return hull(hull(quotient_of(a.low, b.low), quotient_of(a.low, b.high)),
                  hull(quotient_of(a.high, b.low), quotient_of(a.high, b.high)));
    case Op::max:
    case Op::fmax:
      return choice(is_nan(op == Op::fmax ? b.low : a.low), a,
                    {greater(a.low, b.low), greater(a.high, b.high)});
    case Op::min:
    case Op::fmin:
      return choice(is_nan(op == Op::fmin ? b.low : a.low), a,
                    {lesser(a.low, b.low), lesser(a.high, b.high)});
    case Op::less: return truth(a.high < b.low, a.low < b.high);
    case Op::less_equal: return truth(a.high <= b.low, a.low <= b.high);
    case Op::equal:
      return truth((a.high == b.low) & (a.low == b.high), (a.low <= b.high) & (b.low <= a.high));
    default: return a;
  }
}

ULPGATE_LANES Real value_of(const Step& step, Real a, Real b) {
  if (step.op == Op::function) return apply(step.function, a, b);
  return where(a > largest_soft_argument, a, apply(Function::log1p, apply(Function::exp, a, b), b));
}

ULPGATE_LANES Mask is_monotonic(const Step& step, Interval a, Interval b, Interval ends) {
  if (step.shape.is_wavy) {
    return (a.high - a.low <= shortest_wave * lesser(1, magnitude(a).high)) &
           !(touches_zero(ends) & (magnitude(ends).high > 1));
  }
  if (!step.shape.takes_two) return !(is_nan(ends.low) & touches_zero(a));
  switch (step.function) {
    case Function::pow: return (a.low > 0) | ((a.high < 0) & is_point(b));
    case Function::atan2: return !touches_zero(a);
    case Function::copysign: return !(touches_zero(a) | touches_zero(b));
    default: return step.shape.takes_magnitudes;
  }
}

/// Whether a function's values over the box lie between those at its corners, which span `ends`.
ULPGATE_LANES Mask is_spanned_by_corners(const Step& step, Interval a, Interval b, Interval ends) {
  const Mask is_spanned = (is_point(a) & is_point(b)) | is_monotonic(step, a, b, ends);
  if (step.shape.is_trusted_at_any_size) return is_spanned;
  return is_spanned & !(magnitude(a).high > largest_trusted_argument);
}

/// From the least and the greatest value that the library gave at the corners.
ULPGATE_LANES Interval function_interval(const Step& step, Interval a, Interval ends) {
  const Interval wide{around(ends.low, function_error).low, around(ends.high, function_error).high};
  if (step.shape.is_exact)
    return choice((fabs(ends.low) < infinite) & (fabs(ends.high) < infinite), ends, wide);
  if (step.shape.saturates_past > 0) return choice(magnitude(a).low > step.shape.saturates_past, ends, wide);
  if (!step.shape.is_wavy) return wide;
  const Real way = a.high - a.low;
  Real slack = way * way * greater(1, lesser(huge, fabs(ends.low)));
  // Near their zeros, these are accurate only beside the values around.
  if (step.shape.is_bessel_wave)
    slack = slack + where(fabs(a.low) > 0.5, function_error / sqrt(fabs(a.low)), 0);
  if (step.function == Function::lgamma) slack = slack + where(a.low < 0, function_error, 0);
  return choice(slack > 0, {wide.low - slack, wide.high + slack}, wide);
}

/// What the corners gave, and on to infinity if a pole lies within the reach of the operands, `a` and `b`.
ULPGATE_LANES Interval through_poles(const Step& step, Interval a, Interval b, Interval moved,
                                     Interval exact) {
  // The formula's bound takes any wider reach to hold a pole of tan. In a narrower one, the values around a
  // pole lie outside those at the ends.
  constexpr double widest_without_pole = 2.01;
  Mask has_pole = false;
  Mask falls = exact.high < 0;
  if (step.op == Op::divide) {
    has_pole = crosses(b, 0) & (magnitude(a).high > 0);
  } else if (step.function == Function::pow) {
    has_pole = crosses(a, 0) & (b.high < 0);
  } else if (step.function == Function::tan) {
    has_pole = (a.high - a.low > widest_without_pole) | (exact.low > moved.high) | (exact.high < moved.low);
  } else if (step.shape.has_gamma_poles) {
    has_pole = (a.low < 0) & (floor(a.low) + 1 < a.high);
  } else {
    has_pole = crosses(a, step.shape.falls_at) | crosses(a, step.shape.rises_at);
    falls |= std::isnan(step.shape.rises_at);
  }
  return {where(has_pole & falls, -infinite, moved.low), where(has_pole & !falls, infinite, moved.high)};
}
