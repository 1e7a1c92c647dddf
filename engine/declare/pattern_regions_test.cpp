// A declaration's patterns pair a sparse factor with a dense one, as a formula's do.
#include <gtest/gtest.h>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate {
namespace {

// The values of both factors in one case, the one with more zeros first.
std::array<std::vector<double>, 2> sparse_case(std::size_t length, std::uint64_t index) {
  Operation op("dot", Format::f32);
  const Extent extent = op.size("length");
  const ArrayId a = op.input("a", {extent});
  const ArrayId b = op.input("b", {extent});
  op.pattern_regions({a, b});
  Random random(1, index);
  const Call call =
      realistic_item(op, {1, length}, random, &*std::ranges::find(op.regions, "a, b: sparse", &Region::name));
  std::array factors{call.column(a).values, call.column(b).values};
  if (std::ranges::count(factors[0], 0.0) < std::ranges::count(factors[1], 0.0)) factors[0].swap(factors[1]);
  return factors;
}

TEST(PatternRegions, ASparseArrayMeetsOneWithoutZeros) {
  for (std::uint64_t index = 0; index < 20; ++index) {
    const auto [sparse, other] = sparse_case(200, index);
    EXPECT_EQ(std::ranges::count(other, 0.0), 0);
    EXPECT_GE(std::ranges::count(sparse, 0.0), 194);
    EXPECT_LT(std::ranges::count(sparse, 0.0), 200);
  }
}

TEST(PatternRegions, ALongSparseArrayMeetsTheOtherAtItsEndsAndItsLastBlocks) {
  for (std::uint64_t index = 0; index < 20; ++index) {
    const auto [sparse, other] = sparse_case(1000, index);
    for (const std::size_t place : {0, 767, 895, 959, 991, 999}) EXPECT_NE(sparse[place] * other[place], 0);
    EXPECT_GE(std::ranges::count(sparse, 0.0), 991);
    EXPECT_EQ(std::ranges::count(other, 0.0) > 0, index % 2 == 0);
  }
}

}  // namespace
}  // namespace ulpgate
