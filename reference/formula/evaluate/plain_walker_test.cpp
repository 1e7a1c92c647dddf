// Holds the plain runs to what real arithmetic does, and the model of a tensor core to a real one.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include <ulpgate/reference/formula/numbers/rough.hpp>
#include <ulpgate/reference/formula/shape_of_values.hpp>
#include <ulpgate/reference/formula/testing/call.hpp>

namespace ulpgate::formula::testing {
namespace {

struct MeasuredProduct {
  TensorCore core;
  double least_normal;
  double result;
  Values row;
  Values column;
};

TEST(TensorCore, GivesTheBitsOfARealOne) {
  const std::vector<MeasuredProduct> products{
#include <ulpgate/reference/formula/testing/h200_products.inc>
  };
  for (const MeasuredProduct& product : products) {
    const auto aligned = [&](double x) { return x == 0 ? 0 : std::max(binade_of(x), product.least_normal); };
    double sum = 0;
    double exact = 0;
    for (std::size_t first = 0; first < product.row.size(); first += product.core.block) {
      Values terms;
      double binade = 0;
      for (std::size_t i = first; i < first + product.core.block; ++i) {
        exact += terms.emplace_back(product.row[i] * product.column[i]);
        binade = std::max(binade, aligned(product.row[i]) * aligned(product.column[i]));
      }
      sum = product.core.add(sum, terms, binade);
    }
    EXPECT_EQ(sum, product.result);
    EXPECT_NE(sum, exact);
  }
}

// The root mean square of a real sequential sum's errors, over that of the random runs and of the real ones.
template <class Real>
std::pair<double, double> real_over_plain(double offset, const Rounding& rounding, bool sorts = false) {
  constexpr std::size_t rows = 200;
  constexpr std::size_t length = 4096;
  std::mt19937_64 random(1);
  std::normal_distribution<Real> gaussian;
  Values x(rows * length);
  for (double& value : x) value = static_cast<Real>(offset) + gaussian(random);
  // Terms that come of another reduction are not parted by their signs.
  const std::string term = sorts ? "x[i, j]" : "max(k < 1: x[i, j + k])";
  Call call(Formula("in x[m, n]; out y[m]; y[i] = sum(j < n: " + term + ")"), {rows, length}, {x}, rounding);
  double real = 0;
  std::array<double, 2> plain{};
  for (std::size_t row = 0; row < rows; ++row) {
    Real sum = 0;
    const std::span own = std::span(x).subspan(row * length, length);
    Values terms(own.begin(), own.end());
    if (sorts) std::ranges::sort(terms);
    for (const double value : terms) sum += static_cast<Real>(value);
    const Value exact = call.evaluation.at(0, row);
    real += std::pow((sum - exact.high) - exact.low, 2);
    const PlainErrors errors = call.evaluation.plain_errors(0, row).value();
    for (std::size_t run = 0; run < 2 * plain_runs; ++run)
      plain[run / plain_runs] += std::pow(errors.of_run[run], 2) / plain_runs;
  }
  return {std::sqrt(real / plain[0]), std::sqrt(real / plain[1])};
}

TEST(PlainRuns, ErrAsMuchAsARealSumDoes) {
  for (const auto& [random, real] : {real_over_plain<float>(0, in_f32), real_over_plain<double>(0, in_f64)}) {
    EXPECT_NEAR(random, 0.72, 0.15);
    EXPECT_NEAR(real, 1, 0.2);
  }
}

TEST(PlainRuns, LeaveJustRoomForASumInSortedOrder) {
  EXPECT_NEAR(real_over_plain<float>(0, in_f32, true).first, 1.75, 0.75);
}

TEST(PlainRuns, OnlyTheRealOnesFollowTermsThatAreAlike) {
  const auto [random, real] = real_over_plain<float>(30'001, in_f32);
  EXPECT_GT(random, 4);
  EXPECT_LT(real, 2);
}

TEST(PlainRuns, FollowExponentsPastThoseOfDouble) {
  const auto spread_at = [](double offset) {
    Call call(formula_of("nn.softmax"), {1, 2}, {{offset, offset + 1}});
    const PlainErrors errors = call.evaluation.plain_errors(0, 0).value();
    return std::ranges::max(errors.of_run) - std::ranges::min(errors.of_run);
  };
  EXPECT_NEAR(std::log2(spread_at(30'000) / spread_at(30)), std::log2(1000), 2);
}

TEST(PlainRuns, LeaveOutAValueThatMayTakeEitherBranch) {
  const Formula formula("y = if(x * x < 2, x, 100)");
  EXPECT_TRUE(one_item(formula, {1}).evaluation.plain_errors(0, 0));
  EXPECT_FALSE(one_item(formula, {std::sqrt(2.0F)}).evaluation.plain_errors(0, 0));
}

TEST(PlainRuns, LeaveOutAWaveWhosePhaseIsLost) {
  for (const char* text : {"y = sin(3 * x)", "y = tan(3 * x)", "y = fmod(3 * x, 7)"}) {
    const Formula formula(text);
    EXPECT_TRUE(one_item(formula, {100}).evaluation.plain_errors(0, 0)) << text;
    for (int i = 0; i < 500; ++i)
      EXPECT_FALSE(one_item(formula, {1e12 + 1e9 * i}).evaluation.plain_errors(0, 0)) << text;
  }
}

TEST(MatrixProducts, NeedAnIndexInEachFactorThatTheOtherLacks) {
  for (const char* text :
       {"nn.matmul", "blas.gemm_tt", "nn.causal_attention",
        "in a[m, k], b[k, n], s; out c[m, n]; t[i < m, j < n, p < k] = a[i, p] * b[p, j] * s;"
        "c[i, j] = sum(p < k: t[i, j, p])"})
    EXPECT_TRUE(formula_of(text).has_matrix_product()) << text;
  for (const char* text : {"blas.dot", "blas.gemv", "nn.layer_norm"})
    EXPECT_FALSE(formula_of(text).has_matrix_product()) << text;
}

TEST(ShapeOfValues, KnowsTheRangeAndTheInputsThatOnlyMultiply) {
  const ShapeOfValues wave = shape_of_values(Formula("y = 2 * sin(x)^2 - tanh(z)"), 0);
  EXPECT_EQ(std::pair(wave.lowest, wave.highest), std::pair(-1.0, 3.0));
  EXPECT_TRUE(wave.factors.empty());
  const ShapeOfValues gate = shape_of_values(Formula("y = g * x * erf(x) / c^2"), 0);
  EXPECT_EQ(std::pair(gate.lowest, gate.highest), std::pair(-HUGE_VAL, HUGE_VAL));
  ASSERT_EQ(gate.factors.size(), 2U);
  EXPECT_EQ(std::pair(gate.factors[0].least_power, gate.factors[1].most_power), std::pair(1.0, -2.0));
}

}  // namespace
}  // namespace ulpgate::formula::testing
