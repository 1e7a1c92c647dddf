// The higher levels' number: an Arb ball, or else exactly one of the values that Arb has no rules for, which
// are the signed zeros, the infinities and NaN.
#pragma once

// FLINT declares its conversions only if MPFR comes first.
#include <mpfr.h>

#if __has_include(<flint/arb.h>)
#include <flint/arb.h>
#include <flint/arb_hypgeom.h>
#else
#include <arb.h>
#include <arb_hypgeom.h>
#endif

#include <flint/fmpz.h>

#include <string>
#include <utility>

#include <ulpgate/reference/formula/numbers/fast.hpp>

namespace ulpgate::formula {

/// Fast describes the members that the two share. A result has the most bits of its operands.
class Ball {
 public:
  Ball() { arb_init(ball_); }
  Ball(const Fast& x, int bits);
  Ball(const Ball& other) : special_(other.special_), bits_(other.bits_) {
    arb_init(ball_);
    arb_set(ball_, other.ball_);
  }
  Ball(Ball&& other) noexcept : Ball() { swap(other); }
  Ball& operator=(Ball other) noexcept {
    swap(other);
    return *this;
  }
  ~Ball() { arb_clear(ball_); }

  /// Lets `compute` set a ball. An exact zero becomes +0.
  template <class Compute>
  static Ball make(int bits, Compute compute) {
    free_caches_with_thread();
    Ball result;
    result.bits_ = bits;
    compute(result.ball_);
    result.special_ = arb_is_zero(result.ball_) != 0 ? 0 : ordinary;
    return result;
  }
  static Ball unknown() { return make(0, arb_indeterminate); }
  static Ball of(double x, int bits) { return {Fast{x}, bits}; }
  static Ball of(Rough x, int bits) { return {Fast{x.leading, 0, 0, x.exponent}, bits}; }
  static Ball parse(const std::string& literal, int bits);

  /// Zero for every special value.
  arb_srcptr get() const { return ball_; }
  int bits() const { return bits_; }
  bool is_special() const { return special_ != ordinary; }
  /// The special value, or else 1 with the sign of the middle.
  double stand_in() const { return is_special() || arf_sgn(arb_midref(ball_)) >= 0 ? special_ : -ordinary; }

  bool known() const { return arb_is_finite(ball_) != 0; }
  bool is_nan() const { return std::isnan(special_); }
  bool is_infinite() const { return std::isinf(special_); }
  bool is_finite() const { return std::isfinite(special_) && known(); }
  bool is_zero() const { return special_ == 0; }
  bool is_exact() const { return arb_is_exact(ball_) != 0; }
  bool straddles() const { return !is_special() && arb_contains_zero(ball_) != 0; }
  bool negative() const { return std::signbit(stand_in()); }
  Rough rough() const;
  Ball centre() const;
  double lowest_bit() const;
  Fast narrow() const;

 private:
  static constexpr double ordinary = 1;
  static void free_caches_with_thread();
  void swap(Ball& other) noexcept {
    arb_swap(ball_, other.ball_);
    std::swap(special_, other.special_);
    std::swap(bits_, other.bits_);
  }

  arb_t ball_;
  double special_ = 0;
  int bits_ = 0;
};

Ball operator-(const Ball& a);
inline Ball abs(const Ball& a) { return a.negative() ? -a : a; }
Ball operator+(const Ball& a, const Ball& b);
inline Ball operator-(const Ball& a, const Ball& b) { return a + -b; }
Ball operator*(const Ball& a, const Ball& b);
Ball operator/(const Ball& a, const Ball& b);
Ball hull(const Ball& a, const Ball& b);
Ball apply(Function function, const Ball& x);
Ball apply(Function function, const Ball& a, const Ball& b);

/// Of integers of any size. The quotient rounds down.
Ball divided_down(const Ball& a, const Ball& b, bool gives_remainder);

/// How many bits stand before the point, up to a limit that covers the square of any double.
int whole_bits(const Ball& x);

}  // namespace ulpgate::formula
