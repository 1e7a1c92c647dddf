// One vector of lanes: its error-free steps, its exponents, and which of its values are ordinary. lanes.cpp
// includes this once for each kind of vector.

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, lane_group>;
using WholeTag = hn::RebindToSigned<Tag>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr Tag tag;
constexpr std::size_t width = hn::MaxLanes(tag);

// Within these, no product of bounds and values overflows or underflows.
constexpr double least_bound = 0x1p-400;
constexpr double most_bound = 0x1p320;
// More than all that is lost of a value which moves to a larger exponent.
constexpr double lost_by_shifting = 0x1p-460;

HWY_INLINE Vector all(double x) { return hn::Set(tag, x); }
HWY_INLINE Mask is_zero(Vector x) { return x == all(0); }
HWY_INLINE Mask is_within(Vector x, double least, double most) {
  return hn::And(x >= all(least), x <= all(most));
}

// For whole powers that leave it a normal number.
HWY_INLINE Vector two_to(Vector power) {
  return hn::BitCast(tag, hn::ShiftLeft<52>(hn::BitCast(WholeTag(), power + all(0x1p52 + 1023))));
}

struct Pair {
  Vector high, low;
};

HWY_INLINE Pair exact_sum(Vector a, Vector b) {
  const Vector rounded = a + b;
  const Vector from_b = rounded - a;
  return {rounded, (a - (rounded - from_b)) + (b - from_b)};
}

HWY_INLINE Pair exact_product(Vector a, Vector b) {
  const Vector rounded = a * b;
#if HWY_NATIVE_FMA
  return {rounded, hn::MulSub(a, b, rounded)};
#else
  const auto upper_half = [](Vector x) { return x * all(0x1p27 + 1) - (x * all(0x1p27 + 1) - x); };
  const Pair x{upper_half(a), a - upper_half(a)};
  const Pair y{upper_half(b), b - upper_half(b)};
  return {rounded, ((x.high * y.high - rounded) + x.high * y.low + x.low * y.high) + x.low * y.low};
#endif
}

// One vector of Cells.
struct Slice {
  Vector high, low, radius, exponent, bound;
};

HWY_INLINE Slice slice_of(const Cells& cells, std::size_t lane) {
  return {hn::Load(tag, &cells.high[lane]), hn::Load(tag, &cells.low[lane]),
          hn::Load(tag, &cells.radius[lane]), hn::Load(tag, &cells.exponent[lane]),
          hn::Load(tag, &cells.bound[lane])};
}

HWY_INLINE void put(const Slice& x, Cells& cells, std::size_t lane) {
  hn::Store(x.high, tag, &cells.high[lane]);
  hn::Store(x.low, tag, &cells.low[lane]);
  hn::Store(x.radius, tag, &cells.radius[lane]);
  hn::Store(x.exponent, tag, &cells.exponent[lane]);
  hn::Store(x.bound, tag, &cells.bound[lane]);
}

HWY_INLINE Slice times(const Slice& x, Vector factor, Vector exponent) {
  return {x.high * factor, x.low * factor, x.radius * factor, exponent, x.bound * factor};
}

HWY_INLINE Mask is_void(const Slice& x) { return hn::And(is_zero(x.high), is_zero(x.bound)); }

HWY_INLINE Mask is_clear_of_zero(const Slice& x) {
  return x.radius <= hn::Abs(x.high) * all(static_cast<double>(small_radius));
}

// An ordinary value is 0, or clear of it. Only an inexact one has an exponent, so shifting spoils no exact
// sum.
HWY_INLINE Mask is_ordinary(const Slice& x) {
  const Vector size = hn::Abs(x.high);
  const Mask in_range = hn::And(hn::Or(is_within(size, least_leading, most_leading), is_zero(size)),
                                hn::Or(is_within(x.bound, least_bound, most_bound), is_zero(x.bound)));
  const Mask may_scale = hn::And(x.radius > all(0), hn::Abs(x.exponent) < all(Fast::most_exponent));
  return hn::And(hn::And(in_range, is_clear_of_zero(x)), hn::Or(is_zero(x.exponent), may_scale));
}

// A quicker test, which nearly all ordinary values pass.
HWY_INLINE bool are_common(const Slice& x) {
  const Vector size = hn::Abs(x.high);
  const Mask in_range =
      hn::And(hn::Min(size, x.bound) >= all(least_leading), size + x.bound <= all(most_leading));
  return hn::AllTrue(tag, hn::And(hn::And(in_range, is_zero(x.exponent)), is_clear_of_zero(x)));
}

HWY_INLINE Slice admitted(Slice x) {
  if (are_common(x) || hn::AllTrue(tag, is_ordinary(x))) return x;
  const Vector size = hn::Abs(x.high);
  const Mask moves = hn::AndNot(is_within(size, least_leading, most_leading), x.radius > all(0));
  const Vector step = hn::IfThenElseZero(moves, hn::CopySign(all(exponent_step), size - all(1)));
  x.radius = x.radius + hn::IfThenElseZero(moves, size * all(Fast::rounding));
  x = times(x, two_to(hn::Neg(step)), hn::IfThenZeroElse(is_void(x), x.exponent + step));
  x.high = hn::IfThenElse(is_ordinary(x), x.high, all(not_a_number));
  return x;
}

// Only a read and an addition pass an infinity on, which is enough for a mask to reach exp.
HWY_INLINE Slice admitted_or_infinite(const Slice& x, Vector plain) {
  if (are_common(x)) return x;
  Slice result = admitted(x);
  result.high = hn::IfThenElse(hn::Abs(plain) == all(infinity), plain, result.high);
  return result;
}

HWY_INLINE Slice rounded(Slice x, double unit) {
  x.bound = x.bound + all(unit) * hn::Abs(x.high);
  return x;
}

HWY_INLINE Vector exponent_that_counts(const Slice& x) {
  return hn::IfThenElse(is_void(x), all(-Fast::most_exponent), x.exponent);
}

// To an exponent that is no smaller.
HWY_INLINE Slice shifted(const Slice& x, Vector exponent) {
  const Vector shift = hn::IfThenZeroElse(is_void(x), x.exponent - exponent);
  Slice result = times(x, hn::IfThenElseZero(shift > all(-3 * exponent_step), two_to(shift)), exponent);
  result.radius = result.radius + hn::IfThenZeroElse(is_zero(shift), all(lost_by_shifting));
  return result;
}
