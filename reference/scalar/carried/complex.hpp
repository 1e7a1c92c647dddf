// Stands for C's <complex.h>, with two tracked numbers in place of each complex one.
#pragma once

// NOLINTBEGIN(google-explicit-constructor, readability-identifier-naming): C has chosen all this

#define complex _Complex
#define _Complex_I (ulpgate_complex(0, 1))
#define I _Complex_I
#define CMPLX(x, y) (ulpgate_complex(x, y))
#define CMPLXF CMPLX
#define CMPLXL CMPLX

namespace ulpgate::scalar {

template <class T>
concept Part = std::is_same_v<T, Real> || BuiltIn<T>;

struct Complex {
  Complex() = default;
  template <Part T>
  constexpr Complex(const T& x) : re(x), im(0) {}
  constexpr Complex(const Real& x, const Real& y) : re(x), im(y) {}
  explicit operator Real() const { return re; }
  const Real& imag() const { return im; }

  friend Complex operator+(const Complex& z) { return z; }
  friend Complex operator-(const Complex& z) { return {-z.re, -z.im}; }
  friend Complex operator+(const Complex& z, const Complex& w) { return {z.re + w.re, z.im + w.im}; }
  friend Complex operator-(const Complex& z, const Complex& w) { return {z.re - w.re, z.im - w.im}; }
  friend Complex operator*(const Complex& z, const Complex& w) {
    return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
  }
  friend Complex operator/(const Complex& z, const Complex& w) {
    const Real size = hypot(w.re, w.im);
    return z * Complex(w.re / size, -w.im / size) / size;
  }
  // A real operand has no imaginary zero, which would change the sign of one.
  friend Complex operator+(const Complex& z, const Part auto& x) { return {z.re + x, z.im}; }
  friend Complex operator+(const Part auto& x, const Complex& z) { return z + x; }
  friend Complex operator-(const Part auto& x, const Complex& z) { return -z + x; }
  friend Complex operator*(const Complex& z, const Part auto& x) { return {z.re * x, z.im * x}; }
  friend Complex operator*(const Part auto& x, const Complex& z) { return z * x; }
  friend Complex operator/(const Complex& z, const Part auto& x) { return {z.re / x, z.im / x}; }
  friend bool operator==(const Complex& z, const Complex& w) { return z.re == w.re && z.im == w.im; }
  Complex& operator+=(const auto& w) { return *this = *this + w; }
  Complex& operator-=(const auto& w) { return *this = *this - w; }
  Complex& operator*=(const auto& w) { return *this = *this * w; }
  Complex& operator/=(const auto& w) { return *this = *this / w; }

  Real re;
  Real im;
};

}  // namespace ulpgate::scalar

using ulpgate_complex = ulpgate::scalar::Complex;

inline ulpgate_real creal(const ulpgate_complex& z) { return z.re; }
inline ulpgate_real cimag(const ulpgate_complex& z) { return z.im; }
inline ulpgate_real cabs(const ulpgate_complex& z) { return hypot(z.re, z.im); }
inline ulpgate_real carg(const ulpgate_complex& z) { return atan2(z.im, z.re); }
inline ulpgate_complex conj(const ulpgate_complex& z) { return {z.re, -z.im}; }
inline ulpgate_complex cexp(const ulpgate_complex& z) {
  return exp(z.re) * ulpgate_complex(cos(z.im), sin(z.im));
}
inline ulpgate_complex clog(const ulpgate_complex& z) { return {log(cabs(z)), carg(z)}; }
inline ulpgate_complex cpow(const ulpgate_complex& z, const ulpgate_complex& w) {
  return z == 0 ? z : cexp(w * clog(z));
}
inline ulpgate_complex csqrt(const ulpgate_complex& z) {
  if (z == 0) return {0, z.im};
  const ulpgate_real larger = sqrt(cabs(z) / 2 + fabs(z.re) / 2);
  if (z.re >= 0) return {larger, z.im / larger / 2};
  return {fabs(z.im) / larger / 2, copysign(larger, z.im)};
}
inline ulpgate_complex csinh(const ulpgate_complex& z) {
  return {sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im)};
}
inline ulpgate_complex ccosh(const ulpgate_complex& z) {
  return {cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im)};
}
inline ulpgate_complex ctanh(const ulpgate_complex& z) { return csinh(z) / ccosh(z); }
inline ulpgate_complex csin(const ulpgate_complex& z) {
  return {sin(z.re) * cosh(z.im), cos(z.re) * sinh(z.im)};
}
inline ulpgate_complex ccos(const ulpgate_complex& z) {
  return {cos(z.re) * cosh(z.im), -sin(z.re) * sinh(z.im)};
}
inline ulpgate_complex ctan(const ulpgate_complex& z) { return csin(z) / ccos(z); }

// NOLINTEND(google-explicit-constructor, readability-identifier-naming)
