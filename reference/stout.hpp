// exp(iQ), its coefficients and their derivatives from the power series, in any number type.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include <ulpgate/reference/matrix.hpp>

namespace ulpgate::reference {

template <class Real>
using Su3 = Matrix<Real, 3>;

template <class Real>
struct StoutCoefficients {
  std::array<Complex<Real>, 3> f, b1, b2;
};

template <class Real>
const Real& inverse_factorial(std::size_t n) {
  static const std::vector<Real> table = [] {
    std::vector<Real> values{Real(1)};
    // No sum in the domain needs more terms than this, and no type underflows before it.
    const int count = 100 + std::numeric_limits<Real>::digits / 2;
    for (int k = 1; k < count; ++k) values.push_back(values.back() / k);
    return values;
  }();
  return table.at(n);
}

/// Sums the power series of exp(iQ) upwards. By Cayley and Hamilton, Q^n = g[n-1] c0 + g[n+1] Q + g[n] Q^2
/// with g[n] = c1 g[n-2] + c0 g[n-3], and the derivatives follow by differentiating that recurrence.
template <class Real>
StoutCoefficients<Real> stout_coefficients(const Real& c0, const Real& c1, bool derivatives) {
  // For each of g and its derivatives by c1 and by c0: its values at n - 1, n and n + 1, and the sums of
  // i^n / n! times those.
  struct Series {
    std::array<Real, 3> g{Real(0), Real(0), Real(0)};
    std::array<Complex<Real>, 3> sums;
  };
  std::array<Series, 3> series;
  series[0].g[2] = 1;
  const double radius = 2.01 * std::sqrt(std::abs(static_cast<double>(c1)) / 3);
  const double negligible = std::ldexp(1.0, -std::numeric_limits<Real>::digits - 4);
  // No term is larger than a fifth derivative's: radius^(n - 5) / (5! (n - 5)!).
  double bound = 1.0 / 120;
  for (std::size_t n = 1; n < 6 || bound > negligible; ++n) {
    const Real factor = n % 4 < 2 ? inverse_factorial<Real>(n) : Real(-inverse_factorial<Real>(n));
    const std::array<Real, 3> g = series[0].g;
    for (std::size_t s = 0; s < (derivatives ? 3 : 1); ++s) {
      Series& own = series[s];
      for (std::size_t j = 0; j < 3; ++j) (n % 2 == 0 ? own.sums[j].re : own.sums[j].im) += factor * own.g[j];
      Real next = c1 * own.g[1] + c0 * own.g[0];
      if (s > 0) next += g[2 - s];
      own.g = {own.g[1], own.g[2], next};
    }
    if (n >= 5) bound *= radius / static_cast<double>(n - 4);
  }
  const auto triple = [&](const Series& own, const Complex<Real>& extra) {
    return std::array{own.sums[0] * c0 + extra, own.sums[2], own.sums[1]};
  };
  return {triple(series[0], {Real(1), Real(0)}), triple(series[1], {}), triple(series[2], series[0].sums[0])};
}

template <class Real>
StoutCoefficients<Real> stout_coefficients(const Su3<Real>& q, const Su3<Real>& q2, bool derivatives) {
  return stout_coefficients<Real>(real_trace_of_product(q2, q) / 3, q2.trace().re / 2, derivatives);
}

template <class Real>
Su3<Real> stout_exp(const Su3<Real>& q) {
  const Su3<Real> q2 = q * q;
  const auto f = stout_coefficients(q, q2, false).f;
  return (q * f[1] + q2 * f[2]).plus_identity(f[0]);
}

}  // namespace ulpgate::reference
