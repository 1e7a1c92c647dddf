// What a baseline excuses and what it does not, and which shards may be merged.
#include <ulpgate/reports/verdict/verdict.hpp>

#include <gmock/gmock.h>

#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

Result swept(int version) {
  return {.operation = "f",
          .backend = "mine",
          .status = Status::pass,
          .sweep_version = version,
          .cases = 1000,
          .regions = {{"ordinary", Coverage::reached, 1000}}};
}

// With `cases` failures of this error, against a budget of 1.
Report report_of(Result result, std::uint64_t cases = 0, double error = 0, const char* region = "ordinary") {
  if (cases > 0) {
    result.findings.push_back({.kind = "accuracy",
                               .region = region,
                               .origin = region,
                               .failures = cases,
                               .error = error,
                               .budget = 1,
                               .common = {cases, error > 2 ? cases : 0, cases, error, 1}});
  }
  ulpgate::Run run{{.results = {result}}};
  conclude(run);
  return run.report;
}

Status against(Report now, const Report& before) {
  compare_with_baseline(now, before, "before", 2);
  return now.verdict;
}

TEST(Baseline, OfTheSameSweepFailsWhatItDoesNotHold) {
  const Report before = report_of(swept(2), 10, 50);
  EXPECT_EQ(against(before, before), Status::pass);
  EXPECT_EQ(against(report_of(swept(2), 11, 50), before), Status::fail);
  EXPECT_EQ(against(report_of(swept(2), 10, 101), before), Status::fail);
  EXPECT_EQ(against(report_of(swept(2), 1, 50, "other"), before), Status::fail);
}

TEST(Baseline, OfAnotherSweepExcusesOnlyWhatItHolds) {
  Result with_new_region = swept(2);
  with_new_region.regions.push_back({"other", Coverage::reached, 10});
  Result with_other_calls = swept(2);
  with_other_calls.plan = "other";
  const Report before = report_of(swept(2), 10, 50);
  for (const Result& now : {swept(3), with_new_region, with_other_calls}) {
    EXPECT_EQ(against(report_of(now), before), Status::pass);
    EXPECT_EQ(against(report_of(now, 10, 50), before), Status::pass);
    EXPECT_EQ(against(report_of(now, 900, 50), before), Status::inconclusive);
    EXPECT_EQ(against(report_of(now, 10, 1e9), before), Status::inconclusive);
    EXPECT_EQ(against(report_of(now, 1, 50, "other"), before), Status::inconclusive);
  }
}

TEST(Baseline, OfAnotherSweepSaysWhatToDo) {
  Report now = report_of(swept(2), 1, 50);
  compare_with_baseline(now, report_of(swept(1)), "before", 2);
  EXPECT_THAT(now.results[0].reason, testing::HasSubstr("from another sweep"));
  EXPECT_THAT(now.notes, testing::Contains(testing::HasSubstr("store a new one")));
}

TEST(Baseline, OfAnotherSweepKnowsAFindingThatShrankToAnotherRegion) {
  const auto shrunk_to = [](int version, const char* region) {
    Report report = report_of(swept(version), 10, 50, any_region);
    report.results[0].findings[0].region = region;
    return report;
  };
  EXPECT_EQ(against(shrunk_to(2, "ordinary"), shrunk_to(1, "other")), Status::pass);
  EXPECT_EQ(against(shrunk_to(2, "ordinary"), shrunk_to(2, "other")), Status::fail);
}

TEST(Baseline, LetsFailuresNearTheBudgetComeAndGo) {
  const Report before = report_of(swept(2), 10, 1.5);
  EXPECT_EQ(against(report_of(swept(2), 15, 1.6), before), Status::pass);
  EXPECT_EQ(against(report_of(swept(2), 100, 1.6), before), Status::fail);
}

TEST(Baseline, DoesNotExcuseCallsThatWereNeverMade) {
  Result abandoned = swept(2);
  abandoned.abandoned = true;
  Result untried = swept(2);
  untried.untried = "no address space";
  for (const Result& result : {abandoned, untried}) {
    const Report report = report_of(result, 10, 50);
    EXPECT_EQ(against(report, report), Status::inconclusive);
  }
}

TEST(Merge, RefusesShardsThatAreNotOfOneRun) {
  const auto merging = [](std::string Result::*field) {
    return [=] {
      std::vector<ulpgate::Run> shards;
      for (const int shard : {1, 2}) shards.push_back({{.shard = shard, .shards = 2, .results = {swept(2)}}});
      shards[1].report.results[0].*field = "other";
      return merge_shards(shards, {"a", "b"}).report.results.at(0).cases;
    };
  };
  EXPECT_EQ(merging(&Result::selector)(), 2000U);
  for (const auto& [field, words] : {std::pair(&Result::build, "b: differs from a in its build of a plug-in"),
                                     {&Result::plan, "cases or --inputs"},
                                     {&Result::contract, "calling contracts"}})
    EXPECT_THAT(merging(field), testing::ThrowsMessage<InputError>(testing::HasSubstr(words)));
}

}  // namespace
}  // namespace ulpgate
