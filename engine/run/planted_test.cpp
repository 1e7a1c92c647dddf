// Each ability of a call has a fault that only it can show. The finding must be shrunk to the smallest sizes,
// and its case file must fail on that kernel and pass on a right one.
#include <gmock/gmock.h>

#include <ulpgate/engine/testing/toys.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate::toys {
namespace {

struct Planted {
  const char* backend;
  const char* kind;
  const char* sizes;
  /// A regular expression for the shrunk inputs and the detail.
  const char* shown;
};

void expect_found(const std::string& key, const std::string& right, const std::vector<Planted>& planted) {
  const Operation& operation = *catalog().select({key}).at(0);
  std::vector<std::string> names;
  for (const Backend& backend : catalog().backends) {
    if (backend.kernels.contains(operation.key())) names.push_back(backend.name);
  }
  const Report report =
      verify({&operation}, open_runners(catalog(), names, {}, {}), {.effort = Effort::quick});
  for (const Result& result : report.results) {
    EXPECT_EQ(result.status, result.backend.starts_with("good") ? Status::pass : Status::fail)
        << title_of(result) << ": " << result.reason;
  }
  const Runners right_runner = open_runners(catalog(), {right}, {}, {});
  for (const Planted& one : planted) {
    SCOPED_TRACE(key + " " + one.backend);
    const Finding& finding = finding_of(result_of(report, one.backend), one.kind);
    EXPECT_EQ(sizes_of(finding), one.sizes);
    std::string shown;
    for (const std::string& line : finding.input) shown += line + "; ";
    EXPECT_THAT(shown + finding.detail, testing::ContainsRegex(one.shown));
    EXPECT_THAT(replay(finding, operation, open_runners(catalog(), {one.backend}, {}, {})).findings,
                testing::Contains(testing::Field(&Finding::kind, one.kind)));
    EXPECT_EQ(replay(finding, operation, right_runner).status, Status::pass);
  }
}

TEST(Planted, InSizesStridesAndCallsInPlace) {
  expect_found(
      "array.shift", "good-anyhow",
      {{"wide-rows", "accuracy", "rows = 1, cols = 2049", R"(y\[0\]\[2048\]: got 1, wanted 2)"},
       {"second-tile", "accuracy", "rows = 49, cols = 49", R"(y\[48\]\[48\])"},
       {"no-stride", "not-finite", "rows = 2, cols = 1", "x_stride = 2; y"},
       {"fills-gap", "out-of-bounds", "rows = 2, cols = 1", "y_stride = 2; .*gap between the rows of y"},
       {"unsigned-stride", "accuracy", "rows = 2, cols = 1", "x_stride = -[12]; y"},
       {"signed-offset", "out-of-bounds", "rows = 2, cols = 1", "x_stride = 21474836[0-9]+; "},
       {"unsigned-offset", "not-finite", "rows = 2, cols = 1", "x_stride = 42949672[0-9]+; "},
       {"hasty", "accuracy", "rows = 1, cols = 2", "x = 1 1; .*got 3, wanted 2, when y is x"}});
}

TEST(Planted, InAnUpdate) {
  expect_found("array.add", "good", {{"overlapping-tail", "accuracy", "n = 5", R"(y_out\[[1-3]\]: got)"}});
}

TEST(Planted, InPadding) {
  expect_found("array.sum", "good-on-ones",
               {{"expects-zeros", "accuracy", "n = 1", "got [34], wanted [01]"},
                {"reads-padding", "not-finite", "n = 1", "got -?nan"}});
}

TEST(Planted, InEachNarrowFormat) {
  for (const std::string format : {"f16", "bf16", "e4m3", "e5m2"})
    expect_found("array.narrow/" + format, "good", {{"truncating", "accuracy", "n = 1", "budget 0.5"}});
}

TEST(Planted, InIntegers) {
  expect_found("array.product", "good",
               {{"in-double", "accuracy", "n = 1", "got -?[0-9]+[02468], wanted -?[0-9]+[13579]"},
                {"sign-extending", "accuracy", "n = 1", "b = [3-6][0-9]{4}; "}});
}

TEST(Planted, InInvariance) {
  expect_found("array.pair", "good-by-lane",
               {{"by-lane", "invariance", "n = 3", "depends on its place$"},
                {"by-size", "invariance", "n = 21", "depends on the call's size$"},
                {"by-neighbour", "invariance", "n = 2", "depends on its neighbours$"}});
}

TEST(Invariance, IsMeasuredWhereItIsNotPromised) {
  EXPECT_THAT(
      remarks_on(judge("array.pair", {"good-by-lane"})),
      testing::ElementsAre("reached n <= 4,097", "not invariant: an item's bits depend on its place"));
  const Result steady = judge("array.add", {"good"});
  EXPECT_GT(steady.invariance.items, 0U);
  EXPECT_THAT(remarks_on(steady), testing::ElementsAre("reached n <= 4,097"));
}

}  // namespace
}  // namespace ulpgate::toys
