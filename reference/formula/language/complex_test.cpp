// Holds the complex functions to the C library's, and the transforms to their definition.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <map>
#include <numbers>
#include <random>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/testing/call.hpp>

namespace ulpgate::formula::testing {
namespace {

using Complex = std::complex<long double>;

Formula of_one(const std::string& value) {
  return Formula("in z[n]: complex; out y[n]: complex; y = " + value);
}

Complex pair_at(const std::vector<Value>& values, std::size_t i) {
  const auto part = [&](std::size_t at) {
    return static_cast<long double>(values[at].high) + values[at].low;
  };
  return {part(2 * i), part(2 * i + 1)};
}

TEST(Complex, FunctionsTakeTheSideOfACutThatCDoes) {
  const std::map<std::string, Complex (*)(Complex)> functions{
      {"exp(z)", [](Complex z) { return exp(z); }},
      {"expm1(z) + 1", [](Complex z) { return exp(z); }},
      {"exp2(z)", [](Complex z) { return exp(z * std::numbers::ln2_v<long double>); }},
      {"log(z)", [](Complex z) { return log(z); }},
      {"log10(z)", [](Complex z) { return log10(z); }},
      {"log1p(z)", [](Complex z) { return log(z + 1.0L); }},
      {"sqrt(z)", [](Complex z) { return sqrt(z); }},
      {"rsqrt(z)", [](Complex z) { return 1.0L / sqrt(z); }},
      {"sin(z)", [](Complex z) { return sin(z); }},
      {"cos(z)", [](Complex z) { return cos(z); }},
      {"tan(z)", [](Complex z) { return tan(z); }},
      {"sinh(z)", [](Complex z) { return sinh(z); }},
      {"cosh(z)", [](Complex z) { return cosh(z); }},
      {"tanh(z)", [](Complex z) { return tanh(z); }},
      {"asin(z)", [](Complex z) { return asin(z); }},
      {"acos(z)", [](Complex z) { return acos(z); }},
      {"atan(z)", [](Complex z) { return atan(z); }},
      {"asinh(z)", [](Complex z) { return asinh(z); }},
      {"acosh(z)", [](Complex z) { return acosh(z); }},
      {"atanh(z)", [](Complex z) { return atanh(z); }},
      {"z^-3", [](Complex z) { return 1.0L / (z * z * z); }},
      {"z^conj(z)", [](Complex z) { return exp(conj(z) * log(z)); }},
      {"prod(k < 3: z + k)", [](Complex z) { return z * (z + 1.0L) * (z + 2.0L); }}};
  Values points;
  for (const double x : {-2.5, -0.25, -0.0, 0.0, 0.25, 2.5}) {
    for (const double y : {-2.5, -0.25, -0.0, 0.0, 0.25, 2.5}) {
      if (x != 0 || y != 0) points.insert(points.end(), {x, y});
    }
  }
  for (const auto& [text, function] : functions) {
    const std::vector<Value> values = Call(of_one(text), {points.size() / 2}, {points}, in_f64).settled();
    for (std::size_t i = 0; i < points.size() / 2; ++i) {
      const Complex wanted = function({points[2 * i], points[2 * i + 1]});
      EXPECT_LT(abs(pair_at(values, i) - wanted), 1e-15 * abs(wanted)) << text << " at point " << i;
    }
  }
}

TEST(Complex, OnlyAComputedValueMayLieOnEitherSideOfACut) {
  const auto bound_of = [](const std::string& text) {
    return Call(of_one(text), {1}, {{-4, -0.0}}).settled()[0].bound;
  };
  EXPECT_LT(bound_of("log(conj(z))"), 1e-6);
  EXPECT_GT(bound_of("log(z + 1)"), 6);
}

TEST(Complex, TransformsAreWithinTheirRadiusOfTheDefinition) {
  const std::string definition = "y[k] = sum(j < n: z[j] * exp(complex(0, {}2 * pi * (j * k % n) / n))){}";
  std::mt19937_64 random(1);
  std::normal_distribution<double> gaussian(0, 1e200);
  for (const std::size_t length : {1, 2, 3, 5, 8, 33, 128, 131}) {
    Values z(2 * length);
    for (double& value : z) value = gaussian(random);
    for (const bool is_inverse : {false, true}) {
      const Formula plain("in z[n]: complex; out y[n]: complex; " + fmt::format(fmt::runtime(definition),
                                                                                is_inverse ? "" : "-",
                                                                                is_inverse ? " / n" : ""));
      Call wanted(plain, {length}, {z}, in_f64);
      Call call(of_one(is_inverse ? "ifft(z)" : "fft(z)"), {length}, {z}, in_f64);
      for (std::size_t i = 0; i < z.size(); i += 1 + length / 16) {
        const Value exact = wanted.evaluation.at(0, i, 1);
        for (const int level : {0, 1}) {
          const Value got = call.evaluation.at(0, i, level);
          EXPECT_LE(std::abs((got.high - exact.high) + (got.low - exact.low)),
                    got.radius + exact.radius + 1e170);
          EXPECT_LT(got.radius, got.bound / 1024);
        }
      }
    }
  }
}

TEST(Complex, NamesEachMistake) {
  const std::map<std::string, std::string> mistakes{{"y = z", "a real number is needed"},
                                                    {"y = z < 1", "have no order"},
                                                    {"y = re(floor(z))", "no function 'floor' of a complex"},
                                                    {"y = re(z % 2)", "takes no complex numbers"},
                                                    {"y = re(max(z))", "only sum and prod"},
                                                    {"y = re(complex(1))", "takes 2 arguments"},
                                                    {"y = re(rfft(z))", "takes a real array"},
                                                    {"y = re(rfft(re(z)))", "[n//2+1]"},
                                                    {"y[i] = re(fft(z[i]))", "takes whole arrays"},
                                                    {"require sorted(z); y = re(z)", "cannot be required"}};
  for (const auto& [text, message] : mistakes) {
    EXPECT_THAT([whole = "in z[n]: complex; out y[n]; " + text] { return Formula(whole); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace ulpgate::formula::testing
