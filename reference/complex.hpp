// Complex numbers of any type, since std::complex is defined only for the built-in ones.
#pragma once

namespace ulpgate::reference {

template <class Real>
struct Complex {
  Real re = 0;
  Real im = 0;

  template <class Number>
  static Complex at(const Number* pair) {
    return {Real(pair[0]), Real(pair[1])};
  }
  template <class Number>
  void store(Number* pair) const {
    pair[0] = static_cast<Number>(re);
    pair[1] = static_cast<Number>(im);
  }

  Complex conjugate() const { return {re, -im}; }
  Real norm() const { return re * re + im * im; }
  Complex& operator+=(const Complex& b) {
    re += b.re;
    im += b.im;
    return *this;
  }
  friend Complex operator+(Complex a, const Complex& b) { return a += b; }
  friend Complex operator-(const Complex& a, const Complex& b) { return {a.re - b.re, a.im - b.im}; }
  friend Complex operator*(const Complex& a, const Real& x) { return {a.re * x, a.im * x}; }
  friend Complex operator*(const Complex& a, const Complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
};

}  // namespace ulpgate::reference
