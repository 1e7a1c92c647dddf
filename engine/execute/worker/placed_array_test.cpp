// A call may have a step on any axis, and repeat its items. The kernel sees it so, with every gap guarded.
#include <gmock/gmock.h>

#include <numeric>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

constexpr ArrayId source{0};
constexpr ArrayId target{1};

// `spills` also writes the element after each row's first.
Outcome copy_of(const std::vector<Stride>& strides, bool spills = false) {
  Operation op("copy", Format::f32);
  const Extent cols = op.size("cols");
  op.strided(op.input("source", {cols}));
  op.strided(op.output("target", {cols}));
  for (ArraySpec& array : op.arrays) array.strided_axes = 2;
  op.references.assign(2, [](Item, std::span<Wanted>) { return true; });
  op.uniform_region("any", source, 0, 1);
  const auto copy = [spills](const Arguments& arguments) {
    const auto at = [&](ArrayId array, std::int64_t i, std::int64_t j) {
      return arguments.get<float>(array) + i * arguments.stride(array, 0) + j * arguments.stride(array, 1);
    };
    for (std::size_t i = 0; i < arguments.sizes[0]; ++i) {
      for (std::size_t j = 0; j < arguments.sizes[1]; ++j) *at(target, i, j) = *at(source, i, j);
      if (spills) at(target, i, 0)[1] = 0;
    }
    return 0;
  };
  Catalog own;
  own.add("mine", op, {copy});
  own.backend("mine").contract.negative_strides = true;
  Call call = blank_call(op, {2, 3});
  std::iota(call[source].begin(), call[source].end(), 1);
  call = repeat_items(op, call, 3);
  call.strides = strides;
  return open_local_runner(own, "mine")->call(op, call);
}

TEST(PlacedArray, EveryLayoutGivesTheKernelTheSameValues) {
  for (const std::vector<Stride>& strides :
       std::vector<std::vector<Stride>>{{},
                                        {{source, 1, 2}, {target, 1, -3}},
                                        {{source, 0, -40}, {source, 1, -1}, {target, 0, 11}, {target, 1, 2}},
                                        {{source, 1, 1 << 24}, {target, 0, -(1 << 24)}, {target, 1, 5}}}) {
    const Outcome outcome = copy_of(strides);
    EXPECT_TRUE(outcome.faults.empty());
    ASSERT_EQ(outcome.outputs.size(), 1U);
    EXPECT_THAT(outcome.outputs[0][target], testing::ElementsAre(1, 2, 3, 4, 5, 6, 1, 2, 3));
  }
}

TEST(PlacedArray, AGapWithinARowIsGuarded) {
  const Outcome outcome = copy_of({{target, 1, 2}}, true);
  ASSERT_EQ(outcome.faults.size(), 1U);
  EXPECT_THAT(outcome.faults[0].detail, testing::HasSubstr("in a gap"));
}

}  // namespace
}  // namespace ulpgate::toys
