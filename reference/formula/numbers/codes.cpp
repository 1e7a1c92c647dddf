// Decodes by the layouts of IEEE 754 and of the Open Compute Project's 8-bit and microscaling formats.
#include <ulpgate/reference/formula/numbers/codes.hpp>

#include <ulpgate/reference/formula/numbers/rough.hpp>

namespace ulpgate::formula {
namespace {

std::uint64_t ones(int count) { return (std::uint64_t{1} << count) - 1; }

int bias_of(const Code& code) {
  return static_cast<int>(ones(code.exponent_bits - 1)) + (code.kind == Code::Kind::no_negative_zero ? 1 : 0);
}

std::uint64_t last_finite(const Code& code) {
  const std::uint64_t top = ones(code.exponent_bits + code.fraction_bits);
  if (code.kind == Code::Kind::ieee) return top - ones(code.fraction_bits) - 1;
  return code.kind == Code::Kind::top_is_nan || code.kind == Code::Kind::scale ? top - 1 : top;
}

}  // namespace

double Code::value(std::uint64_t word) const {
  const std::uint64_t size = word & ones(exponent_bits + fraction_bits);
  const bool is_negative = (word & ones(bits())) != size;
  const std::uint64_t fraction = size & ones(fraction_bits);
  if (size > last_finite(*this))
    return kind != Kind::ieee || fraction != 0 ? not_a_number : is_negative ? -infinity : infinity;
  if (kind == Kind::no_negative_zero && is_negative && size == 0) return not_a_number;
  const auto exponent = static_cast<int>(size >> fraction_bits);
  const bool is_normal = exponent > 0 || kind == Kind::scale;
  const double magnitude = scaled(static_cast<double>(fraction + (is_normal ? ones(fraction_bits) + 1 : 0)),
                                  (is_normal ? exponent : 1) - bias_of(*this) - fraction_bits);
  return is_negative ? -magnitude : magnitude;
}

std::uint64_t Code::near(double x) const {
  const int bias = bias_of(*this);
  const double size = std::min(std::abs(x), largest());
  if (kind == Kind::scale) return size == 0 ? bias : std::max(std::ilogb(size * 4 / 3) + bias, 0);
  const int exponent = size == 0 ? 1 : std::max(std::ilogb(size) + bias, 1);
  const auto steps = static_cast<std::uint64_t>(std::rint(scaled(size, fraction_bits + bias - exponent)));
  const std::uint64_t code = (static_cast<std::uint64_t>(exponent - 1) << fraction_bits) + steps;
  return x < 0 && code != 0 ? code | (ones(bits() - 1) + 1) : code;
}

double Code::largest() const { return value(last_finite(*this)); }

}  // namespace ulpgate::formula
