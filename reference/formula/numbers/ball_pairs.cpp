// Functions of two balls, with the special cases of C's Annex F.
#include <ulpgate/reference/formula/numbers/function_helpers.hpp>

namespace ulpgate::formula {

Ball power(Function /*function*/, const Ball& x, const Ball& y, int bits) {
  constexpr int power_guard_bits = 16;
  // These hold even if the other argument is NaN.
  if (y.is_zero() || arb_is_one(x.get()) != 0) return Ball::of(1.0, bits);
  if (x.is_nan() || y.is_nan()) {
    const bool may_be_one = y.straddles() || arb_contains_si(x.get(), 1) != 0;
    return may_be_one ? Ball::unknown() : Ball::of(not_a_number, bits);
  }
  if (y.is_infinite()) {
    const Order size = order(abs(x), Ball::of(1.0, bits));
    if (size == Order::unknown) return Ball::unknown();
    if (size == Order::equal) return Ball::of(1.0, bits);
    return Ball::of((size == Order::greater) != y.negative() ? infinity : 0, bits);
  }
  const bool whole = arb_is_int(y.get()) != 0;
  // The sign of a negative base's power depends on whether y is an integer.
  if (x.negative() && !whole && arb_contains_int(y.get()) != 0) return Ball::unknown();
  if (x.straddles() && !whole) return Ball::unknown();
  const bool flips = x.negative() && whole && arb_is_int_2exp_si(y.get(), 1) == 0;
  if (x.is_special()) {
    if (y.straddles()) return Ball::unknown();
    const double size = x.is_zero() == y.negative() ? infinity : 0;
    return Ball::of(flips ? -size : size, bits);
  }
  if (x.negative() && !whole) return Ball::of(not_a_number, bits);
  const Ball size = Ball::make(
      bits, [&](arb_ptr r) { arb_pow(r, abs(x).get(), y.get(), bits + power_guard_bits + whole_bits(y)); });
  return flips ? -size : size;
}

Ball angle(Function /*function*/, const Ball& y, const Ball& x, int bits) {
  if (!y.is_special() && !x.is_special()) {
    return Ball::make(bits, [&](arb_ptr result) { arb_atan2(result, y.get(), x.get(), bits); });
  }
  if (y.straddles() || (x.straddles() && y.is_zero())) return Ball::unknown();
  // The signs of zeros choose between 0 and pi, and the side of the cut.
  double half_turns = 0.5;
  if (y.is_infinite() && x.is_infinite()) {
    half_turns = x.negative() ? 0.75 : 0.25;
  } else if (y.is_zero() || x.is_infinite()) {
    half_turns = x.negative() ? 1 : 0;
  }
  return Ball::parse("pi", bits) * Ball::of(y.negative() ? -half_turns : half_turns, bits);
}

// x - n y, where n is x / y rounded to an integer. A zero has the sign of x.
Ball left_over(Function function, const Ball& x, const Ball& y, int bits) {
  if (x.is_infinite() || y.is_zero()) return Ball::of(not_a_number, bits);
  if (y.straddles()) return Ball::unknown();
  if (x.is_zero() || y.is_infinite()) return x;
  const Function rounding = function == Function::fmod ? Function::trunc : Function::rint;
  // With these bits the quotient is exact wherever it is an integer or a tie, and so is the result.
  const int more = 2 * bits + whole_bits(x / y);
  const Ball times =
      to_integer(rounding, Ball::make(more, [&](arb_ptr r) { arb_div(r, x.get(), y.get(), more); }));
  const Ball result = Ball::make(bits, [&](arb_ptr r) {
    arb_set(r, x.get());
    arb_submul(r, times.get(), y.get(), more);
  });
  return result.is_zero() && x.negative() ? -result : result;
}

// Even a NaN has a sign to give.
Ball with_sign(Function /*function*/, const Ball& x, const Ball& sign, int /*bits*/) {
  if (sign.straddles()) return Ball::unknown();
  return x.negative() == sign.negative() ? x : -x;
}

Ball hypotenuse(Function /*function*/, const Ball& x, const Ball& y, int bits) {
  // It is infinite whatever the other argument is, and so for a NaN too.
  if (x.is_infinite() || y.is_infinite()) return Ball::of(infinity, bits);
  if (x.is_nan() || y.is_nan()) return Ball::of(not_a_number, bits);
  return Ball::make(bits, [&](arb_ptr result) { arb_hypot(result, x.get(), y.get(), bits); });
}

Ball apply(Function function, const Ball& a, const Ball& b) {
  const int bits = std::max(a.bits(), b.bits());
  const FunctionFacts& facts = facts_of(function);
  if (!a.known() || !b.known()) return Ball::unknown();
  if (facts.on_nan == OnNan::gives_nan && (a.is_nan() || b.is_nan())) return Ball::of(not_a_number, bits);
  return facts.ball_of_two(function, a, b, bits);
}

}  // namespace ulpgate::formula
