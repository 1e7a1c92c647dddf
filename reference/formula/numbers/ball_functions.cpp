// Functions of one ball. C's Annex F decides the special values, and Arb all the others.
#include <ulpgate/reference/formula/numbers/function_helpers.hpp>

namespace ulpgate::formula {
namespace {

// A function that never falls takes the ball's ends to the ends of its values.
template <class OfExact>
Ball between_ends(const Ball& x, OfExact function) {
  if (x.is_exact()) return function(x);
  const Ball lower = function(
      Ball::make(x.bits(), [&](arb_ptr r) { arb_get_lbound_arf(arb_midref(r), x.get(), x.bits()); }));
  const Ball upper = function(
      Ball::make(x.bits(), [&](arb_ptr r) { arb_get_ubound_arf(arb_midref(r), x.get(), x.bits()); }));
  return arb_equal(lower.get(), upper.get()) != 0 ? lower : hull(lower, upper);
}

// For an exact x.
void nearest_integer(Function function, arf_ptr result, arf_srcptr x) {
  if (arf_is_int(x) != 0) return arf_set(result, x);
  const bool positive = arf_sgn(x) > 0;
  if (function == Function::floor || (function == Function::trunc && positive)) return arf_floor(result, x);
  if (function == Function::ceil || function == Function::trunc) return arf_ceil(result, x);
  // Halfway, `round` goes away from zero, and `rint` to the even neighbour.
  if (function == Function::round && arf_is_int_2exp_si(x, -1) != 0) {
    return positive ? arf_ceil(result, x) : arf_floor(result, x);
  }
  fmpz_t nearest;
  fmpz_init(nearest);
  arf_get_fmpz(nearest, x, ARF_RND_NEAR);
  arf_set_fmpz(result, nearest);
  fmpz_clear(nearest);
}

}  // namespace

Ball accurately(Function function, const Ball& x) {
  if (x.is_infinite()) return Ball::unknown();
  return with_enough_bits(x.bits(), x.is_exact(), [&](int bits) { return facts_of(function).arb(x, bits); });
}

std::optional<Ball> at_edges(const FunctionFacts& facts, const Ball& x) {
  for (const Edge* edge : {&facts.lower, &facts.upper}) {
    if (std::isinf(edge->at) && !x.is_infinite()) continue;
    const Order side = order(x, Ball::of(edge->at, x.bits()));
    if (side == Order::unknown) return Ball::unknown();
    if (side == (edge == &facts.lower ? Order::less : Order::greater))
      return Ball::of(not_a_number, x.bits());
    if (side == Order::equal && edge->value) return Ball::of(*edge->value, x.bits());
  }
  return std::nullopt;
}

// log2(8) and log10(1000) are integers, which a comparison or a floor must be able to tell.
void logarithm(arb_ptr result, const Ball& x, ulong base, int bits) {
  arb_log_base_ui(result, x.get(), base, bits);
  if (!x.is_exact() || arb_contains_int(result) == 0) return;
  const Ball nearest =
      to_integer(Function::rint, Ball::make(bits, [&](arb_ptr r) { arb_get_mid_arb(r, result); }));
  const Ball back = apply(Function::pow, Ball::of(static_cast<double>(base), bits), nearest);
  if (arb_equal(back.get(), x.get()) != 0) arb_set(result, nearest.get());
}

// Of |gamma|, by the reflection formula left of 0.
void log_gamma(arb_ptr result, const Ball& x, int bits) {
  if (arb_is_one(x.get()) != 0 || arb_equal_si(x.get(), 2) != 0) return arb_zero(result);
  if (!x.negative()) return arb_lgamma(result, x.get(), bits);
  const Ball sine = Ball::make(bits, [&](arb_ptr r) { arb_sin_pi(r, x.get(), bits); });
  const Ball ratio = Ball::parse("pi", bits) / abs(sine);
  arb_lgamma(result, (Ball::of(1.0, bits) - x).get(), bits);
  arb_sub(result, apply(Function::log, ratio).get(), result, bits);
}

// For an odd function that Arb has only right of 0.
Ball by_symmetry(Function function, const Ball& x) {
  return x.negative() ? -accurately(function, -x) : accurately(function, x);
}

// No double holds its limits.
Ball arc_tangent(Function function, const Ball& x) {
  if (!x.is_infinite()) return accurately(function, x);
  return Ball::parse("pi", x.bits()) * Ball::of(x.negative() ? -0.5 : 0.5, x.bits());
}

// For a large inexact argument Arb turns to numerical integration, which takes a second. From 2 on in size,
// the modified Bessel functions have |f'| <= 2 |f|, so the middle's value and a factor cover the ball.
Ball modified_bessel(Function function, const Ball& x) {
  if (x.is_exact() || order(abs(x), Ball::of(2.0, x.bits())) != Order::greater)
    return accurately(function, x);
  const Ball middle = x.centre();
  const Ball offset = Ball::make(x.bits(), [&](arb_ptr r) { arb_add_error(r, (x - middle).get()); });
  return accurately(function, middle) * apply(Function::exp, offset + offset);
}

Ball exponent_of(Function /*function*/, const Ball& x) {
  if (x.straddles()) return Ball::unknown();
  return between_ends(x, [](const Ball& end) {
    return Ball::make(end.bits(), [&](arb_ptr result) {
      arb_set_fmpz(result, ARF_EXPREF(arb_midref(end.get())));
      arb_sub_ui(result, result, 1, ARF_PREC_EXACT);
    });
  });
}

Ball to_integer(Function function, const Ball& x) {
  const Ball result = between_ends(x, [function](const Ball& end) {
    return Ball::make(end.bits(),
                      [&](arb_ptr r) { nearest_integer(function, arb_midref(r), arb_midref(end.get())); });
  });
  return result.is_zero() && x.negative() ? -result : result;
}

Ball apply(Function function, const Ball& x) {
  if (!x.known() || x.is_nan()) return x;
  const int bits = x.bits();
  const FunctionFacts& facts = facts_of(function);
  if (x.is_zero() && facts.at_zero)
    return Ball::of(facts.odd && x.negative() ? -*facts.at_zero : *facts.at_zero, bits);
  // A ball around zero is most often a square or a sum of squares, or an exact zero that cannot be shown to
  // be one. Its root is taken to exist.
  if (function == Function::sqrt && x.straddles()) {
    return Ball::make(bits, [&](arb_ptr result) { arb_sqrtpos(result, x.get(), bits); });
  }
  if (std::optional<Ball> value = at_edges(facts, x)) return std::move(*value);
  // A pole across which the sign changes has no value, but the magnitude of gamma there is infinite.
  if (facts.poles == Poles::gamma && x.negative() && arb_is_int(x.get()) != 0) {
    return Ball::of(facts.odd ? not_a_number : infinity, bits);
  }
  if (facts.pole && order(x, Ball::of(*facts.pole, bits)) == Order::equal)
    return Ball::of(not_a_number, bits);
  return facts.ball != nullptr ? facts.ball(function, x) : accurately(function, x);
}

}  // namespace ulpgate::formula
