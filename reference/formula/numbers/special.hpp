// What the rows of the special functions name where one call of Arb is not enough.
#pragma once

#include <ulpgate/reference/formula/numbers/ball.hpp>

#if __has_include(<flint/arb.h>)
#include <flint/acb_elliptic.h>
#include <flint/acb_hypgeom.h>
#else
#include <acb_elliptic.h>
#include <acb_hypgeom.h>
#endif

namespace ulpgate::formula {

/// Some of Arb's functions exist only for complex numbers. Others turn to numerical integration in their real
/// forms, which takes a second.
class ComplexBall {
 public:
  ComplexBall() { acb_init(value_); }
  explicit ComplexBall(const Ball& real) : ComplexBall() { acb_set_arb(value_, real.get()); }
  ComplexBall(const ComplexBall&) = delete;
  ComplexBall& operator=(const ComplexBall&) = delete;
  ~ComplexBall() { acb_clear(value_); }

  acb_ptr get() { return value_; }

  /// Lets `compute` set a number that is known to be real.
  template <class Compute>
  static Ball real_part(int bits, Compute compute) {
    return Ball::make(bits, [&](arb_ptr real) {
      ComplexBall result;
      compute(result.get());
      arb_swap(real, acb_realref(result.get()));
    });
  }

 private:
  acb_t value_;
};

/// For `arb`.
Ball riemann_zeta(const Ball& x, int bits);
Ball trigamma_of(const Ball& x, int bits);
Ball scaled_erfc(const Ball& x, int bits);
Ball dawson_integral(const Ball& x, int bits);
Ball clausen_of(const Ball& x, int bits);

/// For `ball`.
Ball by_even_symmetry(Function function, const Ball& x);
Ball lambert(Function function, const Ball& x);

/// For `ball_of_two`: a function of an order and an argument, by its row's edges and `arb_of_two`.
Ball of_an_order(Function function, const Ball& order, const Ball& x, int bits);

}  // namespace ulpgate::formula
