// A declaration's patterns pair a sparse factor with a dense one, as a formula's do.
#include <gtest/gtest.h>

#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate {
namespace {

TEST(PatternRegions, ASparseArrayMeetsOneWithoutZeros) {
  Operation op("dot", Format::f32);
  const Extent length = op.size("length");
  const ArrayId a = op.input("a", {length});
  const ArrayId b = op.input("b", {length});
  op.pattern_regions({a, b});
  const Region& sparse = *std::ranges::find(op.regions, "a, b: sparse", &Region::name);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Call call = realistic_item(op, {1, 1000}, random, &sparse);
    const auto [fewer, more] =
        std::minmax({std::ranges::count(call[a], 0.0), std::ranges::count(call[b], 0.0)});
    EXPECT_EQ(fewer, 0);
    EXPECT_GE(more, 994);
    EXPECT_LT(more, 1000);
  }
}

}  // namespace
}  // namespace ulpgate
