// Square complex matrices of any number type.
#pragma once

#include <array>

#include <ulpgate/reference/complex.hpp>

namespace ulpgate::reference {

template <class Real, std::size_t Size>
struct Matrix {
  std::array<Complex<Real>, Size * Size> entries{};

  template <class Number>
  static Matrix at(const Number* values) {
    Matrix m;
    for (std::size_t i = 0; i < Size * Size; ++i) m.entries[i] = Complex<Real>::at(values + 2 * i);
    return m;
  }
  template <class Number>
  void store(Number* values) const {
    for (std::size_t i = 0; i < Size * Size; ++i) entries[i].store(values + 2 * i);
  }

  Complex<Real>& operator()(std::size_t row, std::size_t column) { return entries[row * Size + column]; }
  const Complex<Real>& operator()(std::size_t row, std::size_t column) const {
    return entries[row * Size + column];
  }

  Matrix adjoint() const {
    Matrix m;
    for (std::size_t i = 0; i < Size * Size; ++i) m(i % Size, i / Size) = entries[i].conjugate();
    return m;
  }
  Complex<Real> trace() const {
    Complex<Real> sum;
    for (std::size_t i = 0; i < Size; ++i) sum += (*this)(i, i);
    return sum;
  }
  Matrix plus_identity(const Complex<Real>& factor) const {
    Matrix m = *this;
    for (std::size_t i = 0; i < Size; ++i) m(i, i) += factor;
    return m;
  }

  friend Matrix operator+(Matrix a, const Matrix& b) {
    for (std::size_t i = 0; i < Size * Size; ++i) a.entries[i] += b.entries[i];
    return a;
  }
  friend Matrix operator*(Matrix a, const Complex<Real>& factor) {
    for (Complex<Real>& entry : a.entries) entry = entry * factor;
    return a;
  }
  friend Matrix operator*(const Matrix& a, const Matrix& b) {
    Matrix m;
    for (std::size_t i = 0; i < Size; ++i) {
      for (std::size_t j = 0; j < Size; ++j) {
        Complex<Real> sum = a(i, 0) * b(0, j);
        for (std::size_t k = 1; k < Size; ++k) sum += a(i, k) * b(k, j);
        m(i, j) = sum;
      }
    }
    return m;
  }
};

/// Re tr(a b)
template <class Real, std::size_t Size>
Real real_trace_of_product(const Matrix<Real, Size>& a, const Matrix<Real, Size>& b) {
  Real sum = 0;
  for (std::size_t i = 0; i < Size * Size; ++i) {
    sum += a.entries[i].re * b(i % Size, i / Size).re - a.entries[i].im * b(i % Size, i / Size).im;
  }
  return sum;
}

}  // namespace ulpgate::reference
