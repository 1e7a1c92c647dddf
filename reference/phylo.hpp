// What the likelihood operations mean for one site, without any scaling.
#pragma once

#include <array>
#include <cmath>
#include <span>

namespace ulpgate::reference {

template <class Real, std::size_t States = 4, std::size_t Rates = 4>
struct Phylo {
  /// [rate][state]
  using Site = std::array<Real, Rates * States>;
  /// [rate][from][to]
  using Matrices = std::array<Real, Rates * States * States>;
  using Values = std::span<const double>;

  static Site widen(Values values) {
    Site site;
    for (std::size_t i = 0; i < site.size(); ++i) site[i] = values[i];
    return site;
  }

  /// y[c][i] = sum over j of m[c][i][j] x[c][j]
  template <class Matrix>
  static Site propagate(const Matrix& m, const Site& x) {
    Site y;
    for (std::size_t row = 0; row < y.size(); ++row) {
      const std::size_t first = row - row % States;
      y[row] = x[first] * m[row * States];
      for (std::size_t j = 1; j < States; ++j) y[row] += x[first + j] * m[row * States + j];
    }
    return y;
  }

  static Site product(Site a, const Site& b) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] *= b[i];
    return a;
  }

  static Site partials(Values p_left, Values p_right, const Site& left, const Site& right) {
    return product(propagate(p_left, left), propagate(p_right, right));
  }

  /// x[c][l] = sum over i of ev[i][l] s[c][i]
  static Site to_eigen_basis(Values ev, const Site& s) {
    Site x;
    for (std::size_t at = 0; at < x.size(); ++at) {
      const std::size_t l = at % States;
      x[at] = s[at - l] * ev[l];
      for (std::size_t i = 1; i < States; ++i) x[at] += s[at - l + i] * ev[i * States + l];
    }
    return x;
  }

  /// A site's terms, already summed over the far state.
  template <class Frequencies, class Matrix>
  static Site edge_terms(const Frequencies& frequencies, const Matrix& p, const Site& x1, const Site& x2) {
    Site terms = product(x1, propagate(p, x2));
    for (std::size_t at = 0; at < terms.size(); ++at) terms[at] *= frequencies[at % States];
    return terms;
  }

  static Real total(const Site& terms) {
    Real sum = 0;
    for (const Real& term : terms) sum += term;
    return sum;
  }

  /// The rates are equally likely.
  static Real log_likelihood(const Real& sum_of_terms) {
    using std::abs, std::log;
    return log(abs(sum_of_terms) / Rates);
  }

  /// expm1(-lambda[k] rates[c] t)
  template <class Vector>
  static Site changes(const Vector& lambda, const Vector& rates, double t) {
    using std::expm1;
    Site change;
    for (std::size_t at = 0; at < change.size(); ++at) {
      const Real exponent = -Real(lambda[at % States]) * rates[at / States] * t;
      change[at] = exponent == 0 ? exponent : expm1(exponent);
    }
    return change;
  }

  /// P[c] = I + U diag(change[c]) U^-1
  template <class Matrix>
  static Matrices transition(const Matrix& u, const Matrix& u_inverse, const Site& change) {
    Matrices p;
    for (std::size_t row = 0; row < Rates * States; ++row) {
      const std::size_t i = row % States;
      for (std::size_t j = 0; j < States; ++j) p[row * States + j] = i == j ? 1 : 0;
      for (std::size_t k = 0; k < States; ++k) {
        const Real factor = change[row - i + k] * u[i * States + k];
        for (std::size_t j = 0; j < States; ++j) p[row * States + j] += factor * u_inverse[k * States + j];
      }
    }
    return p;
  }

  /// L0, L1 and L2: a site's likelihood and its first two derivatives by lz.
  static std::array<Real, 3> moments(Values lambda, Values rates, const Real& lz, Values table) {
    using std::exp;
    std::array<Real, 3> l{Real(0), Real(0), Real(0)};
    for (std::size_t at = 0; at < table.size(); ++at) {
      const Real mu = Real(lambda[at % States]) * rates[at / States];
      const Real term = mu == 0 ? Real(table[at]) : exp(mu * lz) * table[at];
      l[0] += term;
      l[1] += term * mu;
      l[2] += term * mu * mu;
    }
    return l;
  }
};

}  // namespace ulpgate::reference
