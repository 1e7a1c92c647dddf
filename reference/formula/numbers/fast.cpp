// The fast number's rare paths: unlike exponents, special values, and division.
#include <ulpgate/reference/formula/numbers/fast.hpp>

namespace ulpgate::formula {
namespace {

// Far below any leading double, and far above underflow.
constexpr double negligible = 0x1p-600;

// What stands for a number when IEEE's rules for zeros, infinities and NaN decide the result.
double stand_in(const Fast& x) {
  return x.high == 0 || !std::isfinite(x.high) ? x.high : std::copysign(1, x.high);
}

}  // namespace

Fast Fast::with_exponent(double wanted) const {
  if (wanted == exponent) return *this;
  const double shift = exponent - wanted;
  if (shift < -4 * exponent_step) return {0, 0, negligible, wanted};
  Fast result{scaled(high, shift), scaled(low, shift), scaled(radius, shift), wanted};
  const auto lost = [](double before, double after) { return before != 0 && std::abs(after) < negligible; };
  if (lost(high, result.high) || lost(low, result.low) || lost(radius, result.radius)) {
    if (std::abs(result.high) < negligible) result.high = 0;
    if (std::abs(result.low) < negligible) result.low = 0;
    result.radius = (result.radius + 3 * negligible) * outward;
  }
  return result;
}

Fast Fast::rescaled() const {
  if (!(radius < infinity) || !(std::abs(exponent) < most_exponent)) return unknown();
  if (!std::isfinite(high)) return {high};
  return with_exponent(exponent + step_of(std::max(std::abs(high), radius)));
}

Fast Fast::centre() const {
  if (!is_finite()) return *this;
  if (high == 0) return {high};
  const long double sum = static_cast<long double>(high) + low;
  return Fast{high, static_cast<double>(sum - high), 0, exponent}.normalized();
}

Fast add_unlike(const Fast& a, const Fast& b) {
  if (!a.known() || !b.known()) return Fast::unknown();
  if (!a.is_finite() || !b.is_finite()) return {a.high + b.high};
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  const double exponent = std::max(a.exponent, b.exponent);
  return add_alike(a.with_exponent(exponent), b.with_exponent(exponent));
}

Fast multiply_special(const Fast& a, const Fast& b) {
  if (!a.known() || !b.known()) return Fast::unknown();
  if (a.is_nan() || b.is_nan()) return {not_a_number};
  if (!a.straddles() && !b.straddles()) return {stand_in(a) * stand_in(b)};
  // An infinity times what may be zero could be anything.
  if (a.is_infinite() || b.is_infinite()) return Fast::unknown();
  if (a.is_zero() || b.is_zero()) return {a.high * b.high};
  const double radius = (std::abs(a.high) + a.radius) * (std::abs(b.high) + b.radius) * Fast::outward;
  return Fast{0, 0, radius, a.exponent + b.exponent}.normalized();
}

Fast operator/(const Fast& a, const Fast& b) {
  if (!a.is_finite() || !b.is_finite() || a.is_zero() || std::abs(b.high) <= 2 * b.radius) [[unlikely]] {
    if (a.is_nan() || b.is_nan()) return {not_a_number};
    const bool vague_divisor = b.radius > 0 && std::abs(b.high) <= 2 * b.radius;
    if (!a.known() || vague_divisor || (a.straddles() && b.is_zero())) return Fast::unknown();
    return {stand_in(a) / stand_in(b)};
  }
  const double first = a.high / b.high;
  const DoubleDouble back = DoubleDouble::product(first, b.high);
  const double remainder = ((a.high - back.high) - back.low) + (a.low - first * b.low);
  const DoubleDouble quotient = DoubleDouble::sum(first, remainder / b.high);
  double radius = 0;
  // The remainder of two doubles is exact, so the quotient is if that is 0.
  if (remainder != 0 || a.low != 0 || b.low != 0 || a.radius + b.radius != 0) {
    const double size = std::abs(first);
    radius = ((a.radius + size * b.radius) / (std::abs(b.high) - b.radius) + size * Fast::rounding) *
             Fast::outward;
  }
  return Fast{quotient.high, quotient.low, radius, a.exponent - b.exponent}.normalized();
}

Fast hull(const Fast& a, const Fast& b) {
  const Fast difference = b - a;
  const double reach = (std::abs(difference.high) + difference.radius) * Fast::outward;
  return a + Fast{0, 0, reach, difference.exponent}.normalized();
}

}  // namespace ulpgate::formula
