// The formats by name, and one step of a tensor core. The model is that of Microsoft's MMA-Sim, and of
// Khattak and Mikaitis.
#include <ulpgate/reference/formula/precision.hpp>

#include <algorithm>

#include <ulpgate/core/format.hpp>
#include <ulpgate/reference/formula/numbers/rough.hpp>

namespace ulpgate::formula {
namespace {

double truncated(double value, double step) {
  return static_cast<double>(static_cast<std::int64_t>(value / step)) * step;
}

}  // namespace

double TensorCore::add(double accumulator, std::span<const double> products, double binade) const {
  const double step = scaled(std::max(binade, binade_of(accumulator)), -fraction_bits);
  if (step == 0) return accumulator;
  double sum = truncated(accumulator, step);
  for (const double product : products) sum += truncated(product, step);
  const int kept_bits = std::min(fraction_bits, type_of(Element::f32).digits - 1);
  return sum == 0 ? 0 : truncated(sum, scaled(binade_of(sum), -kept_bits));
}

Grid grid_named(std::string_view name) {
  // It has the digits of f16 and the range of f32.
  if (name == "tf32")
    return {epsilon(Element::f16) / 2, smallest_normal(Element::f32) * epsilon(Element::f16)};
  const NumberType& type = *std::ranges::find(number_types, name, &NumberType::name);
  return {type.epsilon / 2, type.smallest_normal * type.epsilon};
}

}  // namespace ulpgate::formula
