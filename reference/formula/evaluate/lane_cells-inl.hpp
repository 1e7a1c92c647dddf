// The operations on cells. Values take the steps of fast.hpp. Bounds follow the ordinary case of cell.hpp and
// spread.hpp, and blocks_test.cpp holds them to those. lanes.cpp includes this once for each kind of vector.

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

void read(Cells& cells, Lanes lanes, Runs runs, double unit) {
  const bool is_dense = runs.slope == 1 && lanes.are_consecutive();
  const std::size_t dense = is_dense ? lanes.count / width * width : 0;
  for (std::size_t lane = dense; lane < hwy::RoundUpTo(lanes.count, width); ++lane)
    cells.high[lane] = runs.first[runs.slope * lanes.positions[lane]];
  for (std::size_t lane = 0; lane < lanes.count; lane += width) {
    const Vector x = hn::LoadU(tag, lane < dense ? runs.first + lane : &cells.high[lane]);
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

HWY_INLINE Vector product_bound(Vector a_size, Vector a_bound, Vector b_size, Vector b_bound) {
  return a_size * b_bound + (b_size + b_bound) * a_bound;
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
                       product_bound(a_size, a.bound, b_size, b.bound)};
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
