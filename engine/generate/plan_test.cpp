// A plan reaches the sizes that the manual promises, within its limits.
#include <gmock/gmock.h>

#include <set>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/added_regions.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>
#include <ulpgate/engine/generate/plan.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

const Operation& shift() { return catalog().operation("array.shift", Format::f32); }

std::vector<PlannedCall> plan_of(const Operation& operation, Effort effort = Effort::standard) {
  return plan_sweep(operation, all_regions(operation), AddedRegions(operation), effort);
}

std::set<std::size_t> values_of(const std::vector<PlannedCall>& plan, std::size_t size) {
  std::set<std::size_t> values;
  for (const PlannedCall& call : plan) values.insert(call.sizes[size]);
  return values;
}

TEST(Plan, EachSizeTakesEverySmallValueAndBothParitiesInEveryOctave) {
  const std::vector<PlannedCall> plan = plan_of(shift());
  for (const std::size_t size : {0, 1}) {
    const std::set<std::size_t> values = values_of(plan, size);
    EXPECT_EQ(*values.begin(), shift().sizes[size].least);
    for (std::size_t value = 1; value <= 67; ++value) EXPECT_TRUE(values.contains(value)) << value;
    for (std::size_t power = 128; power <= 65'536; power *= 2)
      EXPECT_TRUE(values.contains(power + 1)) << power;
    for (std::size_t power = 64; power < 32'768; power *= 2) {
      std::set<std::size_t> parities;
      for (auto value = values.upper_bound(power + 1); *value < 2 * power; ++value)
        parities.insert(*value % 2);
      EXPECT_EQ(parities.size(), 2U) << "size " << size << " above " << power;
    }
  }
}

TEST(Plan, KeepsToBoundsAndConditions) {
  Operation op = shift();
  op.sizes[1] = {"cols", 8, 4096};
  op.sizes_fit = [](const Sizes& sizes) { return sizes[1] % 8 == 0; };
  const std::vector<PlannedCall> plan = plan_of(op);
  for (const PlannedCall& call : plan) ASSERT_TRUE(sizes_are_valid(op, call.sizes));
  EXPECT_THAT(values_of(plan, 1), testing::IsSupersetOf({8, 16, 4096}));
}

TEST(Plan, NoCallPassesTheLimitOnMemoryHoweverWideItsRows) {
  for (const std::size_t least : {1, 20'000, 300'000}) {
    Operation op = shift();
    op.sizes[1].least = least;
    const Sweep sweep(op, 1, Effort::standard);
    EXPECT_GT(sweep.size(), least < 100'000 ? 68U : 16U);
    for (std::size_t call = 0; call < sweep.size(); ++call)
      ASSERT_LE(sweep.memory_of(call), most_call_memory);
  }
}

TEST(Plan, MoreEffortOnlyAddsCalls) {
  const auto calls_of = [](Effort effort) {
    std::set<std::tuple<Sizes, std::uint32_t, std::uint32_t>> calls;
    for (const PlannedCall& call : plan_of(catalog().operation("toy.scale", Format::f64), effort)) {
      if (!call.items.empty()) calls.emplace(call.sizes, call.items.back().region, call.items.back().index);
    }
    return calls;
  };
  EXPECT_TRUE(std::ranges::includes(calls_of(Effort::standard), calls_of(Effort::quick)));
  EXPECT_TRUE(std::ranges::includes(calls_of(Effort::deep), calls_of(Effort::standard)));
}

TEST(Plan, StridesAreOfEveryKindAndFitTheirType) {
  for (const Element type : {Element::i64, Element::i32}) {
    Operation op = shift();
    op.strided(ArrayId{0}, type);
    std::set<std::string> kinds;
    for (const PlannedCall& call : plan_of(op, Effort::quick)) {
      const std::vector<Stride> strides = choose_strides(op, call.sizes, call);
      const std::int64_t stride = !strides.empty() && strides[0].array == ArrayId{0} ? strides[0].step : 0;
      const double last = std::abs(static_cast<double>(stride)) * (static_cast<double>(call.sizes[0]) - 1);
      ASSERT_LE(std::abs(static_cast<double>(stride)), type_of(type).largest);
      kinds.insert(stride == 0        ? "tight"
                   : stride < 0       ? "negative"
                   : last > 0x1p32    ? "past 2^32"
                   : last > 0x1p31    ? "past 2^31"
                   : stride % 2 == 1  ? "odd"
                   : stride % 64 == 0 ? "aligned"
                                      : "even");
    }
    EXPECT_THAT(kinds,
                testing::IsSupersetOf({"tight", "negative", "odd", "aligned", "past 2^31", "past 2^32"}));
  }
}

}  // namespace
}  // namespace ulpgate::toys
