// f64 and f32 use the processor's conversions. Narrow types are rounded by hand, and loaded from tables.
#include <ulpgate/engine/support/numbers.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace ulpgate {
namespace {

// Up to here a double holds every integer, and from here on it holds nothing else.
constexpr double dense_integers = 0x1p53;

std::int64_t bits_of(double size) { return std::bit_cast<std::int64_t>(size); }

// In every IEEE layout, the bits without the sign count the values up from zero.
std::int64_t narrow_ordinal(Element element, double size) {
  const NumberType& type = type_of(element);
  if (std::isinf(size)) return narrow_ordinal(element, type.largest) + 1;
  const int binade = std::max(std::ilogb(size), type.least_exponent) - type.least_exponent;
  return (std::int64_t{binade} << (type.digits - 1)) +
         static_cast<std::int64_t>(size / ulp_of(element, size));
}

double narrow_size(Element element, std::int64_t ordinal) {
  const NumberType& type = type_of(element);
  const std::int64_t binade = std::max<std::int64_t>((ordinal >> (type.digits - 1)) - 1, 0);
  const auto significand = static_cast<double>(ordinal - (binade << (type.digits - 1)));
  const double size =
      std::ldexp(significand * epsilon(element), static_cast<int>(binade) + type.least_exponent);
  if (size <= type.largest) return size;
  return type.has_infinity && ordinal == narrow_ordinal(element, HUGE_VAL) ? HUGE_VAL : NAN;
}

std::int64_t sign_bit(Element element) { return std::int64_t{1} << (8 * size_of(element) - 1); }

std::int64_t narrow_bits(Element element, double value) {
  const double rounded = round_to(element, value);
  if (std::isnan(rounded)) return static_cast<std::int64_t>(bits_of_nan(element, rounded));
  return narrow_ordinal(element, std::abs(rounded)) + (std::signbit(value) ? sign_bit(element) : 0);
}

const std::vector<double>& narrow_values(Element element) {
  static const auto tables = [] {
    std::array<std::vector<double>, number_types.size()> all;
    for (std::size_t type = 0; type < all.size(); ++type) {
      const auto one = static_cast<Element>(type);
      for (std::int64_t bits = 0; is_narrow(one) && bits < 2 * sign_bit(one); ++bits) {
        const double size = narrow_size(one, bits % sign_bit(one));
        all[type].push_back(std::isnan(size)       ? nan_with_bits(one, bits)
                            : bits < sign_bit(one) ? size
                                                   : -size);
      }
    }
    return all;
  }();
  return tables[static_cast<std::size_t>(element)];
}

}  // namespace

double ulp_of(Element element, double value) {
  if (!is_floating(element)) return 1;
  constexpr std::int64_t exponent_bits = 0x7ff0'0000'0000'0000;
  const double size = std::clamp(std::abs(value), smallest_normal(element), largest_finite(Format::f64));
  return std::bit_cast<double>(bits_of(size) & exponent_bits) * epsilon(element);
}

bool is_subnormal(Element element, double value) {
  return is_floating(element) && value != 0 && std::abs(value) < smallest_normal(element);
}

double round_to(Element element, double value) {
  if (element == Element::f64 || (std::isnan(value) && is_floating(element))) return value;
  if (element == Element::f32) return static_cast<float>(value);
  const NumberType& type = type_of(element);
  // Adding zero turns -0 into 0.
  if (!type.floating)
    return std::isnan(value) ? 0 : std::clamp(std::nearbyint(value), type.lowest, type.largest) + 0.0;
  // Added to a number whose last place is the format's, it is rounded there.
  const double size = std::min(std::abs(value), 2 * type.largest);
  const double shift = 0x1p52 * ulp_of(element, size);
  if (const double rounded = size + shift - shift; rounded <= type.largest)
    return std::copysign(rounded, value);
  return std::copysign(type.has_infinity ? HUGE_VAL : NAN, value);
}

std::int64_t to_ordinal(Element element, double value) {
  const double size = std::abs(value);
  std::int64_t ordinal = 0;
  if (element == Element::f64) {
    ordinal = bits_of(size);
  } else if (element == Element::f32) {
    ordinal = std::bit_cast<std::int32_t>(static_cast<float>(size));
  } else if (is_floating(element)) {
    ordinal = narrow_ordinal(element, round_to(element, std::fmin(size, type_of(element).largest)));
  } else {
    ordinal = static_cast<std::int64_t>(std::fmin(size, dense_integers)) +
              (bits_of(std::fmax(size, dense_integers)) - bits_of(dense_integers));
  }
  return value < 0 ? -ordinal : ordinal;
}

double from_ordinal(Element element, std::int64_t ordinal) {
  const std::int64_t steps = std::abs(ordinal);
  double size = 0;
  if (element == Element::f64) {
    size = std::bit_cast<double>(steps);
  } else if (element == Element::f32) {
    size = std::bit_cast<float>(static_cast<std::int32_t>(steps));
  } else if (is_floating(element)) {
    size = narrow_size(element, steps);
  } else {
    const std::int64_t sparse_steps = steps - static_cast<std::int64_t>(dense_integers);
    size = sparse_steps > 0 ? std::bit_cast<double>(bits_of(dense_integers) + sparse_steps)
                            : static_cast<double>(steps);
  }
  return ordinal < 0 ? -size : size;
}

void store_elements(Element element, std::span<const double> values, void* destination) {
  visit_element(element, [&]<class T>(T) {
    auto* stored = static_cast<T*>(destination);
    if (is_narrow(element)) {
      std::ranges::transform(values, stored,
                             [=](double v) { return static_cast<T>(narrow_bits(element, v)); });
    } else if constexpr (std::is_same_v<T, float>) {
      std::ranges::transform(values, stored, [](double v) {
        return std::isnan(v) ? std::bit_cast<float>(static_cast<std::uint32_t>(bits_of_nan(Element::f32, v)))
                             : static_cast<float>(v);
      });
    } else {
      std::ranges::transform(values, stored, [](double v) { return static_cast<T>(v); });
    }
  });
}

void load_elements(Element element, const void* source, std::span<double> values) {
  visit_element(element, [&]<class T>(T) {
    const std::span stored(static_cast<const T*>(source), values.size());
    if (is_narrow(element)) {
      const std::vector<double>& table = narrow_values(element);
      std::ranges::transform(stored, values.begin(), [&](T v) { return table[static_cast<std::size_t>(v)]; });
    } else if constexpr (std::is_same_v<T, float>) {
      std::ranges::transform(stored, values.begin(), [](float v) {
        return std::isnan(v) ? nan_with_bits(Element::f32, std::bit_cast<std::uint32_t>(v)) : double{v};
      });
    } else {
      std::ranges::transform(stored, values.begin(), [](T v) { return static_cast<double>(v); });
    }
  });
}

bool holds_integer(Element element, long double value) {
  // The type's `largest` is its last value that a double holds.
  const long double past_largest = std::ldexp(1.0L, std::ilogb(type_of(element).largest) + 1);
  return value == std::trunc(value) && type_of(element).lowest <= value && value < past_largest;
}

void store_remainders(std::span<const double> remainders, void* destination) {
  auto* stored = static_cast<std::uint64_t*>(destination);
  for (std::size_t i = 0; i < remainders.size(); ++i)
    stored[i] += static_cast<std::uint64_t>(static_cast<std::int64_t>(remainders[i]));
}

void load_remainders(Element element, const void* source, std::span<double> remainders) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  visit_element(element, [&]<class T>(T) {
    std::ranges::transform(
        std::span(static_cast<const T*>(source), remainders.size()), remainders.begin(),
        [](T v) { return static_cast<double>(static_cast<long double>(v) - static_cast<double>(v)); });
  });
}

}  // namespace ulpgate
