// The little linear algebra that makes and recognises structured inputs. It judges no kernel.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numeric>
#include <span>
#include <vector>

#include <ulpgate/engine/support/random.hpp>

namespace ulpgate::derived {

inline double conjugate(double value) { return value; }
inline std::complex<double> conjugate(std::complex<double> value) { return std::conj(value); }

template <class Number>
Number gaussian_number(Random& random) {
  const double real = random.gaussian();
  if constexpr (std::is_same_v<Number, double>) {
    return real;
  } else {
    return {real, random.gaussian()};
  }
}

template <class Number>
Number phase_of(Number value) {
  return value == 0.0 ? Number(1) : value / std::abs(value);
}

template <class Number>
struct Matrix {
  Matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), values(rows * columns) {}

  Number& operator()(std::size_t i, std::size_t j) { return values[i * columns + j]; }
  Number operator()(std::size_t i, std::size_t j) const { return values[i * columns + j]; }
  std::span<Number> row(std::size_t i) { return std::span(values).subspan(i * columns, columns); }
  std::span<const Number> row(std::size_t i) const { return std::span(values).subspan(i * columns, columns); }

  Matrix adjoint() const {
    Matrix turned(columns, rows);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < columns; ++j) turned(j, i) = conjugate((*this)(i, j));
    }
    return turned;
  }

  /// Takes a multiple of one row from another, from a column on.
  void eliminate(std::size_t target, Number factor, std::size_t source, std::size_t first) {
    if (factor == 0.0) return;
    const std::span<Number> to = row(target);
    const std::span<Number> from = row(source);
    for (std::size_t j = first; j < columns; ++j) to[j] -= factor * from[j];
  }

  void swap_rows(std::size_t i, std::size_t k) {
    if (i != k) std::ranges::swap_ranges(row(i), row(k));
  }

  double sum_beside_diagonal(std::size_t i) const {
    double sum = 0;
    for (std::size_t j = 0; j < columns; ++j) sum += j == i ? 0 : std::abs((*this)(i, j));
    return sum;
  }

  std::size_t rows;
  std::size_t columns;
  std::vector<Number> values;
};

template <class Numbers>
double largest_of(const Numbers& values) {
  double largest = 0;
  for (const auto& value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

/// Overwrites the upper triangle with R, where A = R^H R. Returns the first row whose pivot is not positive,
/// or else the count of rows.
template <class Number>
std::size_t factor_definite(Matrix<Number>& a) {
  for (std::size_t k = 0; k < a.rows; ++k) {
    const double pivot = std::real(a(k, k));
    if (!(pivot > 0)) return k;
    for (Number& value : a.row(k).subspan(k)) value /= std::sqrt(pivot);
    for (std::size_t i = k + 1; i < a.rows; ++i) a.eliminate(i, conjugate(a(k, i)), k, i);
  }
  return a.rows;
}

/// About the root mean square of a square matrix's singular values, times that of their reciprocals. That is
/// 1 for a unitary matrix, and between 1/n of the usual condition number and all of it.
template <class Number>
double condition_of(const Matrix<Number>& a) {
  constexpr std::size_t probes = 4;
  const std::size_t n = a.rows;
  const double largest = largest_of(a.values);
  if (n == 0) return 1;
  Matrix<Number> system(n, n + probes);
  Random random(0);
  double of_matrix = 0;
  double of_probes = 0;
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) of_matrix += std::norm(system(i, j) = a(i, j) / largest);
    for (Number& value : system.row(i).subspan(n)) of_probes += std::norm(value = random.uniform(-1, 1));
  }
  for (std::size_t k = 0; k < n; ++k) {
    std::size_t pivot = k;
    for (std::size_t i = k; i < n; ++i)
      pivot = std::norm(system(i, k)) > std::norm(system(pivot, k)) ? i : pivot;
    system.swap_rows(k, pivot);
    if (!(std::norm(system(k, k)) > 0)) return HUGE_VAL;
    for (std::size_t i = k + 1; i < n; ++i) system.eliminate(i, system(i, k) / system(k, k), k, k + 1);
  }
  double of_solutions = 0;
  for (std::size_t i = n; i-- > 0;) {
    for (std::size_t k = i + 1; k < n; ++k) system.eliminate(i, system(i, k), k, n);
    for (Number& value : system.row(i).subspan(n)) of_solutions += std::norm(value /= system(i, i));
  }
  const double condition = std::sqrt(of_matrix / static_cast<double>(n) * of_solutions / of_probes);
  return std::isnan(condition) ? HUGE_VAL : condition;
}

/// The inner product of two rows, with the second one conjugated.
template <class Number>
Number product_of_rows(const Matrix<Number>& a, std::size_t i, std::size_t k) {
  return std::transform_reduce(a.row(i).begin(), a.row(i).end(), a.row(k).begin(), Number(0), std::plus<>(),
                               [](Number x, Number y) { return x * conjugate(y); });
}

/// Gram and Schmidt's method, twice over. A row that depends on the earlier ones may stay as it is.
template <class Number>
void orthonormalize_rows(Matrix<Number>& a) {
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (int pass = 0; pass < 2; ++pass) {
      for (std::size_t k = 0; k < i; ++k) a.eliminate(i, product_of_rows(a, i, k), k, 0);
      const double length = std::sqrt(std::real(product_of_rows(a, i, i)));
      if (!(length > 0 && length < HUGE_VAL)) return;
      for (Number& value : a.row(i)) value /= length;
    }
  }
}

inline std::vector<std::size_t> shuffled_places(std::size_t count, Random& random) {
  std::vector<std::size_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t i = count; i > 1; --i) std::swap(places[i - 1], places[random.below(i)]);
  return places;
}

/// Multiplies from the left by a random unitary matrix, in rounds of rotations of pairs of rows. Twice the
/// logarithm of the count of rows makes that dense, in far less than cubic time.
template <class Number>
void rotate_rows(Matrix<Number>& a, std::size_t rounds, Random& random) {
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::vector<std::size_t> order = shuffled_places(a.rows, random);
    for (std::size_t pair = 0; pair + 1 < a.rows; pair += 2) {
      double cosine = random.gaussian();
      auto sine = gaussian_number<Number>(random);
      const double length = std::sqrt(cosine * cosine + std::norm(sine));
      cosine /= length;
      sine /= length;
      const std::span<Number> first = a.row(order[pair]);
      const std::span<Number> second = a.row(order[pair + 1]);
      for (std::size_t j = 0; j < a.columns; ++j) {
        const Number x = first[j];
        first[j] = cosine * x + sine * second[j];
        second[j] = cosine * second[j] - conjugate(sine) * x;
      }
    }
  }
}

}  // namespace ulpgate::derived
