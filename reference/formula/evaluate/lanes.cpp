// The lanes' operations, compiled for each kind of vector. Values take the steps of fast.hpp. Bounds follow
// the ordinary case of cell.hpp and spread.hpp, and blocks_test.cpp holds them to those.
#include <ulpgate/reference/formula/evaluate/lanes.hpp>

#include <numeric>

#include <ulpgate/reference/formula/numbers/function_helpers.hpp>

// Single doubles serve any processor that has none of these vectors.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_SCALAR))
#define HWY_BROKEN_EMU128 1
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulpgate/reference/formula/evaluate/lanes.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpgate::formula::HWY_NAMESPACE {
namespace {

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

// An ordinary value is 0, or clear of it. Only an inexact one has an exponent, so shifting spoils no exact
// sum.
HWY_INLINE Mask is_ordinary(const Slice& x) {
  const Vector size = hn::Abs(x.high);
  const Mask in_range = hn::And(hn::Or(is_within(size, least_leading, most_leading), is_zero(size)),
                                hn::Or(is_within(x.bound, least_bound, most_bound), is_zero(x.bound)));
  const Mask may_scale = hn::And(x.radius > all(0), hn::Abs(x.exponent) < all(Fast::most_exponent));
  return hn::And(hn::And(in_range, x.radius <= size * all(static_cast<double>(small_radius))),
                 hn::Or(is_zero(x.exponent), may_scale));
}

HWY_INLINE Slice admitted(Slice x) {
  if (hn::AllTrue(tag, is_ordinary(x))) return x;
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

void admit(Cells& cells, std::size_t count) {
  for (std::size_t lane = count; lane % lane_group != 0; ++lane) cells.set(lane, {}, {});
  for (std::size_t lane = 0; lane < count; lane += width) put(admitted(slice_of(cells, lane)), cells, lane);
}

void repeat_first(Cells& cells, std::size_t count) {
  const Slice first{all(cells.high[0]), all(cells.low[0]), all(cells.radius[0]), all(cells.exponent[0]),
                    all(cells.bound[0])};
  const Slice x = admitted_or_infinite(first, first.high);
  for (std::size_t lane = 0; lane < count; lane += width) put(x, cells, lane);
}

// Reads one vector's runs.
class Reader {
 public:
  HWY_INLINE Reader(Runs runs, const std::int64_t* positions)
      : next_(runs.first + runs.slope * positions[0]), stride_(runs.stride), repeats_(runs.slope == 0) {
    for (std::size_t i = 0; i < width; ++i) {
      offsets_[i] = runs.slope * (positions[i] - positions[0]);
      is_dense_ = is_dense_ && offsets_[i] == static_cast<std::int64_t>(i);
    }
  }

  HWY_INLINE Vector at(std::ptrdiff_t step) const {
    const double* first = next_ + step * stride_;
    if (repeats_) return all(*first);
    return is_dense_ ? hn::LoadU(tag, first)
                     : hn::GatherIndex(tag, first, hn::LoadU(WholeTag(), offsets_.data()));
  }

 private:
  const double* next_;
  std::ptrdiff_t stride_;
  bool repeats_;
  bool is_dense_ = true;
  std::array<std::int64_t, width> offsets_;
};

void read(Cells& cells, Lanes lanes, Runs runs, double unit) {
  const bool is_dense = runs.slope == 1 && lanes.last() + 1 == static_cast<std::int64_t>(lanes.count);
  const std::size_t dense = is_dense ? lanes.count / width * width : 0;
  if (dense > 0) std::copy_n(runs.first, dense, cells.high.begin());
  for (std::size_t lane = dense; lane < hwy::RoundUpTo(lanes.count, width); ++lane)
    cells.high[lane] = runs.first[runs.slope * lanes.positions[lane]];
  for (std::size_t lane = 0; lane < lanes.count; lane += width) {
    const Vector x = hn::Load(tag, &cells.high[lane]);
    put(admitted_or_infinite(rounded({x, all(0), all(0), all(0), all(0)}, unit), x), cells, lane);
  }
}

void flip_signs(Cells& cells, std::size_t lane, Vector signs) {
  hn::Store(hn::Xor(hn::Load(tag, &cells.high[lane]), signs), tag, &cells.high[lane]);
  hn::Store(hn::Xor(hn::Load(tag, &cells.low[lane]), signs), tag, &cells.low[lane]);
}

void negate(Cells& cells, std::size_t count) {
  for (std::size_t lane = 0; lane < count; lane += width) flip_signs(cells, lane, all(-0.0));
}

void absolute(Cells& cells, std::size_t count) {
  for (std::size_t lane = 0; lane < count; lane += width)
    flip_signs(cells, lane, hn::And(hn::Load(tag, &cells.high[lane]), all(-0.0)));
}

void add(Cells& cells, const Cells& others, std::size_t count, double unit) {
  for (std::size_t lane = 0; lane < count; lane += width) {
    Slice a = slice_of(cells, lane);
    Slice b = slice_of(others, lane);
    const Vector plain = a.high + b.high;
    if (!hn::AllTrue(tag, a.exponent == b.exponent)) {
      const Vector exponent = hn::Max(exponent_that_counts(a), exponent_that_counts(b));
      a = shifted(a, exponent);
      b = shifted(b, exponent);
    }
    const Pair highs = exact_sum(a.high, b.high);
    const Pair lows = exact_sum(a.low, b.low);
    const Pair middle = exact_sum(highs.low, lows.high);
    const Pair sum = exact_sum(highs.high, middle.high);
    const Vector radius =
        (a.radius + b.radius + hn::Abs(lows.low) + hn::Abs(middle.low)) * all(Fast::outward);
    const Vector high = hn::IfThenElse(hn::And(is_zero(sum.high), is_zero(highs.high)), highs.high, sum.high);
    put(admitted_or_infinite(rounded({high, sum.low, radius, a.exponent, a.bound + b.bound}, unit), plain),
        cells, lane);
  }
}

HWY_INLINE Mask are_doubles(const Slice& a, const Slice& b) {
  return is_zero(hn::Abs(a.low) + hn::Abs(b.low) + a.radius + b.radius);
}

void multiply(Cells& cells, const Cells& others, std::size_t count, double unit) {
  for (std::size_t lane = 0; lane < count; lane += width) {
    const Slice a = slice_of(cells, lane);
    const Slice b = slice_of(others, lane);
    const Vector a_size = hn::Abs(a.high);
    const Vector b_size = hn::Abs(b.high);
    const Pair first = exact_product(a.high, b.high);
    const Pair product = exact_sum(first.high, first.low + (a.high * b.low + a.low * b.high));
    const Vector radius = (a_size * b.radius + b_size * a.radius + a.radius * b.radius +
                           hn::Abs(first.high) * all(Fast::rounding)) *
                          all(Fast::outward);
    const Slice result{hn::CopySign(product.high, first.high), product.low,
                       hn::IfThenZeroElse(are_doubles(a, b), radius), a.exponent + b.exponent,
                       a_size * b.bound + (b_size + b.bound) * a.bound};
    put(admitted(rounded(result, unit)), cells, lane);
  }
}

void divide(Cells& cells, const Cells& others, std::size_t count, double unit) {
  for (std::size_t lane = 0; lane < count; lane += width) {
    const Slice a = slice_of(cells, lane);
    const Slice b = slice_of(others, lane);
    const Vector b_size = hn::Abs(b.high);
    const Vector first = hn::IfThenElse(b.bound + b.bound < b_size, a.high / b.high, all(not_a_number));
    const Vector size = hn::Abs(first);
    const Pair back = exact_product(first, b.high);
    const Vector remainder = ((a.high - back.high) - back.low) + (a.low - first * b.low);
    const Pair quotient = exact_sum(first, remainder / b.high);
    const Vector radius = ((a.radius + size * b.radius) / (b_size - b.radius) + size * all(Fast::rounding)) *
                          all(Fast::outward);
    const Slice result{hn::CopySign(quotient.high, first), quotient.low,
                       hn::IfThenZeroElse(hn::And(is_zero(remainder), are_doubles(a, b)), radius),
                       a.exponent - b.exponent, (a.bound + size * b.bound) / (b_size - b.bound)};
    put(admitted(rounded(result, unit)), cells, lane);
  }
}

// exp(bound) - 1, for a bound below 1/2, as Spread has it.
HWY_INLINE Vector growth_of_exp(Vector bound) {
  const Mask is_small = bound < all(exp_is_nearly_linear);
  const Vector nearly_linear = bound * (all(1) + bound * all(0.5));
  if (hn::AllTrue(tag, is_small)) return nearly_linear;
  Vector series = all(0);
  for (int term = 12; term > 0; --term) series = bound * all(1.0 / term) * (all(1) + series);
  return hn::IfThenElse(is_small, nearly_linear, series);
}

void exponential(Cells& cells, std::size_t count, double unit) {
  const ExpTable& table = exp_table();
  const Vector rounder = all(0x1.8p52);
  for (std::size_t lane = 0; lane < count; lane += width) {
    const Slice x = slice_of(cells, lane);
    const Vector shifted_n = x.high * all(1 / ExpTable::ln2_per_entry.high) + rounder;
    const Vector n = shifted_n - rounder;
    const Pair whole = exact_product(n, all(ExpTable::ln2_per_entry.high));
    const Pair near = exact_sum(x.high - whole.high, hn::Neg(whole.low));
    const Pair r = exact_sum(near.high, near.low + (x.low - n * all(ExpTable::ln2_per_entry.low)));
    const Vector z = r.high;
    const Vector tail =
        r.low +
        z * z *
            (all(1. / 2) + z * (all(1. / 6) + z * (all(1. / 24) + z * (all(1. / 120) + z * all(1. / 720)))));

    const auto entry =
        hn::And(hn::BitCast(WholeTag(), shifted_n), hn::Set(WholeTag(), ExpTable::entries - 1));
    const Pair power{hn::GatherIndex(tag, table.high.data(), entry),
                     hn::GatherIndex(tag, table.low.data(), entry)};
    const Pair linear = exact_product(power.high, z);
    const Pair head = exact_sum(power.high, linear.high);
    const Pair sum =
        exact_sum(head.high, head.low + (linear.low + power.low + power.low * z + power.high * tail));
    const Vector radius =
        sum.high * (all(ExpTable::error) + hn::Abs(x.high) * all(Fast::rounding) + x.radius + x.radius);

    const Vector octave = hn::Floor(n * all(1.0 / ExpTable::entries));
    const Vector step = hn::Trunc(octave * all(1 / exponent_step)) * all(exponent_step);
    const Mask in_reach = hn::And(
        hn::And(hn::Abs(x.high) < all(ExpTable::largest_argument), is_zero(x.exponent)),
        hn::And(x.radius < all(static_cast<double>(small_radius)), x.bound < all(exp_keeps_its_size)));
    const Slice y =
        times({hn::IfThenElse(in_reach, sum.high, all(not_a_number)), sum.low,
               hn::IfThenZeroElse(is_zero(x.high), radius), step, sum.high * growth_of_exp(x.bound)},
              two_to(hn::IfThenElseZero(in_reach, octave - step)), step);
    const Mask masked = x.high == all(-infinity);
    put(admitted(rounded({hn::IfThenZeroElse(masked, y.high), hn::IfThenZeroElse(masked, y.low),
                          hn::IfThenZeroElse(masked, y.radius), hn::IfThenZeroElse(masked, y.exponent),
                          hn::IfThenZeroElse(masked, y.bound)},
                         unit)),
        cells, lane);
  }
}

void store(Cells& cells, std::size_t count, double stored_unit, Rough underflow) {
  // Further away, the underflow is beyond any reach, or is nothing beside it.
  constexpr double farthest = 720;
  for (std::size_t lane = 0; lane < count; lane += width) {
    Slice x = slice_of(cells, lane);
    const Vector reach = hn::Abs(x.high) + x.bound;
    const Vector shift =
        hn::Min(hn::Max(all(underflow.exponent) - x.exponent, all(-farthest)), all(farthest));
    x.bound =
        x.bound + hn::Max(all(stored_unit) * reach, hn::Min(reach, all(underflow.leading) * two_to(shift)));
    put(admitted(x), cells, lane);
  }
}

// A Tally in each lane.
struct Tallies {
  Vector high, low, lost, count, total, lowest_bit, inexact;
};

HWY_INLINE Tallies no_terms() { return {all(0), all(0), all(0), all(0), all(0), all(infinity), all(0)}; }

HWY_INLINE void add_term(Tallies& sums, Pair term, Mask counts) {
  const Pair sum = exact_sum(sums.high, term.high);
  Vector error = sum.low;
  // Products of narrow formats are doubles.
  if (!hn::AllTrue(tag, is_zero(term.low))) {
    const Pair errors = exact_sum(error, term.low);
    error = errors.high;
    sums.lost = sums.lost + hn::Abs(errors.low);
    sums.inexact = sums.inexact + hn::Abs(term.low);
  }
  const Pair tail = exact_sum(sums.low, error);
  sums.high = sum.high;
  sums.low = tail.high;
  sums.lost = sums.lost + hn::Abs(tail.low);

  const Vector size = hn::Abs(term.high);
  const auto bits = hn::BitCast(WholeTag(), size);
  const auto is_power_of_two = hn::ShiftLeft<12>(bits) == hn::Zero(WholeTag());
  const auto other_bits = hn::IfThenZeroElse(is_power_of_two, hn::And(bits, bits - hn::Set(WholeTag(), 1)));
  sums.lowest_bit =
      hn::IfThenElse(counts, hn::Min(sums.lowest_bit, size - hn::BitCast(tag, other_bits)), sums.lowest_bit);
  sums.count = hn::IfThenElse(counts, sums.count + all(1), sums.count);
  sums.total = sums.total + size;
}

HWY_INLINE void put(const Tallies& sums, Tally* tallies) {
  std::array<std::array<double, width>, 7> members;
  // The factor covers the rounding of `lost` itself.
  const Vector vectors[] = {sums.high,  sums.low,        sums.lost * all(2), sums.count,
                            sums.total, sums.lowest_bit, sums.inexact};
  for (std::size_t i = 0; i < members.size(); ++i) hn::StoreU(vectors[i], tag, members[i].data());
  const auto& [high, low, lost, count, total, lowest_bit, inexact] = members;
  for (std::size_t i = 0; i < width; ++i)
    tallies[i] = {high[i], low[i], lost[i], count[i], total[i], lowest_bit[i], inexact[i]};
}

HWY_INLINE void merge(Tally& sum, const Tally& more) {
  const DoubleDouble highs = DoubleDouble::sum(sum.high, more.high);
  const DoubleDouble errors = DoubleDouble::sum(highs.low, more.low);
  const DoubleDouble tail = DoubleDouble::sum(sum.low, errors.high);
  sum = {highs.high,
         tail.high,
         sum.lost + (more.lost + std::abs(errors.low) + std::abs(tail.low)),
         sum.count + more.count,
         sum.total + more.total,
         std::min(sum.lowest_bit, more.lowest_bit),
         sum.inexact + more.inexact};
}

HWY_INLINE Tally merged(const Tally* tallies, std::size_t count) {
  Tally sum{.lowest_bit = infinity};
  for (std::size_t i = 0; i < count; ++i) merge(sum, tallies[i]);
  sum.lost *= Fast::outward;
  return sum;
}

// With 0 in the lanes that are not finite, or are past the count.
HWY_INLINE Slice finite_part(const Cells& cells, std::size_t lane, std::size_t count, bool& has_all) {
  const Slice x = slice_of(cells, lane);
  const Mask used = hn::FirstN(tag, count - lane);
  const Mask kept = hn::And(used, hn::Abs(x.high) < all(infinity));
  if (hn::AllTrue(tag, kept)) return x;
  has_all = has_all && hn::AllFalse(tag, hn::AndNot(kept, used));
  return {hn::IfThenElseZero(kept, x.high), hn::IfThenElseZero(kept, x.low),
          hn::IfThenElseZero(kept, x.radius), hn::IfThenElseZero(kept, x.exponent),
          hn::IfThenElseZero(kept, x.bound)};
}

CellSum sum(const Cells& cells, std::size_t count) {
  bool has_all = true;
  Vector exponent = all(-Fast::most_exponent);
  for (std::size_t lane = 0; lane < count; lane += width)
    exponent = hn::Max(exponent, exponent_that_counts(finite_part(cells, lane, count, has_all)));
  exponent = hn::MaxOfLanes(tag, exponent);
  if (hn::GetLane(exponent) == -Fast::most_exponent) return {{}, {}, has_all};

  std::array<Tally, lane_group> tallies;
  std::array<double, lane_group> bounds;
  for (std::size_t first = 0; first < lane_group; first += width) {
    Tallies sums = no_terms();
    Vector bound = all(0);
    for (std::size_t lane = first; lane < count; lane += lane_group) {
      Slice x = finite_part(cells, lane, count, has_all);
      const Mask counts = hn::Not(is_zero(x.high));
      if (!hn::AllTrue(tag, x.exponent == exponent)) x = shifted(x, exponent);
      add_term(sums, {x.high, x.low}, counts);
      sums.lost = sums.lost + x.radius;
      sums.inexact = sums.inexact + x.radius;
      bound = bound + x.bound;
    }
    put(sums, &tallies[first]);
    hn::StoreU(bound, tag, &bounds[first]);
  }
  const double scale = hn::GetLane(exponent);
  return {merged(tallies.data(), lane_group).sum(scale),
          Rough::of(std::accumulate(bounds.begin(), bounds.end(), 0.0), scale), has_all};
}

void products_in_lanes(Tally* tallies, Lanes lanes, Runs a, Runs b, std::ptrdiff_t length) {
  for (std::size_t lane = 0; lane < lanes.count; lane += width) {
    const Reader left(a, lanes.positions + lane);
    const Reader right(b, lanes.positions + lane);
    Tallies sums = no_terms();
    for (std::ptrdiff_t step = 0; step < length; ++step) {
      const Vector x = left.at(step);
      const Vector y = right.at(step);
      add_term(sums, exact_product(x, y), hn::Not(hn::Or(is_zero(x), is_zero(y))));
    }
    put(sums, tallies + lane);
  }
}

// Each lane of one group takes every eighth product.
Tally sum_of_products(Run a, Run b, std::ptrdiff_t length) {
  constexpr auto group = static_cast<std::ptrdiff_t>(lane_group);
  const std::ptrdiff_t steps = length / group;
  const std::ptrdiff_t rest = length % group;
  std::array<std::int64_t, lane_group> positions{0, 1, 2, 3, 4, 5, 6, 7};
  std::array<Tally, 2 * lane_group> tallies;
  std::size_t used = 0;
  const auto add_lanes = [&](std::ptrdiff_t first, std::size_t count, std::ptrdiff_t each) {
    const auto runs = [&](Run run) {
      return Runs{{run.first + first * run.stride, group * run.stride}, run.stride};
    };
    products_in_lanes(&tallies[used], {count, positions.data()}, runs(a), runs(b), each);
    used += count;
  };
  if (steps > 0) add_lanes(0, lane_group, steps);
  if (rest > 0) {
    std::fill(positions.begin() + rest, positions.end(), rest - 1);
    add_lanes(length - rest, rest, 1);
  }
  return merged(tallies.data(), used);
}

}  // namespace

const LaneArithmetic* operations() {
  static constexpr LaneArithmetic table{admit, repeat_first,      read,           negate,      absolute,
                                        add,   multiply,          divide,         exponential, store,
                                        sum,   products_in_lanes, sum_of_products};
  return &table;
}

}  // namespace ulpgate::formula::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpgate::formula {

HWY_EXPORT(operations);
const LaneArithmetic& lane_arithmetic() { return *HWY_DYNAMIC_DISPATCH(operations)(); }

}  // namespace ulpgate::formula
#endif
