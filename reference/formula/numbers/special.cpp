// Takes the special functions to arguments at which Arb has them, and gives their values where it has none.
#include <ulpgate/reference/formula/numbers/special.hpp>

#include <ulpgate/reference/formula/numbers/function_helpers.hpp>

namespace ulpgate::formula {
namespace {

// Past this, Arb may take minutes for one value.
constexpr double highest_order = 1024;

bool is_past(const Ball& x, double limit) { return order(x, Ball::of(limit, x.bits())) == Order::greater; }

// With so many bits for what is computed from it.
Ball widened(const Ball& x, int bits) { return x * Ball::of(1.0, bits); }

// Where Arb has no value: at the end of the argument's domain, and for orders at which there is none.
std::optional<double> value_by_convention(Function function, const Ball& nu, const Ball& x) {
  const bool is_whole = arb_is_int(nu.get()) != 0;
  const bool is_positive = is_past(nu, 0);
  switch (function) {
    case Function::besselj:
    case Function::besseli:
      if (x.is_zero()) return nu.is_zero() ? 1 : is_whole || is_positive ? 0 : not_a_number;
      if (x.negative() && arb_contains_int(nu.get()) == 0) return not_a_number;
      break;
    case Function::bessely:
      if (x.is_zero()) return is_positive || nu.is_zero() ? -infinity : not_a_number;
      break;
    case Function::besselk:
      if (x.is_zero()) return infinity;
      break;
    case Function::expn:
      if (x.is_zero() && !is_past(nu, 1)) return infinity;
      break;
    case Function::polylog:
      if (arb_is_one(x.get()) != 0 && !is_past(nu, 1)) return infinity;
      break;
    case Function::hurwitz:
      if (!is_past(nu, 1)) return arb_is_one(nu.get()) != 0 ? infinity : not_a_number;
      if (x.is_zero()) return infinity;
      break;
    default:
      if (!is_positive) return not_a_number;
      if (x.is_zero()) return function == Function::gammainc ? 0 : 1;
  }
  return std::nullopt;
}

// Unless x is far past the order, Arb's series for gammainc cancels, and it integrates for up to a minute.
bool is_near_its_order(const Ball& a, const Ball& x) {
  constexpr double far = 8;
  return order(x, a * Ball::of(far, a.bits())) != Order::greater;
}

// x^a exp(-x) / gamma(a + 1) times the sum of x^k / ((a + 1) ... (a + k)), whose terms are all positive.
Ball lower_gamma(const Ball& a, const Ball& x, int bits) {
  const int wanted = std::max(a.bits(), x.bits());
  const Ball one = Ball::of(1.0, bits);
  if (order(x, a + one) == Order::greater) {
    const Ball upper = facts_of(Function::gammaincc).arb_of_two(a, x, bits);
    return Ball::make(wanted, [&](arb_ptr y) { arb_sub(y, one.get(), upper.get(), bits); });
  }
  const Ball sum = ComplexBall::real_part(bits, [&](acb_ptr y) {
    acb_hypgeom_pfq_direct(y, nullptr, 0, ComplexBall(a + one).get(), 1, ComplexBall(x).get(), -1, bits);
  });
  const Ball wide = widened(x, bits);
  const Ball factor =
      apply(Function::exp, a * apply(Function::log, wide) - wide - apply(Function::lgamma, a + one));
  return Ball::make(wanted, [&](arb_ptr y) { arb_mul(y, sum.get(), factor.get(), bits); });
}

}  // namespace

Ball riemann_zeta(const Ball& x, int bits) {
  if (is_past(x, bits + 2)) {
    return Ball::make(x.bits(), [&](arb_ptr y) {
      arb_one(y);
      arb_add_error_2exp_si(y, -bits);
    });
  }
  if (x.negative() && arb_is_int_2exp_si(x.get(), 1) != 0) return Ball::of(0.0, x.bits());
  return Ball::make(x.bits(), [&](arb_ptr y) { arb_zeta(y, x.get(), bits + whole_bits(x)); });
}

// The sum of 1 / (x + k)^2, by the reflection formula left of 0.
Ball trigamma_of(const Ball& x, int bits) {
  const Ball right = x.negative() ? Ball::of(1.0, bits) - x : x;
  Ball sum = Ball::make(
      x.bits(), [&](arb_ptr y) { arb_hurwitz_zeta(y, Ball::of(2.0, bits).get(), right.get(), bits); });
  if (!x.negative()) return sum;
  const Ball ratio =
      Ball::parse("pi", bits) / Ball::make(bits, [&](arb_ptr y) { arb_sin_pi(y, x.get(), bits); });
  return Ball::make(x.bits(), [&](arb_ptr y) { arb_sub(y, (ratio * ratio).get(), sum.get(), bits); });
}

// Far out it is U(1/2, 1/2, x^2) / sqrt(pi), in which nothing cancels.
Ball scaled_erfc(const Ball& x, int bits) {
  if (is_past(x, std::sqrt(bits))) {
    const Ball u = ComplexBall::real_part(bits, [&](acb_ptr y) {
      ComplexBall half(Ball::of(0.5, bits));
      acb_hypgeom_u(y, half.get(), half.get(), ComplexBall(widened(x, bits) * x).get(), bits);
    });
    return Ball::make(x.bits(), [&](arb_ptr y) {
      arb_div(y, u.get(), apply(Function::sqrt, Ball::parse("pi", bits)).get(), bits);
    });
  }
  const Ball growth = apply(Function::exp, widened(x, bits + 2 * whole_bits(x)) * x);
  return Ball::make(x.bits(), [&](arb_ptr y) {
    arb_hypgeom_erfc(y, x.get(), bits);
    arb_mul(y, y, growth.get(), bits);
  });
}

// x M(1, 3/2, -x^2)
Ball dawson_integral(const Ball& x, int bits) {
  return x * ComplexBall::real_part(x.bits(), [&](acb_ptr y) {
           acb_hypgeom_m(y, ComplexBall(Ball::of(1.0, bits)).get(), ComplexBall(Ball::of(1.5, bits)).get(),
                         ComplexBall(-(widened(x, bits) * x)).get(), 0, bits);
         });
}

// The imaginary part of the dilogarithm of exp(i x). Near 0 that is x (1 - log |x|), within |x|^3.
Ball clausen_of(const Ball& x, int bits) {
  return Ball::make(x.bits(), [&](arb_ptr y) {
    if (arf_cmpabs_2exp_si(arb_midref(x.get()), -bits / 2) < 0) {
      arb_set(y, (x * (Ball::of(1.0, bits) - apply(Function::log, abs(widened(x, bits))))).get());
      return arb_add_error(y, (x * x * x).get());
    }
    ComplexBall z;
    arb_sin_cos(acb_imagref(z.get()), acb_realref(z.get()), x.get(), bits);
    ComplexBall dilogarithm;
    acb_hypgeom_dilog(dilogarithm.get(), z.get(), bits);
    arb_swap(y, acb_imagref(dilogarithm.get()));
  });
}

Ball by_even_symmetry(Function function, const Ball& x) { return accurately(function, abs(x)); }

// No double holds -1/e, so the row's edge lies just outside the domain.
Ball lambert(Function function, const Ball& x) {
  const Order side = order(x, -apply(Function::exp, Ball::of(-1.0, x.bits())));
  if (side == Order::unknown) return Ball::unknown();
  return side == Order::less ? Ball::of(not_a_number, x.bits()) : accurately(function, x);
}

Ball of_an_order(Function function, const Ball& order, const Ball& x, int bits) {
  const FunctionFacts& facts = facts_of(function);
  if (order.is_infinite() || is_past(abs(order), highest_order)) return Ball::unknown();
  if (std::optional<Ball> value = at_edges(facts, x)) return std::move(*value);
  if (x.is_infinite() || x.straddles() || order.straddles()) return Ball::unknown();
  if (const std::optional<double> value = value_by_convention(function, order, x))
    return Ball::of(*value, bits);
  if (x.negative() && facts.lower.at < 0 && function != Function::polylog && arb_is_int(order.get()) == 0)
    return Ball::unknown();
  const auto compute =
      function == Function::gammainc && is_near_its_order(order, x) ? lower_gamma : facts.arb_of_two;
  return with_enough_bits(bits, order.is_exact() && x.is_exact(),
                          [&](int more) { return compute(order, x, more); });
}

}  // namespace ulpgate::formula
