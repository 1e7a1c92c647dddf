// x = q 2^e is near a multiple of pi / 2 when q (2^e 2 / pi) is near a whole number. The best such q are the
// denominators of that factor's continued fraction.
#include <mpfr.h>

#include <cmath>
#include <utility>

#include <ulpgate/engine/formula/regions.hpp>

namespace ulpgate::derived {
namespace {

// Enough for the fraction that is left at the largest exponent, to twice a double's digits.
constexpr mpfr_prec_t bits_of_pi = 1280;
constexpr mpfr_prec_t bits_of_fraction = 192;

std::vector<double> find_hard_angles(Element element) {
  const NumberType& type = type_of(element);
  MPFR_DECL_INIT(factor, bits_of_pi);
  MPFR_DECL_INIT(rest, bits_of_fraction);
  mpfr_const_pi(factor, MPFR_RNDN);
  mpfr_ui_div(factor, 2, factor, MPFR_RNDN);
  mpfr_div_2si(factor, factor, type.digits, MPFR_RNDN);
  std::vector<double> angles;
  for (int exponent = -type.digits; exponent + type.digits <= std::ilogb(type.largest) + 1; ++exponent) {
    mpfr_frac(rest, factor, MPFR_RNDN);
    mpfr_mul_2si(factor, factor, 1, MPFR_RNDN);
    double before = 0;
    double last = 1;
    while (mpfr_zero_p(rest) == 0) {
      mpfr_ui_div(rest, 1, rest, MPFR_RNDN);
      const double next = std::floor(mpfr_get_d(rest, MPFR_RNDD)) * last + before;
      if (next >= std::exp2(type.digits)) break;
      before = std::exchange(last, next);
      mpfr_frac(rest, rest, MPFR_RNDN);
    }
    angles.insert(angles.end(), {std::ldexp(before, exponent), std::ldexp(last, exponent)});
  }
  return angles;
}

}  // namespace

const std::vector<double>& hard_angles(Element element) {
  if (element == Element::f64) {
    static const std::vector<double> doubles = find_hard_angles(Element::f64);
    return doubles;
  }
  static const std::vector<double> floats = find_hard_angles(Element::f32);
  return floats;
}

}  // namespace ulpgate::derived
