// The statistics against those of the sorted errors themselves.
#include <ulpgate/reports/record/ulp_errors.hpp>

#include <gtest/gtest.h>

#include <cmath>

#include <ulpgate/reports/record/json.hpp>

namespace ulpgate {
namespace {

constexpr int error_count = 10'000;

// Evenly from a quarter of the scale below zero to the scale above.
double spread_error(int i, double scale) { return scale * (1.25 * (i + 1) / error_count - 0.25); }

TEST(UlpErrors, FiguresHoldAtEveryScale) {
  for (const double scale : {0.5, 3.0, 17.0, 5000.0, 1e7, 1e300}) {
    UlpErrors errors;
    for (int i = 0; i < error_count; ++i) errors.add(spread_error(i, scale));
    errors.settle();
    EXPECT_EQ(errors.max_ulps, scale);
    EXPECT_NEAR(errors.bias_ulps / scale, 0.375, 1e-4);
    EXPECT_NEAR(errors.rms_ulps / scale, std::sqrt(13.0 / 48), 1e-4);
    EXPECT_NEAR(errors.p99_ulps / scale, 0.9875, 1e-3);
  }
}

TEST(UlpErrors, ABinIncludesItsTop) {
  UlpErrors errors;
  for (const double error : {0.0, 0.25, -0.5, 0.5000001, 1.0, 65536.0, 65537.0}) errors.add(error);
  EXPECT_EQ(errors.count_up_to(0), 1U);
  EXPECT_EQ(errors.count_up_to(0.5), 3U);
  EXPECT_EQ(errors.count_up_to(1), 5U);
  EXPECT_EQ(errors.count_up_to(65536), 6U);
  EXPECT_EQ(errors.count_up_to(HUGE_VAL), 7U);
}

TEST(UlpErrors, PartsAddUpToTheWholeInAnyOrder) {
  UlpErrors whole;
  std::array<UlpErrors, 2> parts;
  for (int i = 0; i < error_count; ++i) {
    const double error = spread_error(i, std::pow(1.01, i));
    whole.add(error);
    parts[i % 3 % 2].add(error);
  }
  parts[1].add(parts[0]);
  whole.settle();
  parts[1].settle();
  EXPECT_EQ(encode(parts[1]), encode(whole));
}

}  // namespace
}  // namespace ulpgate
