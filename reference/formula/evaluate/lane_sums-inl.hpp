// Sums of cells and of products, with the facts about their terms that the bound needs. The order of adding
// does not depend on the vectors' width. lanes.cpp includes this once for each kind of vector.

// Reads one vector's runs.
class Reader {
 public:
  HWY_INLINE Reader(Runs runs, const std::int64_t* positions)
      : first_(runs.first + runs.slope * positions[0]), stride_(runs.stride), repeats_(runs.slope == 0) {
    const auto apart = hn::LoadU(WholeTag(), positions) - hn::Set(WholeTag(), positions[0]);
    is_dense_ = runs.slope == 1 && hn::AllTrue(WholeTag(), apart == hn::Iota(WholeTag(), 0));
    for (std::size_t i = 0; i < width && !repeats_ && !is_dense_; ++i)
      offsets_[i] = runs.slope * (positions[i] - positions[0]);
  }

  HWY_INLINE Vector at(std::ptrdiff_t step) const {
    const double* first = first_ + step * stride_;
    if (repeats_) return all(*first);
    return is_dense_ ? hn::LoadU(tag, first)
                     : hn::GatherIndex(tag, first, hn::LoadU(WholeTag(), offsets_.data()));
  }

 private:
  const double* first_;
  std::ptrdiff_t stride_;
  bool repeats_;
  bool is_dense_;
  std::array<std::int64_t, width> offsets_{};
};

// Of one operation in double, with room for the roundings of the radius itself.
constexpr double double_rounding = 0x1.01p-53;

// A Tally in each lane.
struct Tallies {
  Vector high, low, lost, count, total, lowest_bit, inexact;
};

HWY_INLINE Tallies no_terms() { return {all(0), all(0), all(0), all(0), all(0), all(infinity), all(0)}; }

HWY_INLINE void add_exactly(Tallies& sums, Pair term) {
  const Pair sum = exact_sum(sums.high, term.high);
  const Pair errors = exact_sum(sum.low, term.low);
  const Pair tail = exact_sum(sums.low, errors.high);
  sums.high = sum.high;
  sums.low = tail.high;
  sums.lost = sums.lost + (hn::Abs(errors.low) + hn::Abs(tail.low));
}

template <bool in_double>
HWY_INLINE void add_term(Tallies& sums, Pair term, Mask counts) {
  if (in_double) sums.high = sums.high + term.high;
  if (!in_double) add_exactly(sums, term);
  sums.inexact = sums.inexact + hn::Abs(term.low);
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

template <bool in_double>
HWY_INLINE Tally merged(const Tally* tallies, std::size_t count) {
  Tally sum{.lowest_bit = infinity};
  for (const Tally& more : std::span(tallies, count)) {
    const DoubleDouble highs = DoubleDouble::sum(sum.high, more.high);
    sum.high = highs.high;
    if (!in_double) {
      const DoubleDouble errors = DoubleDouble::sum(highs.low, more.low);
      const DoubleDouble tail = DoubleDouble::sum(sum.low, errors.high);
      sum.low = tail.high;
      sum.lost += more.lost + std::abs(errors.low) + std::abs(tail.low);
    }
    sum.count += more.count;
    sum.total += more.total;
    sum.lowest_bit = std::min(sum.lowest_bit, more.lowest_bit);
    sum.inexact += more.inexact;
  }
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
      add_term<false>(sums, {x.high, x.low}, counts);
      sums.lost = sums.lost + x.radius;
      sums.inexact = sums.inexact + x.radius;
      bound = bound + x.bound;
    }
    put(sums, &tallies[first]);
    hn::StoreU(bound, tag, &bounds[first]);
  }
  const double scale = hn::GetLane(exponent);
  return {merged<false>(tallies.data(), lane_group).sum(scale),
          Rough::of(std::accumulate(bounds.begin(), bounds.end(), 0.0), scale), has_all};
}

template <bool in_double>
void products_in_lanes(Tally* tallies, Lanes lanes, Runs a, Runs b, std::ptrdiff_t length) {
  // All lanes take a few steps in turn, and so find a matrix's rows in the cache.
  const std::ptrdiff_t steps_at_once = lanes.count > lane_group ? 32 : length;
  std::array<Tallies, most_lanes / width> all_sums;
  for (std::ptrdiff_t first = 0; first < length; first += steps_at_once) {
    const std::ptrdiff_t end = std::min(first + steps_at_once, length);
    for (std::size_t lane = 0; lane < lanes.count; lane += width) {
      const Reader left(a, lanes.positions + lane);
      const Reader right(b, lanes.positions + lane);
      Tallies sums = first == 0 ? no_terms() : all_sums[lane / width];
      for (std::ptrdiff_t step = first; step < end; ++step) {
        const Vector x = left.at(step);
        const Vector y = right.at(step);
        add_term<in_double>(sums, exact_product(x, y), hn::Not(hn::Or(is_zero(x), is_zero(y))));
      }
      if (end == length) put(sums, tallies + lane);
      if (end < length) all_sums[lane / width] = sums;
    }
  }
}

// Each lane of one group takes every eighth product.
template <bool in_double>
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
    products_in_lanes<in_double>(&tallies[used], {count, positions.data()}, runs(a), runs(b), each);
    used += count;
  };
  if (steps > 0) add_lanes(0, lane_group, steps);
  if (rest > 0) {
    std::fill(positions.begin() + rest, positions.end(), rest - 1);
    add_lanes(length - rest, rest, 1);
  }
  return merged<in_double>(tallies.data(), used);
}

template <bool in_double>
void tally_products(Tally* tallies, Lanes lanes, Runs a, Runs b, std::ptrdiff_t length) {
  // Memory is read fastest in its own order.
  const bool lanes_are_apart = std::max(std::abs(a.slope), std::abs(b.slope)) > 1;
  if (!lanes_are_apart || std::max(a.stride, b.stride) > 1 || length < 4 * std::ptrdiff_t{lane_group})
    return products_in_lanes<in_double>(tallies, lanes, a, b, length);
  for (std::size_t lane = 0; lane < lanes.count; ++lane)
    tallies[lane] = sum_of_products<in_double>(a.in(lanes, lane), b.in(lanes, lane), length);
}

// Gives a sum that was made in double its radius. Returns false if the exact sum may be 0, or so short a
// number that a later sum of it is exact.
bool bound_rounding(Tally& sum) {
  if (sum.inexact == 0 && sum.total <= sum.lowest_bit * 0x1p52) return true;
  sum.lost = sum.count * sum.total * double_rounding;
  const double split = sum.high * (0x1p28 + 1);
  const double leading_25_bits = split - (split - sum.high);
  return std::abs(sum.high - leading_25_bits) > 2 * sum.lost;
}

void sums_of_products(Tally* tallies, Lanes lanes, Runs a, Runs b, std::ptrdiff_t length, double unit) {
  // The radius of a longer one is so wide that it would be made again.
  constexpr std::ptrdiff_t longest_in_double = 1 << 14;
  if (unit < least_unit_for_double || length > longest_in_double)
    return tally_products<false>(tallies, lanes, a, b, length);
  tally_products<true>(tallies, lanes, a, b, length);
  for (std::size_t lane = 0; lane < lanes.count; ++lane) {
    if (!bound_rounding(tallies[lane]))
      tallies[lane] = sum_of_products<false>(a.in(lanes, lane), b.in(lanes, lane), length);
  }
}

bool add_weighted(WeightedSums& sums, Lanes lanes, const Cells& weights, std::size_t length, Runs runs,
                  double runs_unit, double unit) {
  // Covers a weight that underflows.
  constexpr double least_radius = 0x1p-1000;
  PerLane<double> values, bounds, radii, counts;
  for (std::size_t step = 0; step < length; step += width) {
    const Slice weight = slice_of(weights, step);
    const Mask is_none = is_zero(weight.high);
    const Mask is_usable = hn::And(hn::And(hn::Abs(weight.high) < all(infinity), weight.exponent <= all(0)),
                                   hn::Or(is_none, weight.radius > all(0)));
    if (!hn::AllFalse(tag, hn::AndNot(is_usable, hn::FirstN(tag, length - step)))) return false;
    const Vector half = two_to(hn::Max(weight.exponent * all(0.5), all(-1000)));
    const Slice w = times(times(weight, half, all(0)), half, all(0));
    hn::StoreU(w.high, tag, &values[step]);
    hn::StoreU(product_bound(hn::Abs(w.high), w.bound, all(1), all(runs_unit)) + all(unit) * hn::Abs(w.high),
               tag, &bounds[step]);
    hn::StoreU(hn::IfThenZeroElse(is_none, w.radius + hn::Abs(w.low) + all(least_radius)), tag, &radii[step]);
    hn::StoreU(hn::IfThenZeroElse(is_none, all(1)), tag, &counts[step]);
  }
  for (std::size_t lane = 0; lane < lanes.count; lane += width) {
    const Reader reader(runs, lanes.positions + lane);
    Vector value = all(0), radius = all(0), bound = all(0), count = all(0), total = all(0);
    for (std::size_t step = 0; step < length; ++step) {
      const Vector x = reader.at(static_cast<std::ptrdiff_t>(step));
      const Vector term = all(values[step]) * x;
      value = value + term;
      total = total + hn::Abs(term);
      radius = radius + all(radii[step]) * hn::Abs(x);
      bound = bound + all(bounds[step]) * hn::Abs(x);
      count = count + hn::IfThenZeroElse(is_zero(x), all(counts[step]));
    }
    const auto add_to = [&](PerLane<double>& sum, Vector more) {
      const Vector result = hn::LoadU(tag, &sum[lane]) + more;
      hn::StoreU(result, tag, &sum[lane]);
      return result;
    };
    // Each term has rounded once, and so has each addition.
    const Vector roundings = count * total + hn::Abs(add_to(sums.value, value));
    add_to(sums.radius, (radius + radius) + roundings * all(double_rounding));
    add_to(sums.bound, bound);
    add_to(sums.count, count);
    add_to(sums.total, total);
  }
  return true;
}
