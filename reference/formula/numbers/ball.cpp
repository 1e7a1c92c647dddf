// A ball's arithmetic, which follows IEEE 754 for the special values, and its conversions to and from Fast.
#include <ulpgate/reference/formula/numbers/ball.hpp>

namespace ulpgate::formula {
namespace {

class Integer {
 public:
  explicit Integer(double value) {
    fmpz_init(value_);
    fmpz_set_d(value_, value);
  }
  Integer(const Integer&) = delete;
  Integer& operator=(const Integer&) = delete;
  ~Integer() { fmpz_clear(value_); }
  fmpz* get() { return value_; }

 private:
  fmpz_t value_;
};

// An exponent that no double holds is as good as any other that large.
double to_double(const fmpz* exponent) {
  constexpr int most_bits = 1000;
  return fmpz_bits(exponent) > most_bits ? std::ldexp(fmpz_sgn(exponent), most_bits) : fmpz_get_d(exponent);
}

// The multiple of the step that is nearest, and how far the exponent is above it.
std::pair<double, slong> in_steps(const fmpz* exponent) {
  const double whole = to_double(exponent);
  const double step = std::round(whole / exponent_step) * exponent_step;
  return {step, static_cast<slong>(whole - step)};
}

int most_bits(const Ball& a, const Ball& b) { return std::max(a.bits(), b.bits()); }

}  // namespace

void Ball::free_caches_with_thread() {
  struct Caches {
    ~Caches() { flint_cleanup(); }
  };
  thread_local const Caches caches;
}

Ball::Ball(const Fast& x, int bits) : special_(x.high), bits_(bits) {
  arb_init(ball_);
  if (x.is_zero() || !std::isfinite(x.high)) return;
  special_ = ordinary;
  arb_set_d(ball_, x.high);
  if (x.low != 0) arb_add(ball_, ball_, of(x.low, bits).get(), ARF_PREC_EXACT);
  mag_set_d(arb_radref(ball_), x.radius);
  if (x.exponent != 0) arb_mul_2exp_fmpz(ball_, ball_, Integer(x.exponent).get());
}

Ball Ball::parse(const std::string& literal, int bits) {
  if (literal == "inf") return of(infinity, bits);
  if (literal == "nan") return of(not_a_number, bits);
  return make(bits, [&](arb_ptr result) {
    if (literal == "pi") return arb_const_pi(result, bits);
    mpfr_t number;
    mpfr_init2(number, bits);
    const bool rounded = mpfr_strtofr(number, literal.c_str(), nullptr, 0, MPFR_RNDN) != 0;
    arf_set_mpfr(arb_midref(result), number);
    if (rounded) arf_mag_set_ulp(arb_radref(result), arb_midref(result), bits);
    mpfr_clear(number);
  });
}

Rough Ball::rough() const {
  if (is_special()) return {special_};
  if (!known() || arf_is_zero(arb_midref(ball_)) != 0) return {};
  const auto [step, above] = in_steps(ARF_EXPREF(arb_midref(ball_)));
  arf_t leading;
  arf_init_set_shallow(leading, arb_midref(ball_));
  ARF_EXP(leading) = above;
  return {arf_get_d(leading, ARF_RND_NEAR), step};
}

Ball Ball::centre() const {
  // Without the last bits, a ball around an integer or a half gives that number.
  constexpr int uncertain_bits = 32;
  if (is_exact() || !known()) return *this;
  return make(bits_, [&](arb_ptr result) {
    arf_set_round(arb_midref(result), arb_midref(ball_), bits_ - uncertain_bits, ARF_RND_NEAR);
  });
}

double Ball::lowest_bit() const {
  if (!is_exact() || is_special()) return -infinity;
  return to_double(ARF_EXPREF(arb_midref(ball_))) - static_cast<double>(arf_bits(arb_midref(ball_)));
}

Fast Ball::narrow() const {
  if (is_special()) return {special_};
  if (!known()) return Fast::unknown();
  const bool radius_leads = arf_cmpabs_mag(arb_midref(ball_), arb_radref(ball_)) < 0;
  const fmpz* exponent = radius_leads ? MAG_EXPREF(arb_radref(ball_)) : ARF_EXPREF(arb_midref(ball_));
  const auto [step, above] = in_steps(exponent);
  Integer shift(static_cast<double>(above));
  fmpz_sub(shift.get(), shift.get(), exponent);
  Ball rest = *this;
  arb_mul_2exp_fmpz(rest.ball_, ball_, shift.get());

  Fast result{0, 0, 0, step};
  for (double* part : {&result.high, &result.low}) {
    *part = arf_get_d(arb_midref(rest.ball_), ARF_RND_NEAR);
    if (std::abs(*part) < least_leading * least_leading) *part = 0;
    if (*part != 0) arb_sub(rest.ball_, rest.ball_, of(*part, bits_).get(), ARF_PREC_EXACT);
  }
  mag_t left;
  mag_init(left);
  arb_get_mag(left, rest.ball_);
  // This rounds up, even from below double's range.
  result.radius = mag_get_d(left);
  mag_clear(left);
  return result;
}

Ball operator-(const Ball& a) {
  if (a.is_special()) return Ball::of(-a.stand_in(), a.bits());
  return Ball::make(a.bits(), [&](arb_ptr result) { arb_neg(result, a.get()); });
}

Ball operator+(const Ball& a, const Ball& b) {
  const int bits = most_bits(a, b);
  if (!a.known() || !b.known()) return Ball::unknown();
  if (!a.is_finite() || !b.is_finite() || (a.is_zero() && b.is_zero())) {
    return Ball::of(a.stand_in() + b.stand_in(), bits);
  }
  return Ball::make(bits, [&](arb_ptr result) { arb_add(result, a.get(), b.get(), bits); });
}

Ball operator*(const Ball& a, const Ball& b) {
  const int bits = most_bits(a, b);
  // An infinity times what may be zero could be anything.
  if (!a.known() || !b.known() || (a.is_infinite() && b.straddles()) || (b.is_infinite() && a.straddles())) {
    return Ball::unknown();
  }
  if (a.is_special() || b.is_special()) return Ball::of(a.stand_in() * b.stand_in(), bits);
  return Ball::make(bits, [&](arb_ptr result) { arb_mul(result, a.get(), b.get(), bits); });
}

Ball operator/(const Ball& a, const Ball& b) {
  const int bits = most_bits(a, b);
  if (a.is_nan() || b.is_nan()) return Ball::of(not_a_number, bits);
  if (!a.known() || b.straddles() || (a.straddles() && b.is_zero())) return Ball::unknown();
  if (a.is_special() || b.is_special()) return Ball::of(a.stand_in() / b.stand_in(), bits);
  return Ball::make(bits, [&](arb_ptr result) { arb_div(result, a.get(), b.get(), bits); });
}

Ball hull(const Ball& a, const Ball& b) {
  const int bits = most_bits(a, b);
  return Ball::make(bits, [&](arb_ptr result) { arb_union(result, a.get(), b.get(), bits); });
}

int whole_bits(const Ball& x) {
  constexpr slong limit = 2200;
  return static_cast<int>(std::clamp<slong>(arf_abs_bound_lt_2exp_si(arb_midref(x.get())), 0, limit));
}

}  // namespace ulpgate::formula
