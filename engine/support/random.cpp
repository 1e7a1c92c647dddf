// The distributions that take more than a line, and the special values of each format.
#include <ulpgate/engine/support/random.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/support/numbers.hpp>

namespace ulpgate {

std::uint64_t mix(std::uint64_t hash, std::string_view text) {
  for (const char c : text) hash = mix(hash, static_cast<unsigned char>(c));
  return mix(hash, text.size());
}

double Random::logarithmic(double low, double high) {
  // The last factor refills the low bits that a large exponent argument leaves patterned.
  const double coarse = std::exp2(uniform(std::log2(low), std::log2(high)));
  return std::clamp(coarse * uniform(1 - 0x1p-30, 1 + 0x1p-30), low, high);
}

double Random::gaussian() {
  double value = 0;
  fill_gaussian({&value, 1}, 1);
  return value;
}

// Marsaglia's polar method, which gives two values a draw.
void Random::fill_gaussian(std::span<double> values, double deviation) {
  for (std::size_t i = 0; i < values.size();) {
    const double x = uniform(-1, 1);
    const double y = uniform(-1, 1);
    const double square = x * x + y * y;
    if (square >= 1 || square == 0) continue;
    const double factor = deviation * std::sqrt(-2 * std::log(square) / square);
    values[i++] = x * factor;
    if (i < values.size()) values[i++] = y * factor;
  }
}

double Random::bit_pattern(Format format, double low, double high) {
  const Element element = working_element(format);
  const auto first = static_cast<std::uint64_t>(to_ordinal(element, low));
  const auto last = static_cast<std::uint64_t>(to_ordinal(element, high));
  return from_ordinal(element, static_cast<std::int64_t>(first + bits() % (last - first + 1)));
}

double Random::special(Format format) {
  const Element element = working_element(format);
  if (const NumberType& type = type_of(element); !type.floating) {
    // Where half of the bits are used up, and where a signed and an unsigned reading part.
    const double half = std::exp2(4 * static_cast<double>(type.bytes));
    const double top_bit = half * half / 2;
    const double size = pick({0.0, 1.0, half, top_bit - 1, top_bit, type.largest});
    return round_to(element, type.lowest < 0 ? sign() * size : size);
  }
  const double tiny = smallest_normal(format);
  const double huge = largest_finite(format);
  const double centre = pick({0.0, tiny, std::sqrt(tiny), epsilon(format), 0.5, 1.0, 2.0, 1 / epsilon(format),
                              std::sqrt(huge), huge});
  const std::int64_t ordinal = to_ordinal(element, centre) + pick({0, 0, -1, 1});
  const double size = from_ordinal(element, std::min(ordinal, to_ordinal(element, huge)));
  return sign() * size;
}

}  // namespace ulpgate
