// A bisection ends on the edge, from either side, and early only when it is told to.
#include <gtest/gtest.h>

#include <cmath>

#include <ulpgate/engine/support/bisect.hpp>

namespace ulpgate {
namespace {

TEST(Bisect, EndsOnNeighboursInEitherDirection) {
  EXPECT_EQ(bisect(INT64_MIN, INT64_MAX, [](std::int64_t at) { return at <= -7; }).outside, -6);
  EXPECT_EQ(bisect(1000, 0, [](int at) { return at >= 513; }).inside, 513);
}

TEST(Bisect, FindsTheLastBitOfAnElement) {
  const auto edge = bisect(
      0.0, 0x1p100, [](double at) { return at < 0.1; }, halfway_in(Element::f32));
  EXPECT_EQ(edge.outside, 0.1F);
  EXPECT_EQ(edge.inside, std::nextafter(0.1F, 0.0F));
}

TEST(Bisect, StopsWhereThereIsNoAnswer) {
  const auto edge = bisect(0, 64, [](int at) { return at == 48 ? std::nullopt : std::optional(at < 50); });
  EXPECT_EQ(std::pair(edge.inside, edge.outside), std::pair(32, 64));
}

}  // namespace
}  // namespace ulpgate
