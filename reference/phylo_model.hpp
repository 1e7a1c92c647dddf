// A substitution model's rates and eigensystem, in any number type.
#pragma once

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

#include <ulpgate/core/phylogeny.hpp>

namespace ulpgate::reference {

/// The means of equally likely classes of a Gamma distribution with mean 1 (Yang 1994, eq. 10).
template <class Real>
std::vector<Real> gamma_means(const Real& shape, std::size_t classes) {
  std::vector<Real> rates;
  Real below = 0;
  for (std::size_t c = 1; c <= classes; ++c) {
    const Real upto = c == classes ? Real(1)
                                   : boost::math::gamma_p(Real(shape + 1),
                                                          boost::math::gamma_p_inv(shape, Real(c) / classes));
    rates.push_back(classes * (upto - below));
    below = upto;
  }
  return rates;
}

/// The medians of those classes, scaled to a mean of 1.
template <class Real>
std::vector<Real> gamma_medians(const Real& shape, std::size_t classes) {
  std::vector<Real> rates;
  Real total = 0;
  for (std::size_t c = 0; c < classes; ++c)
    total += rates.emplace_back(boost::math::gamma_p_inv(shape, Real(2 * c + 1) / (2 * classes)));
  for (Real& rate : rates) rate *= classes / total;
  return rates;
}

/// The rates of the sites that vary, and each one's share of all sites.
template <class Real>
struct SiteRates {
  std::vector<Real> rates, shares;
};

template <class Real>
SiteRates<Real> site_rates(const phylo::Model& model) {
  SiteRates<Real> sites{{model.free_rates.begin(), model.free_rates.end()},
                        {model.free_weights.begin(), model.free_weights.end()}};
  if (sites.rates.empty()) {
    sites.rates = std::isinf(model.alpha) ? std::vector{Real(1)}
                  : model.median          ? gamma_medians(Real(model.alpha), model.categories)
                                          : gamma_means(Real(model.alpha), model.categories);
    sites.shares.assign(sites.rates.size(), Real(1));
  }
  Real total = 0;
  for (const Real& share : sites.shares) total += share;
  Real mean = 0;
  for (std::size_t c = 0; c < sites.rates.size(); ++c) {
    sites.shares[c] *= (1 - Real(model.invariant)) / total;
    mean += sites.shares[c] * sites.rates[c];
  }
  if (model.unit_mean) {
    for (Real& rate : sites.rates) rate /= mean;
  }
  return sites;
}

/// Q = U diag(-lambda) U^-1, with one expected substitution, by Jacobi rotations of its symmetric form.
template <class Real>
struct RateMatrix {
  std::array<Real, 4> frequencies, lambda;
  std::array<Real, 16> u, u_inverse;

  explicit RateMatrix(const phylo::Model& model) {
    using std::abs, std::sqrt;
    Real total = 0;
    for (const double frequency : model.frequencies) total += frequency;
    for (std::size_t i = 0; i < 4; ++i) frequencies[i] = model.frequencies[i] / total;

    std::array<Real, 16> s{};
    Real substitutions = 0;
    for (std::size_t at = 0; at < 16; ++at) {
      const std::size_t i = at / 4;
      const std::size_t j = at % 4;
      const Real rate = frequencies[j] * model.exchangeability(i, j);
      s[at] += rate * sqrt(frequencies[i] / frequencies[j]);
      s[5 * i] -= rate;
      substitutions += frequencies[i] * rate;
      u[at] = i == j ? 1 : 0;
    }
    // Convergence is quadratic, so 16 sweeps are enough for thousands of digits.
    for (int sweep = 0; sweep < 16; ++sweep) {
      for (std::size_t p = 0; p < 4; ++p) {
        for (std::size_t q = p + 1; q < 4; ++q) rotate(s, p, q);
      }
    }
    for (std::size_t at = 0; at < 16; ++at) {
      u_inverse[at % 4 * 4 + at / 4] = u[at] * sqrt(frequencies[at / 4]);
      u[at] /= sqrt(frequencies[at / 4]);
    }
    for (std::size_t k = 0; k < 4; ++k) lambda[k] = -s[5 * k] / substitutions;
    *std::ranges::min_element(lambda) = 0;
  }

 private:
  void rotate(std::array<Real, 16>& s, std::size_t p, std::size_t q) {
    using std::abs, std::sqrt;
    const Real negligible = std::numeric_limits<Real>::epsilon() * std::numeric_limits<Real>::epsilon();
    if (abs(s[4 * p + q]) <= negligible * abs(s[5 * p] + s[5 * q])) return;
    const Real theta = (s[5 * q] - s[5 * p]) / (2 * s[4 * p + q]);
    const Real tangent = (theta < 0 ? -1 : 1) / (abs(theta) + sqrt(theta * theta + 1));
    const Real cosine = 1 / sqrt(tangent * tangent + 1);
    const auto turn = [&](Real& a, Real& b) {
      const Real old = a;
      a = cosine * (old - tangent * b);
      b = cosine * (b + tangent * old);
    };
    for (std::size_t k = 0; k < 4; ++k) turn(s[4 * k + p], s[4 * k + q]);
    for (std::size_t k = 0; k < 4; ++k) turn(s[4 * p + k], s[4 * q + k]);
    for (std::size_t k = 0; k < 4; ++k) turn(u[4 * k + p], u[4 * k + q]);
    s[4 * p + q] = s[4 * q + p] = 0;
  }
};

}  // namespace ulpgate::reference
