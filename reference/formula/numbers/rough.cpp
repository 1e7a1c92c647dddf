// The rough number's rare paths, where its exponent moves.
#include <ulpgate/reference/formula/numbers/rough.hpp>

namespace ulpgate::formula {

Rough Rough::rescaled(double x, double exponent) {
  if (std::isnan(x)) return {infinity};
  if (std::isinf(x)) return {x};
  const double step = step_of(x);
  return {scaled(x, -step), exponent + step};
}

Rough Rough::two_to(double power) {
  constexpr double vast = 1e300;
  if (power > vast) return {infinity};
  power = std::max(power, -vast);
  const double step = std::round(power / exponent_step) * exponent_step;
  return {std::exp2(power - step), step};
}

Rough add_unlike(Rough a, Rough b) {
  if (a.is_zero() || b.is_infinite()) return b;
  if (b.is_zero() || a.is_infinite()) return a;
  if (a.exponent < b.exponent) std::swap(a, b);
  return Rough::of(a.leading + scaled(b.leading, b.exponent - a.exponent), a.exponent);
}

}  // namespace ulpgate::formula
