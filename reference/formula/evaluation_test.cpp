// Holds the fast level and Arb to MPFR, which shares no code with the one and no rules with the other.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <mpfr.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <random>

#include <ulpgate/reference/formula/testing/call.hpp>

namespace ulpgate::formula::testing {
namespace {

class Real {
 public:
  Real(double x, int bits) {
    mpfr_init2(value, bits);
    mpfr_set_d(value, x, MPFR_RNDN);
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value); }
  mpfr_t value;
};

struct Known {
  std::string name;
  int (*of_one)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = nullptr;
  int (*of_two)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = nullptr;
};

int log_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, rounding);
}

// clang-format off
const std::vector<Known> smooth{
    {"+", nullptr, mpfr_add}, {"-", nullptr, mpfr_sub}, {"*", nullptr, mpfr_mul}, {"/", nullptr, mpfr_div},
    {"hypot", nullptr, mpfr_hypot}, {"atan2", nullptr, mpfr_atan2}, {"pow", nullptr, mpfr_pow},
    {"fmax", nullptr, mpfr_max}, {"fmin", nullptr, mpfr_min}, {"fdim", nullptr, mpfr_dim}, {"abs", mpfr_abs},
    {"sqrt", mpfr_sqrt}, {"cbrt", mpfr_cbrt}, {"exp", mpfr_exp}, {"exp2", mpfr_exp2}, {"exp10", mpfr_exp10},
    {"expm1", mpfr_expm1}, {"log", mpfr_log}, {"log2", mpfr_log2}, {"log10", mpfr_log10}, {"log1p", mpfr_log1p},
    {"sin", mpfr_sin}, {"cos", mpfr_cos}, {"tan", mpfr_tan}, {"asin", mpfr_asin}, {"acos", mpfr_acos},
    {"atan", mpfr_atan}, {"sinh", mpfr_sinh}, {"cosh", mpfr_cosh}, {"tanh", mpfr_tanh}, {"asinh", mpfr_asinh},
    {"acosh", mpfr_acosh}, {"atanh", mpfr_atanh}, {"erf", mpfr_erf}};
const std::vector<Known> others{
    {"erfc", mpfr_erfc}, {"tgamma", mpfr_gamma}, {"lgamma", log_gamma}, {"digamma", mpfr_digamma},
    {"j0", mpfr_j0}, {"j1", mpfr_j1}, {"y0", mpfr_y0}, {"y1", mpfr_y1},
    {"floor", mpfr_rint_floor}, {"ceil", mpfr_rint_ceil}, {"trunc", mpfr_rint_trunc}, {"round", mpfr_rint_round},
    {"rint", mpfr_rint}, {"fmod", nullptr, mpfr_fmod}, {"remainder", nullptr, mpfr_remainder},
    {"copysign", nullptr, mpfr_copysign}};
// clang-format on

std::string written(const Known& function, const std::string& a, const std::string& b) {
  if (function.of_one != nullptr) return fmt::format("{}({})", function.name, a);
  if (function.name.size() == 1) return fmt::format("({} {} {})", a, function.name, b);
  return fmt::format("{}({}, {})", function.name, a, b);
}

void compute(const Known& function, Real& a, const Real& b) {
  if (function.of_one != nullptr) {
    function.of_one(a.value, a.value, MPFR_RNDN);
  } else {
    function.of_two(a.value, a.value, b.value, MPFR_RNDN);
  }
}

// `trust_zero` is false where a zero of MPFR's may have come from rounding.
bool agrees(const Value& value, const Real& exact, bool trust_zero) {
  const double nearest = mpfr_get_d(exact.value, MPFR_RNDN);
  if (std::isnan(nearest) || std::isnan(value.high)) return std::isnan(nearest) && value.kind == Class::nan;
  if (std::isinf(nearest) || std::isinf(value.high)) {
    return nearest == value.high &&
           (!trust_zero || (value.kind == Class::finite) != (mpfr_inf_p(exact.value) != 0));
  }
  if (nearest == 0 && trust_zero && !value.either_zero) {
    return value.high == 0 && std::signbit(value.high) == std::signbit(nearest) &&
           value.below_range != (mpfr_zero_p(exact.value) != 0);
  }
  Real error(-value.high, 256);
  mpfr_add(error.value, error.value, exact.value, MPFR_RNDN);
  mpfr_sub_d(error.value, error.value, value.low, MPFR_RNDN);
  return std::abs(mpfr_get_d(error.value, MPFR_RNDN)) <=
         value.radius + 0x1p-150 * std::abs(nearest) + 0x1p-1073;
}

double draw(std::mt19937_64& random, int octaves) {
  const double fraction = std::uniform_real_distribution(-1.0, 1.0)(random);
  return std::ldexp(fraction, std::uniform_int_distribution(-octaves, octaves)(random));
}

void expect_like_mpfr(const Known& function, const Formula& formula, double x, double y) {
  Real exact(x, 192);
  mpfr_clear_flags();
  compute(function, exact, Real(y, 192));
  const bool in_range = mpfr_overflow_p() == 0 && mpfr_underflow_p() == 0;
  Call call = one_item(formula, function.of_one != nullptr ? Values{x} : Values{x, y}, {});
  const Value fast = call.evaluation.at(0, 0);
  const Value ball = call.settle(0);
  const auto where = [&] {
    return fmt::format("{} at {:a}, {:a}: {:a}, {:a}", function.name, x, y, fast.high, ball.high);
  };
  EXPECT_TRUE(std::isinf(fast.radius) || agrees(fast, exact, in_range && fast.settled())) << where();
  EXPECT_TRUE(ball.settled() && agrees(ball, exact, in_range)) << where();
}

TEST(Reference, FunctionsMatchMpfrOnSpecialAndOrdinaryValues) {
  const Values special{0.0, -0.0, INFINITY, -INFINITY, NAN,  1,     -1,     2,      -2,         3,
                       -3,  0.5,  -0.5,     2.5,       -1.5, 1e300, -1e300, 1e-300, -0x1p-1074, 750};
  std::mt19937_64 random(1);
  for (const std::vector<Known>* table : {&smooth, &others}) {
    for (const Known& function : *table) {
      const bool two = function.of_two != nullptr;
      const Formula formula(fmt::format("z = {}; also x: nan", written(function, "x", "y")));
      for (const double x : special) {
        for (const double y : two ? special : Values{0}) {
          // MPFR gives a NaN no sign.
          if (function.name != "copysign" || !std::isnan(y)) expect_like_mpfr(function, formula, x, y);
        }
      }
      for (int i = 0; i < 300; ++i) {
        const int octaves = i % 10 == 0 ? 1000 : (i % 2 == 0 ? 40 : 5);
        expect_like_mpfr(function, formula, draw(random, octaves), draw(random, octaves));
      }
    }
  }
}

// MPFR lacks these. The values are mpmath's, at 0.75.
TEST(Reference, OtherFunctionsHaveTheirKnownValues) {
  const std::pair<std::string, double> known[] = {
      {"erfinv", 0.8134198475976185}, {"i0", 1.1456467780440014}, {"i1", 0.4019924615809222},
      {"k0", 0.6105824221164641},     {"k1", 0.9495804669621403}, {"airy_ai", 0.17933630547864524},
      {"airy_bi", 1.0069309086332163}};
  for (const auto& [name, wanted] : known)
    EXPECT_EQ(value_of("y = " + name + "(x)", {0.75}).high, wanted) << name;
  EXPECT_EQ(value_of("math.logb", {-0x1.8p-1070}).high, -1070);
  EXPECT_EQ(value_of("y = k1(x / 3 * 3)", {40}, {}).high, value_of("y = k1(x)", {40}, {}).high);
  EXPECT_FALSE(value_of("y = pow(x, 0.1 - 0.1); also x: nan", {NAN}, {}).settled());
  EXPECT_EQ(value_of("math.logb", {0}).kind, Class::negative_infinity);
  EXPECT_EQ(value_of("y = erfinv(x)", {-1}).kind, Class::negative_infinity);
  EXPECT_EQ(value_of("y = k0(x)", {-1}).kind, Class::undefined);
}

struct Tree {
  const Known* function = nullptr;
  std::vector<Tree> operands;
  std::size_t leaf = 0;

  static Tree generate(int depth) {
    if (depth == 0) return {nullptr, {}, *rc::gen::element<std::size_t>(0, 1, 2, 3)};
    const std::size_t choices = *rc::gen::element<std::size_t>(4, smooth.size());
    const Known& function = smooth[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, choices))];
    return {&function, {generate(depth - 1), generate(*rc::gen::inRange(0, depth))}};
  }
  std::string text() const {
    static const std::string leaves[] = {"x", "y", "0.1", "3"};
    return function == nullptr ? leaves[leaf] : written(*function, operands[0].text(), operands[1].text());
  }
  void evaluate(Real& result, const Values& item, int bits) const {
    if (function == nullptr) {
      if (leaf < 2) mpfr_set_d(result.value, item[leaf], MPFR_RNDN);
      if (leaf >= 2) mpfr_set_str(result.value, text().c_str(), 10, MPFR_RNDN);
      return;
    }
    Real second(0, bits);
    operands[0].evaluate(result, item, bits);
    if (function->of_two != nullptr) operands[1].evaluate(second, item, bits);
    // MPFR 4.2's erf aborts at the root of 3. The flag makes the test pass over the case.
    const double size = std::abs(mpfr_get_d(result.value, MPFR_RNDN));
    if (function->name == "erf" && size == std::sqrt(3.0)) return mpfr_set_underflow();
    compute(*function, result, second);
  }
};

RC_GTEST_PROP(Reference, GeneratedFormulasMatchMpfrAtEveryLevel, ()) {
  constexpr int bits = 1024;
  std::mt19937_64 random(*rc::gen::arbitrary<std::uint32_t>());
  for (int round = 0; round < 10; ++round) {
    const Tree tree = Tree::generate(3);
    const Formula formula("in x[n], y[n]; out z[n]; also x: nan; z = " + tree.text());
    const Values item{draw(random, 1 + round % 3), draw(random, 1 + round % 3)};
    Real exact(0, bits);
    mpfr_clear_flags();
    tree.evaluate(exact, item, bits);
    if (mpfr_overflow_p() != 0 || mpfr_underflow_p() != 0) continue;
    Call call = one_item(formula, item, {});
    RC_LOG() << fmt::format("{} at {:a}, {:a}\n", tree.text(), item[0], item[1]);
    for (int level = 0; level <= 2; ++level) {
      const Value value = call.evaluation.at(0, 0, level);
      RC_ASSERT(std::isinf(value.radius) || agrees(value, exact, false));
    }
  }
}

TEST(Reference, SumsOfProductsMatchArb) {
  std::mt19937_64 random(2);
  for (const int octaves : {0, 30, 200, 1000}) {
    std::vector<Values> inputs(2, Values(500));
    for (Values& input : inputs) std::ranges::generate(input, [&] { return draw(random, octaves); });
    Call call(formula_of("blas.dot"), {500}, inputs, in_f64);
    const Value fast = call.evaluation.at(0, 0);
    const Value ball = call.evaluation.at(0, 0, top_level);
    EXPECT_TRUE(fast.settled());
    EXPECT_EQ(fast.high, ball.high);
    EXPECT_NEAR(fast.low, ball.low, fast.radius + ball.radius);
    EXPECT_NEAR(fast.bound, ball.bound, 1e-10 * ball.bound);
  }
}

TEST(Reference, ThreadsShareAFormula) {
  const Formula formula("y = tgamma(x) * exp(x)");
  const auto run = [&] {
    Values results;
    for (int i = 1; i < 200; ++i)
      results.push_back(one_item(formula, {i / 3.0}).evaluation.at(0, 0, i % 4).low);
    return results;
  };
  std::future<Values> other = std::async(std::launch::async, run);
  const Values own = run();
  EXPECT_EQ(own, other.get());
}

TEST(Reference, HasNoLimitOnPrecisionOrExponent) {
  EXPECT_EQ(value_of("y = exp(x) - 1", {1e-300}, {}).high, 1e-300);
  EXPECT_EQ(value_of("y = log(exp(x))", {1e300}, {}).high, 1e300);
  EXPECT_TRUE(value_of("nn.silu", {-1e30}).below_range);
  EXPECT_EQ(value_of("y = x / x", {0}).kind, Class::undefined);
  EXPECT_EQ(value_of("y = if(log(x) > 0, 1, 2)", {-1}).kind, Class::undefined);
  EXPECT_EQ(value_of("y = x * 0.75", {0x1p-1074}, {}).rest, -0.25F);

  const Value beyond = value_of("y = 2 * x", {0x1p1023}, {});
  EXPECT_TRUE(beyond.kind == Class::finite && std::isinf(beyond.high) && beyond.excess == 1);

  const Value fast =
      Call(formula_of("nn.softmax"), {1, 3}, {{3e4, 3e4, -INFINITY}}, in_f64).evaluation.at(0, 0);
  EXPECT_TRUE(fast.settled());
  EXPECT_EQ(fast.high, 0.5);
}

}  // namespace
}  // namespace ulpgate::formula::testing
