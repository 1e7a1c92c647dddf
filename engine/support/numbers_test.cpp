// Holds the conversions to the published layouts, for every bit pattern of the short types.
#include <ulpgate/engine/support/numbers.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <vector>

namespace ulpgate {
namespace {

// The layouts as IEEE 754 and the Open Compute Project's 8-bit formats define them, not from `number_types`.
struct Layout {
  Element element;
  unsigned exponent_bits;
  unsigned fraction_bits;
  bool has_infinity;

  unsigned sign_bit() const { return 1U << (exponent_bits + fraction_bits); }

  // What the fields stand for if no pattern is special.
  double number(unsigned bits) const {
    const int exponent = static_cast<int>(bits % sign_bit() >> fraction_bits);
    const double fraction = std::ldexp(bits % (1U << fraction_bits), -static_cast<int>(fraction_bits));
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const double size =
        exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
    return bits < sign_bit() ? size : -size;
  }

  double value(unsigned bits) const {
    const unsigned first_special = sign_bit() - (has_infinity ? 1U << fraction_bits : 1);
    if (bits % sign_bit() < first_special) return number(bits);
    return has_infinity && bits % sign_bit() == first_special ? std::copysign(HUGE_VAL, number(bits)) : NAN;
  }
};

constexpr std::array<Layout, 4> layouts{{{Element::f16, 5, 10, true},
                                         {Element::bf16, 8, 7, true},
                                         {Element::e4m3, 4, 3, false},
                                         {Element::e5m2, 5, 2, true}}};

double load(Element element, std::uint64_t bits) {
  std::vector<std::byte> bytes(sizeof bits);
  std::memcpy(bytes.data(), &bits, sizeof bits);
  double value = 0;
  load_elements(element, bytes.data(), {&value, 1});
  return value;
}

std::uint64_t store(Element element, double value) {
  std::vector<std::byte> bytes(sizeof(std::uint64_t));
  store_elements(element, {&value, 1}, bytes.data());
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof bits);
  return bits;
}

template <class T>
void expect_limits_of(Element element) {
  EXPECT_EQ(type_of(element).lowest, static_cast<double>(std::numeric_limits<T>::lowest()));
  EXPECT_EQ(type_of(element).largest, static_cast<double>(std::numeric_limits<T>::max()));
  if (!is_floating(element)) return;
  EXPECT_EQ(epsilon(element), std::numeric_limits<T>::epsilon());
  EXPECT_EQ(smallest_normal(element), std::numeric_limits<T>::min());
}

TEST(Numbers, TheTableGivesTheLimitsThatTheCompilerHas) {
  expect_limits_of<double>(Element::f64);
  expect_limits_of<float>(Element::f32);
  expect_limits_of<std::int8_t>(Element::i8);
  expect_limits_of<std::uint32_t>(Element::u32);
}

// This holds a new row of the table to the layout that it states.
TEST(Numbers, EveryNarrowRowFillsItsBytes) {
  for (std::size_t row = 0; row < number_types.size(); ++row) {
    const auto element = static_cast<Element>(row);
    if (!is_narrow(element)) continue;
    SCOPED_TRACE(name_of(element));
    const std::uint64_t patterns = std::uint64_t{1} << (8 * size_of(element));
    for (std::uint64_t bits = 0; bits < patterns; ++bits)
      ASSERT_EQ(store(element, load(element, bits)), bits);
    EXPECT_EQ(load(element, patterns / 4), 2);
  }
}

TEST(Numbers, EveryNarrowBitPatternLoadsAndStores) {
  for (const Layout& layout : layouts) {
    SCOPED_TRACE(name_of(layout.element));
    for (unsigned bits = 0; bits < 2 * layout.sign_bit(); ++bits) {
      const double wanted = layout.value(bits);
      const double got = load(layout.element, bits);
      if (std::isnan(wanted)) {
        ASSERT_TRUE(std::isnan(got)) << bits;
        ASSERT_EQ(store(layout.element, got), bits);
        ASSERT_EQ(is_signalling(got), (bits >> (layout.fraction_bits - 1) & 1U) == 0) << bits;
        continue;
      }
      ASSERT_EQ(got, wanted) << bits;
      ASSERT_EQ(store(layout.element, got), bits);
      if (std::isinf(wanted)) continue;
      const std::int64_t steps = bits % layout.sign_bit();
      ASSERT_EQ(to_ordinal(layout.element, wanted), wanted < 0 ? -steps : steps);
      ASSERT_EQ(from_ordinal(layout.element, steps), std::abs(wanted));
    }
  }
}

TEST(Numbers, ANanKeepsItsBitsThroughRoundingAndText) {
  for (const auto& [element, bits, text] :
       {std::tuple<Element, std::uint64_t, const char*>(Element::f32, 0x7f80'0001, "nan(0x1)"),
        {Element::f32, 0xffff'ffff, "-nan(0x7fffff)"},
        {Element::f64, 0x7ff0'0000'0000'0002, "nan(0x2)"},
        {Element::f16, 0x7e00, "nan(0x200)"},
        {Element::bf16, 0xff81, "-nan(0x1)"}}) {
    EXPECT_EQ(store(element, round_to(element, load(element, bits))), bits);
    EXPECT_EQ(nan_text(element, load(element, bits)), text);
    EXPECT_EQ(store(element, parse_nan(element, text).value()), bits);
  }
  // Case files have always meant these by "nan".
  EXPECT_EQ(store(Element::f32, NAN), 0x7fc0'0000U);
  EXPECT_EQ(store(Element::bf16, NAN), 0x7fffU);
  EXPECT_EQ(nan_text(Element::bf16, NAN), "nan");
  for (const char* text : {"nan(0x0)", "nan(0x80)", "nan(0x)", "nan(0x1", "nan(0x1z)"})
    EXPECT_FALSE(parse_nan(Element::bf16, text)) << text;
}

// After the largest number comes infinity, or NaN in e4m3.
TEST(Numbers, EveryNarrowMidpointRoundsToEven) {
  for (const Layout& layout : layouts) {
    SCOPED_TRACE(name_of(layout.element));
    for (const unsigned sign : {0U, layout.sign_bit()}) {
      for (unsigned bits = sign; std::isfinite(layout.value(bits)); ++bits) {
        const double middle = (layout.number(bits) + layout.number(bits + 1)) / 2;
        ASSERT_EQ(store(layout.element, std::nextafter(middle, 0.0)), bits);
        ASSERT_EQ(store(layout.element, middle), bits + bits % 2);
        ASSERT_EQ(store(layout.element, std::nextafter(middle, 2 * middle)), bits + 1);
      }
    }
  }
}

TEST(Numbers, EveryShortIntegerLoadsAndStores) {
  for (const auto& [element, width, is_signed] : {std::tuple(Element::i8, 8, true),
                                                  {Element::u8, 8, false},
                                                  {Element::i16, 16, true},
                                                  {Element::u16, 16, false}}) {
    const int patterns = 1 << width;
    for (int bits = 0; bits < patterns; ++bits) {
      const int wanted = is_signed && bits >= patterns / 2 ? bits - patterns : bits;
      ASSERT_EQ(load(element, bits), wanted);
      ASSERT_EQ(store(element, round_to(element, wanted + 0.25)), static_cast<std::uint64_t>(bits));
    }
  }
}

TEST(Numbers, LongIntegersSaturateAndKeepTheirLastBit) {
  const auto nearest = [](Element element, double value) { return store(element, round_to(element, value)); };
  EXPECT_EQ(nearest(Element::i32, -1e30), 0x8000'0000U);
  EXPECT_EQ(nearest(Element::u32, 1e30), 0xffff'ffffU);
  EXPECT_EQ(nearest(Element::i64, 1e30), 0x7fff'ffff'ffff'fc00U);
  EXPECT_EQ(nearest(Element::u64, 1e30), 0xffff'ffff'ffff'f800U);
  EXPECT_EQ(nearest(Element::u64, -1), 0U);
  const std::uint64_t all_ones = UINT64_MAX;
  double remainder = 0;
  load_remainders(Element::u64, &all_ones, {&remainder, 1});
  EXPECT_EQ(load(Element::u64, all_ones), 0x1p64);
  EXPECT_EQ(remainder, -1);
}

}  // namespace
}  // namespace ulpgate
