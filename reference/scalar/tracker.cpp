// Worst-case bounds and balls both grow without end in a recurrence or a factorization, whose true errors do
// not. So each step holds them to what the plain runs show. Higher levels add a ball to each value, and leave
// the rest as it is.
#include <ulpgate/reference/scalar/tracker.hpp>

#include <atomic>
#include <new>

#include <ulpgate/reference/formula/evaluate/level.hpp>
#include <ulpgate/reference/formula/evaluate/spread.hpp>
#include <ulpgate/reference/formula/numbers/ball.hpp>

namespace ulpgate::scalar {
namespace {

using formula::Ball;
using formula::Fast;
using formula::Function;
using formula::Plain;

static_assert(sizeof(Track) <= Real::state_bytes && std::is_trivially_copyable_v<Track>);

constexpr double no_rounding = 0x1p-200;
constexpr double rounding_of_libm = 0x1p-56;
// Numbers that no format can tell apart are equal, or `while (sum + term != sum)` would never end.
constexpr Rough resolution{0x1p-64};
constexpr Rough least_difference{1, -1086};
// A kernel may compute what is compared by other steps.
constexpr Rough bounds_in_a_tie{2};
constexpr Rough whole_budget{4};

// A static variable may outlive its run, and is then a constant.
std::atomic<std::uint64_t> runs_so_far{0};

std::uint64_t bits_of(double x) { return std::bit_cast<std::uint64_t>(x); }
double nearest_of(const Fast& x) {
  return x.known() ? formula::scaled(x.high, x.exponent) : formula::not_a_number;
}

Track negated(Track x) {
  x.cell.value = -x.cell.value;
  x.lanes.plain = -x.lanes.plain;
  return x;
}

}  // namespace

Tracker::Tracker(const Terms& terms, int level)
    : terms_(terms),
      level_(level),
      arithmetic_{.unit = {terms.rounds_steps ? terms.grid.unit : no_rounding}, .tan_is_finite = true},
      underflow_(Rough::of(terms.grid.smallest) * Rough{0.5}),
      least_normal_(underflow_ / Rough{terms.grid.unit}),
      balls_(level > 0 ? std::make_unique<std::deque<Ball>>() : nullptr) {}

Tracker::~Tracker() = default;

void Tracker::restart() {
  constexpr double guard_bits = 16;
  run_ = ++runs_so_far;
  if (balls_) balls_->clear();
  own_rounding_ = Rough::two_to(guard_bits - formula::level_bits[level_]) / Rough{terms_.grid.unit};
  may_overflow_ = has_divided_by_noise_ = is_undecided_ = compared_wild_ = false;
}

bool Tracker::is_held(const Fast& x) const {
  if (x.is_zero() || x.is_infinite()) return true;
  const double lowest_bit = x.lowest_bit();
  return x.exponent == 0 && lowest_bit > -formula::infinity &&
         terms_.grid.unit * std::abs(x.high) < formula::scaled(1, lowest_bit);
}

const Track& Tracker::track_of(const Real& x, std::size_t operand) {
  if (x.kind == Real::Kind::tracked && x.key == run_)
    return *std::launder(reinterpret_cast<const Track*>(x.state));
  const std::array<std::uint64_t, 4> number{bits_of(x.nearest), bits_of(x.rest), x.key,
                                            static_cast<std::uint64_t>(x.kind)};
  const std::uint64_t hash = (number[0] ^ number[0] >> 32U ^ x.key) * 0x9e3779b97f4a7c15U >> 32U;
  Met& met = met_[operand * met_for_each_operand + hash % met_for_each_operand];
  if (!met.track || met.number != number) met = {number, new_track(x)};
  return *met.track;
}

Track Tracker::new_track(const Real& x) const {
  const bool is_input = x.kind == Real::Kind::input;
  Track track;
  Fast& value = track.cell.value = Fast::of(x.nearest);
  track.is_verbatim = true;
  track.is_wild = x.kind == Real::Kind::unwritten;
  track.lanes.plain = Plain::of(value.rough());
  track.lanes.name = is_input ? static_cast<std::uint32_t>(x.key) | 1U << 31U : 0;
  track.is_exact = true;
  if (!value.is_finite() || value.is_zero()) return track;
  if (x.rest != 0 && x.kind != Real::Kind::tracked) value = value + Fast::of(x.rest);
  track.is_exact = is_input || is_held({value.high, value.low, value.radius});
  // A constant that fills the format's digits has been rounded, as a rule.
  const double last_bit = track.is_exact ? formula::scaled(1, value.lowest_bit() - value.exponent) : 0;
  const bool is_short = (last_bit >= 1 && value.exponent == 0) ||
                        terms_.grid.unit * value.high * value.high < last_bit * last_bit;
  if (!is_input && is_short) return track;
  track.cell.bound = Rough{terms_.grid.unit} * track.cell.size();
  track.lanes.scatter(track.cell.bound, bits_of(x.nearest) + (is_input ? x.key : 0));
  return track;
}

Ball Tracker::ball_of(const Track& x) const {
  if (x.ball == 0) return {x.cell.value, formula::level_bits[level_]};
  // A change of sign makes no new ball.
  const Ball& ball = (*balls_)[x.ball - 1];
  return ball.negative() == x.cell.value.negative() ? ball : -ball;
}

void Tracker::keep(Ball ball, Track& result) {
  // No level is left that could tell it from zero.
  if (level_ == formula::top_level && ball.known() && ball.straddles()) ball = Ball::of(0.0, ball.bits());
  result.cell.value = ball.narrow();
  balls_->push_back(std::move(ball));
  result.ball = static_cast<std::uint32_t>(balls_->size());
}

void Tracker::limit_by_lanes(Track& result) {
  const Rough reach = result.lanes.reach();
  result.cell.bound = std::min(result.cell.bound, reach);
  if (!terms_.rounds_steps) return;
  // This level's errors take the same ways as a kernel's.
  const Rough radius = reach * own_rounding_;
  Fast& value = result.cell.value;
  if (!balls_) {
    value.radius = std::min(value.radius, formula::scaled(radius.leading, radius.exponent - value.exponent));
    return;
  }
  Ball& ball = (*balls_)[result.ball - 1];
  const double octaves = radius.is_zero() ? 0 : std::ceil(std::log2(radius.leading) + radius.exponent);
  if (radius.is_zero() || std::abs(octaves) > Fast::most_exponent ||
      mag_cmp_2exp_si(arb_radref(ball.get()), static_cast<slong>(octaves)) <= 0)
    return;
  ball = Ball::make(ball.bits(), [&](arb_ptr narrower) {
    arb_get_mid_arb(narrower, ball.get());
    arb_add_error_2exp_si(narrower, static_cast<slong>(octaves));
  });
  value = ball.narrow();
}

// The result has its value and the errors that its operands bring, and its bound has its own rounding too.
void Tracker::settle(const Track& a, const Track& b, Track& result, const JoinedSum* sum) {
  formula::Cell<Fast>& cell = result.cell;
  result.is_wild = a.is_wild || b.is_wild;
  if (!cell.value.is_finite()) {
    const auto is_loose = [](const Track& x) { return !x.is_exact && x.cell.is_wide(); };
    result.is_wild |= cell.value.known() && !a.cell.value.is_nan() && !b.cell.value.is_nan() &&
                      (is_loose(a) || is_loose(b));
    // A kernel that fuses a product gets an infinity where two overflows cancel.
    result.is_wild |= terms_.overflows && may_overflow_ && cell.value.is_nan();
    result.lanes = {{nearest_of(cell.value)}};
    result.is_exact = true;
    return;
  }
  const Rough size = cell.size();
  if (Rough::of(terms_.largest) < size + std::min(whole_budget * cell.bound, size)) [[unlikely]] {
    may_overflow_ = true;
    if (terms_.overflows) {
      const double overflowed = std::copysign(formula::infinity, cell.value.high);
      result = {.cell = {Fast{overflowed}}, .lanes = {{overflowed}}, .is_exact = true};
      return;
    }
  }
  const Rough lost_below = size < least_normal_ ? std::min(size, underflow_) : Rough{};
  result.is_exact = a.is_exact && b.is_exact && lost_below.is_zero() && is_held(cell.value);
  result.is_followed = a.is_followed && b.is_followed;
  if (result.is_exact && a.cell.bound.is_zero() && b.cell.bound.is_zero()) {
    cell.bound = {};
    result.lanes = {Plain::of(cell.value.rough())};
    return;
  }
  cell.bound += lost_below;
  const std::uint64_t key = bits_of(cell.value.high) + steps * 0x9e3779b97f4a7c15U;
  if (!std::isfinite(result.lanes.plain.value)) [[unlikely]] {
    result.is_followed = false;
    result.lanes = {cell.bound.is_infinite() ? Plain{formula::not_a_number} : Plain::of(cell.value.rough())};
    if (!result.lanes.is_lost()) result.lanes.scatter(cell.bound, key);
    return;
  }
  result.lanes.centre_on(cell.value.rough());
  result.lanes.scatter(std::max(arithmetic_.unit * size, lost_below), key);
  if (sum != nullptr) {
    sum->add_errors(result.lanes, key);
    cell.bound += sum->allowance();
  }
  limit_by_lanes(result);
}

Track Tracker::added(const Track& a, const Track& b) {
  // Adding zero never rounds, in any order.
  const auto is_void = [](const Track& x) {
    return x.cell.value.is_zero() && x.cell.bound.is_zero() && !x.is_wild;
  };
  if (is_void(a) != is_void(b) && !(is_void(a) ? b : a).cell.value.is_zero()) return is_void(a) ? b : a;
  Track result{arithmetic_.add(a.cell, b.cell, false), {a.lanes.plain + b.lanes.plain}};
  if (balls_) keep(ball_of(a) + ball_of(b), result);
  // A kernel's sum may begin with either zero.
  result.cell.either_zero |= a.lanes.sum != 0 || b.lanes.sum != 0 || is_void(a);
  if (!terms_.rounds_steps || !std::isfinite(result.lanes.plain.value)) {
    settle(a, b, result);
    return result;
  }
  // Code that looks at 1 + x before it takes 1 away means that very number.
  const auto is_kept = [](const Track& x) {
    return x.is_used && x.lanes.sum != 0 && x.lanes.plain.terms == 1;
  };
  const JoinedSum sum(a.lanes, b.lanes, is_kept(a) || is_kept(b), terms_.grid.unit,
                      static_cast<std::uint32_t>(steps) | 1U << 31U);
  settle(a, b, result, &sum);
  return result;
}

Track Tracker::multiplied(const Track& a, const Track& b, bool divides) {
  Track result{divides ? arithmetic_.divide(a.cell, b.cell) : arithmetic_.multiply(a.cell, b.cell, false),
               {divides ? a.lanes.plain / b.lanes.plain : a.lanes.plain * b.lanes.plain}};
  if (balls_) keep(divides ? ball_of(a) / ball_of(b) : ball_of(a) * ball_of(b), result);
  has_divided_by_noise_ |= divides && !b.is_exact && b.cell.size() < bounds_in_a_tie * b.cell.bound;
  carry_sum(a.lanes, b.lanes, divides, result.lanes);
  settle(a, b, result);
  return result;
}

Track Tracker::applied(Function function, const Track& a, const Track& b) {
  const bool takes_two = formula::facts_of(function).arguments == 2;
  Track result;
  formula::Cell<Fast>& cell = result.cell;
  if (balls_) {
    keep(takes_two ? apply(function, ball_of(a), ball_of(b)) : apply(function, ball_of(a)), result);
  } else {
    cell.value = takes_two ? apply(function, a.cell.value, b.cell.value) : apply(function, a.cell.value);
    if (function != Function::sqrt) own_rounding_ = Rough{rounding_of_libm / terms_.grid.unit};
  }
  cell.either_zero = a.cell.either_zero;
  if (cell.value.is_finite()) {
    const Fast value = cell.value;
    formula::Spread<Fast> spread(arithmetic_, function, cell);
    takes_two ? spread.through(a.cell, b.cell) : spread.through(a.cell);
    if (balls_) cell.value = value;
    arithmetic_.round(cell);
    result.lanes.plain = apply(function, a.lanes.plain, takes_two ? b.lanes.plain : Plain());
  }
  settle(a, b, result);
  return result;
}

// A rounding to a whole number is a comparison with the nearest step.
Track Tracker::stepped(Function function, const Track& x) {
  Track result{.is_exact = true, .is_wild = x.is_wild};
  if (!x.cell.value.known()) {
    is_undecided_ = true;
    stop();
  }
  compared_wild_ |= x.is_wild;
  const Fast middle = x.is_verbatim ? Fast::of(nearest_of(x.cell.value)) : x.cell.value.centre();
  Fast& value = result.cell.value = apply(function, middle);
  if (!x.is_verbatim && !x.is_exact && value.is_finite()) {
    const Rough reach = bounds_in_a_tie * x.cell.bound;
    const Fast below = apply(function, (middle - Fast::of(reach)).centre());
    const Fast above = apply(function, (middle + Fast::of(reach)).centre());
    const Rough gap =
        below.is_finite() && above.is_finite() ? abs((above - below).rough()) : Rough{formula::infinity};
    if (Rough{1} < gap) {
      result.cell.bound = gap;
      result.is_exact = result.is_followed = false;
    } else if (!gap.is_zero() && flips(0, nearest_of(middle), 0, false)) {
      value = order(below, value) == formula::Order::equal ? above : below;
    }
  }
  result.is_verbatim = result.is_exact;
  result.lanes.plain =
      result.cell.bound.is_infinite() ? Plain{formula::not_a_number} : Plain::of(value.rough());
  if (!result.lanes.is_lost()) result.lanes.scatter(result.cell.bound, steps);
  return result;
}

Track Tracker::computed(Step step, const Track& a, const Track& b) {
  switch (step) {
    case Step::add: return added(a, b);
    case Step::subtract: return added(a, negated(b));
    case Step::multiply: return multiplied(a, b, false);
    case Step::divide: return multiplied(a, b, true);
    case Step::negate: return negated(a);
    case Step::abs: {
      Track result = a.cell.value.negative() ? negated(a) : a;
      result.cell.either_zero = false;
      result.lanes.sum = 0;
      return result;
    }
    default: break;
  }
  const formula::FunctionFacts& facts = formula::facts_of(function_of(step));
  if (!facts.stepped || facts.arguments == 2) {
    if (!facts.stepped || !a.is_verbatim || !b.is_verbatim) return applied(function_of(step), a, b);
    // These compare their arguments too, and inputs are compared exactly.
    std::array exact{a, b};
    for (Track& x : exact) {
      if (x.is_exact)
        x = {.cell = {x.cell.value}, .lanes = {Plain::of(x.cell.value.rough())}, .is_exact = true};
    }
    Track result = applied(function_of(step), exact[0], exact[1]);
    if (result.cell.value.is_finite() && result.cell.bound.is_zero()) {
      result.cell.bound = arithmetic_.unit * result.cell.size();
      result.lanes.scatter(result.cell.bound, steps);
    }
    return result;
  }
  return stepped(function_of(step), a);
}

void Tracker::compute(Step step, const Real& a, const Real& b, Real& result) {
  count_step();
  const Track& first = track_of(a, 0);
  const Track& second = &a == &b ? first : track_of(b, 1);
  Track* track = new (result.state) Track(computed(step, first, second));
  first.is_used = second.is_used = true;
  track->is_used = false;
  if (track->lanes.name == 0 && !track->is_verbatim) track->lanes.name = static_cast<std::uint32_t>(steps);
  result.nearest = nearest_of(track->cell.value);
  result.rest = 0;
  result.key = run_;
  result.kind = Real::Kind::tracked;
}

Rough Tracker::reach_in_a_comparison(const Track& x) const {
  if (!x.is_verbatim) return bounds_in_a_tie * x.cell.bound;
  return x.is_exact ? Rough{} : x.cell.bound;
}

bool Tracker::flips(std::uint64_t salt, double a, double b, bool asks_for_equality) const {
  return takes_other_side &&
         takes_other_side((salt * 0x9e3779b97f4a7c15U ^ bits_of(a)) * 0xbf58476d1ce4e5b9U ^ bits_of(b),
                          asks_for_equality);
}

bool Tracker::compare(Relation relation, const Real& a, const Real& b, Site site) {
  if (relation >= Relation::cut) return false;
  count_step();
  const Track& left = track_of(a, 0);
  const Track& right = track_of(b, 1);
  if (!left.cell.value.known() || !right.cell.value.known()) {
    is_undecided_ = true;
    stop();
  }
  compared_wild_ |= left.is_wild || right.is_wild;
  left.is_used = right.is_used = true;
  if (!left.cell.value.is_finite() || !right.cell.value.is_finite()) {
    const auto sign_of = [](const Fast& x) { return x.is_finite() ? 0 : x.high; };
    return holds(relation, sign_of(left.cell.value), sign_of(right.cell.value));
  }
  const Fast difference = left.cell.value - right.cell.value;
  const Rough distance = abs(difference.rough());
  const bool is_level = difference.straddles() || distance < resolution * left.cell.size() + least_difference;
  // C compares an input with the constant as its format holds it.
  const bool answer = left.is_verbatim && right.is_verbatim
                          ? holds(relation, a.nearest, b.nearest)
                          : holds(relation, is_level ? 0 : difference.high, 0);
  // In a narrower format, a kernel may round the constant first.
  if (left.is_verbatim && right.is_verbatim && terms_.grid.unit <= std::numeric_limits<float>::epsilon() &&
      (terms_.grid.unit <= std::numeric_limits<double>::epsilon() ||
       answer == holds(relation, static_cast<float>(a.nearest), static_cast<float>(b.nearest))))
    return answer;
  const Rough reach = reach_in_a_comparison(left) + reach_in_a_comparison(right);
  const bool tests_for_zero =
      left.is_exact && right.is_exact && (left.cell.value.is_zero() || right.cell.value.is_zero());
  const bool keeps_its_sign =
      (right.cell.value.is_zero() && right.cell.bound.is_zero() && !left.cell.least.is_zero());
  const bool is_tied = !reach.is_zero() && distance <= reach && !tests_for_zero && !keeps_its_sign;
  return is_tied && flips(site.at, a.nearest, b.nearest,
                          relation == Relation::equal || relation == Relation::not_equal)
             ? !answer
             : answer;
}

formula::Value Tracker::value_of(const Real& x, bool admits_nan) {
  const Track& track = track_of(x, 0);
  if (track.is_wild || compared_wild_) {
    formula::Value none = formula::to_value(Fast{formula::not_a_number}, {}, false, false);
    if (x.kind == Real::Kind::unwritten || (compared_wild_ && terms_.overflows))
      none.bound = formula::infinity;
    return none;
  }
  // A NaN that the code spells out is meant.
  return formula::to_value(track.cell.value, track.cell.bound, track.cell.either_zero,
                           admits_nan || x.kind == Real::Kind::constant);
}

std::optional<PlainErrors> Tracker::errors_of(const Real& x) {
  const Track& track = track_of(x, 0);
  if (!track.is_followed || !track.cell.value.is_finite() || track.lanes.is_lost()) return {};
  return PlainErrors{track.lanes.plain.to_errors().of_run};
}

}  // namespace ulpgate::scalar
