// The shrinker and the hunt find the cases that they should.
#include <gmock/gmock.h>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/search/hunt.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

using testing::ElementsAre;

constexpr ArrayId terms_in{0};
constexpr ArrayId sum_out{1};

// array.sum, but one too large on the calls that `is_wrong` picks.
Kernel sum_wrong_if(bool (*is_wrong)(std::span<const float>)) {
  return {[=](const Arguments& arguments) {
    const std::span<const float> terms(arguments.get<float>(terms_in), arguments.count());
    double sum = is_wrong(terms) ? 1 : 0;
    for (const float term : terms) sum += term;
    *arguments.get<float>(sum_out) = static_cast<float>(sum);
    return 0;
  }};
}

TEST(Shrink, KeepsOnlyTheItemsThatMatterInTheirSimplestForm) {
  const Kernel kernel = sum_wrong_if([](std::span<const float> terms) {
    return std::ranges::count_if(terms, [](float term) { return term > 0.76F && term < 0.84F; }) >= 2;
  });
  EXPECT_THAT(judge_here(catalog().operation("array.sum", Format::f32), kernel).findings.at(0).input,
              ElementsAre("x = 0.8 0.8"));
}

TEST(Shrink, NeverLeavesTheDomainOrTheValidSizes) {
  Operation op = catalog().operation("array.sum", Format::f32);
  op.domain.contains = [](Item in) { return in[terms_in][0] > 0.25 && in[terms_in][0] < 0.35; };
  op.sizes[0].least = 2;
  op.sizes_fit = [](const Sizes& sizes) { return sizes[0] % 3 == 0; };
  const Finding finding =
      judge_here(op, sum_wrong_if([](std::span<const float>) { return true; })).findings.at(0);
  EXPECT_THAT(finding.input, ElementsAre("x = all 0.3"));
  EXPECT_EQ(finding.n, 3U);
  EXPECT_NO_THROW(load_case(op, finding.saved, "case"));
}

// A slow machine gets more time, and a fast one is not kept waiting.
Finding first_hunted(const Operation& op, Runner& runner) {
  for (double seconds = 0.25;; seconds *= 4) {
    const Hunted hunted = hunt(op, runner, {.seconds = seconds});
    if (!hunted.result.findings.empty() || seconds > 10) return hunted.result.findings.at(0);
  }
}

TEST(Hunt, VariesEachSize) {
  const Operation& sum = catalog().operation("array.sum", Format::f32);
  Catalog own;
  own.add("mine", sum, sum_wrong_if([](std::span<const float> terms) { return terms.size() >= 300; }));
  EXPECT_EQ(first_hunted(sum, *open_local_runner(own, "mine")).n, 300U);
  const Finding wide = first_hunted(catalog().operation("array.shift", Format::f32),
                                    *open_local_runner(catalog(), "wide-rows"));
  EXPECT_EQ(wide.sizes.at(0).value, 1);
  EXPECT_EQ(wide.sizes.at(1).value, 2049);
}

}  // namespace
}  // namespace ulpgate::toys
