// The series agrees to 40 digits with a second method, by Q's eigenvalues.
#include <ulpgate/reference/stout.hpp>

#include <gtest/gtest.h>

#include <boost/multiprecision/mpfr.hpp>

namespace ulpgate::reference {
namespace {

using Real = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<90>,
                                           boost::multiprecision::et_off>;
using Triple = std::array<Complex<Real>, 3>;

// The second method: Lagrange's polynomial through exp(ix) at Q's three eigenvalues.
Triple interpolate(const Real& c0, const Real& c1) {
  const Real angle = acos(c0 / (2 * pow(c1 / 3, 1.5)));
  std::array<Real, 3> x;
  for (int k = 0; k < 3; ++k) x[k] = 2 * sqrt(c1 / 3) * cos((angle + 2 * k * acos(Real(-1))) / 3);
  Triple f;
  for (std::size_t k = 0; k < 3; ++k) {
    const Real& a = x[(k + 1) % 3];
    const Real& b = x[(k + 2) % 3];
    const Complex<Real> weight = Complex<Real>{cos(x[k]), sin(x[k])} * (1 / ((x[k] - a) * (x[k] - b)));
    f = {f[0] + weight * (a * b), f[1] - weight * (a + b), f[2] + weight};
  }
  return f;
}

TEST(StoutReference, AgreesWithEigenvaluesAndTheirDifferences) {
  const Real h = 1e-30;
  for (const double size : {1e-6, 0.004, 0.25, 3.0, 41.0, 100.0}) {
    for (const double fraction : {-0.999999, -0.4, 0.0, 1e-9, 0.7, 0.999999}) {
      const Real c1 = size;
      const Real c0 = fraction * 2 * pow(c1 / 3, 1.5);
      const StoutCoefficients<Real> series = stout_coefficients(c0, c1, true);
      for (std::size_t j = 0; j < 3; ++j) {
        const auto slope = [&](const Real& along_c0, const Real& along_c1) {
          return (interpolate(c0 + along_c0, c1 + along_c1)[j] -
                  interpolate(c0 - along_c0, c1 - along_c1)[j]) *
                 (1 / (2 * h));
        };
        for (const Complex<Real>& difference :
             {series.f[j] - interpolate(c0, c1)[j], series.b1[j] - slope(0, h), series.b2[j] - slope(h, 0)}) {
          EXPECT_LT(static_cast<double>(sqrt(difference.norm())), 1e-40)
              << "c1 " << size << ", fraction " << fraction;
        }
      }
    }
  }
}

}  // namespace
}  // namespace ulpgate::reference
