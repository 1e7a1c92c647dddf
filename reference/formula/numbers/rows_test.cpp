// The special functions against mpmath's values, and bits and codes against their definitions.
#include <gtest/gtest.h>

#include <ulpgate/reference/formula/numbers/codes.hpp>
#include <ulpgate/reference/formula/testing/call.hpp>

namespace ulpgate::formula::testing {
namespace {

TEST(Rows, SpecialFunctionsHaveTheirKnownValues) {
  const Values places{0.75, -2.25, 20.5};
  const std::pair<std::string, Values> known[] = {
      {"airy_ai_prime(x)", {-0.19317520810437647, 0.6950162067015286, -8.04515679375549e-28}},
      {"airy_bi_prime(x)", {0.6902997027368862, 0.0459044464849105, 8.956771981049161e+26}},
      {"i0e(x)", {0.5411652192034954, 0.2874319388973915, 0.08866442901574524}},
      {"i1e(x)", {0.18988779330485503, -0.21121661600759037, 0.08647411349408725}},
      {"k0e(x)", {1.2926029977639617, NAN, 0.27516703550431326}},
      {"k1e(x)", {2.010261864333922, NAN, 0.2818002960624662}},
      {"erfcx(x)", {0.5069376502931449, 315.73888373164453, 0.02748881515193487}},
      {"erfcinv(x)", {0.2253120550121781, NAN, NAN}},
      {"erfi(x)", {1.035757284411963, -45.73515014065393, 8.962836583078826e+180}},
      {"dawson(x)", {0.5230127677445182, -0.25655426284484917, 0.024419366832052956}},
      {"fresnel_s(x)", {0.20887711123338357, -0.5053022268236937, 0.48565015873667633}},
      {"fresnel_c(x)", {0.693525990787136, -0.6401242099465546, 0.5059311691275613}},
      {"rgamma(x)", {0.8160489390982629, -0.5737844103034662, 1.8497133837075115e-18}},
      {"trigamma(x)", {2.5418796476716063, 19.37941051186914, 0.04998959242996099}},
      {"zeta(x)", {-3.4412853869452227, 0.005758893968061519, 1.0000006745156182}},
      {"expint(x)", {1.2073328160012218, -0.0347620731194446, 41143090.41706762}},
      {"si(x)", {0.7269542471500869, -1.7054571975384236, 1.5723198999556391}},
      {"ci(x)", {0.15216360098033024, NAN, 0.04858735723793111}},
      {"shi(x)", {0.773836814456226, -2.9876655740783913, 20571545.20853381}},
      {"chi(x)", {0.43349600154499596, NAN, 20571545.20853381}},
      {"dilog(x)", {0.9784693929303061, -1.570828448870207, NAN}},
      {"clausen(x)", {0.9716375148000611, -0.5878630375030226, 0.8868171388377611}},
      {"lambertw(x)", {0.46915021069498825, NAN, 2.2220118582120634}},
      {"lambertw_m1(-x / 4)", {-2.6476482125911205, NAN, NAN}},
      {"ellipk(x)", {2.1565156474996434, 1.145000218202505, NAN}},
      {"ellipe(x)", {1.2110560275684594, 2.2466783356287228, NAN}},
      {"sinpi(x)", {0.7071067811865476, -0.7071067811865476, 1.0}},
      {"cospi(x)", {-0.7071067811865476, 0.7071067811865476, 0.0}},
      {"besselj(3, x)", {0.008484383423274108, -0.17108400218307934, -0.15611884818210284}},
      {"bessely(0.5, x)", {-0.6741179291445447, NAN, 0.01402094796975245}},
      {"besseli(2.5, x)", {0.026969577544854188, NAN, 60669558.143669486}},
      {"besselk(2, x)", {3.1427970006821715, NAN, 3.783709506460915e-10}},
      {"expint(2, x)", {0.2171109430575922, NAN, 5.57665961630038e-11}},
      {"polylog(1.5, x)", {1.1226474407920957, -1.3894046523777681, NAN}},
      {"zeta(3, x)", {2.6513166081688198, NAN, 0.0012492198861838672}},
      {"gammainc(2.5, x)", {0.08693018545560453, NAN, 0.9999999061721602}},
      {"gammaincc(2.5, x)", {0.9130698145443955, NAN, 9.382783981627113e-08}}};
  for (const auto& [call, wanted] : known) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      const Value value = value_of("y = " + call, {places[i]}, {});
      EXPECT_TRUE(std::isnan(wanted[i]) ? value.kind == Class::undefined : value.high == wanted[i])
          << call << " at " << places[i] << " is " << value.high;
    }
    for (const double x : {0.0, 1.0, -1.0, 2.0, -2.0, 1e-300, -1e-300, 1e5, -1e5 - 0.5})
      EXPECT_TRUE(value_of("y = " + call, {x}).settled()) << call << " at " << x;
  }
}

TEST(Rows, BoundsSpanPolesAndRipples) {
  EXPECT_EQ(value_of("y = zeta(x)", {1}).kind, Class::undefined);
  EXPECT_EQ(value_of("y = zeta(x)", {1 + 0x1p-30}).bound, INFINITY);
  EXPECT_GE(value_of("y = sinpi(x)", {0x1p25}).bound, 1);
  EXPECT_GE(value_of("y = besselj(2, x)", {0x1p26}).bound, 0x1p-13);
  EXPECT_NEAR(value_of("y = si(x)", {0x1p25}).bound, 0x1p-22, 0x1p-23);
}

TEST(Rows, BitsAreExactAndBindAsInC) {
  const std::pair<std::string, double> expressions[] = {
      {"a >> 1 + 1 & 3", 3},    {"a & 6 == 4", 1},
      {"a | 3 xor 1 & 3", 14},  {"xor(a, 0xff)", 243},
      {"-a >> 3", -2},          {"popcount(-a)", 13},
      {"popcount(a << 70)", 2}, {"(a << 200) + a & 15", 12},
      {"a^40 % 1000", 976},     {"a * 0x9e3779b97f4a7c15 * 2^60 >> 120", 118},
      {"rint(a / 5) << 1", 4},  {"2^(a - 14)", 0.25},
      {"e2m1(a)", -2},          {"e2m1(a << 4 | 7)", 6},
      {"e2m3(31)", 7.5},        {"e3m2(31)", 28},
      {"e4m3(126)", 448},       {"e4m3(1)", 0x1p-9},
      {"e4m3fnuz(127)", 240},   {"e5m2(0xfc)", -INFINITY},
      {"e5m2fnuz(127)", 57344}, {"e8m0(0)", 0x1p-127},
      {"f16(0x7bff)", 65504},   {"bf16(-16384)", -2},
      {"f32(0x3fc00000)", 1.5}};
  for (const auto& [text, wanted] : expressions) {
    Call call(Formula("in a[n]: i16; out y[n]; y = " + text), {9}, {Values(9, 12)});
    EXPECT_EQ(call.settled()[0].high, wanted) << text;
    EXPECT_EQ(call.settle(0).high, wanted) << text;
  }
  for (const std::string text : {"e8m0(255)", "e4m3(255)", "e4m3fnuz(128)", "f16(0x7c01)", "1 << -1"})
    EXPECT_EQ(value_of("y = x + (" + text + ")", {0}).kind, Class::undefined) << text;
}

TEST(Rows, EachFiniteCodeIsTheOneNearItsValue) {
  for (const FunctionFacts& facts : function_table) {
    for (std::uint64_t word = 0; facts.code && word < (1U << std::min(facts.code->bits(), 16)); ++word) {
      const double value = facts.code->value(word);
      ASSERT_TRUE(!std::isfinite(value) || value == 0 || facts.code->near(value) == word)
          << facts.name << word;
    }
  }
}

TEST(Rows, ATypedStoreRoundsToItsTypeAndMayOverflow) {
  EXPECT_NEAR(value_of("y = stored(x, bf16)", {1}).bound, 0x1p-8, 0x1p-20);
  EXPECT_EQ(value_of("y = stored(x, f16)", {7e4}).kind, Class::undefined);
  EXPECT_EQ(value_of("y = stored(x, f16)", {INFINITY}).kind, Class::positive_infinity);
  EXPECT_EQ(Formula("y = x; typical x: -2, 0, +3.5").arrays()[0].typical, (Values{-2, 0, 3.5}));
}

}  // namespace
}  // namespace ulpgate::formula::testing
