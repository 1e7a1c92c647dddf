// Whole sweeps of the toy operations, with their case files and hunts.
#include <gmock/gmock.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/files/case_file.hpp>
#include <ulpgate/engine/search/hunt.hpp>
#include <ulpgate/engine/testing/toys.hpp>
#include <ulpgate/reports/record/message.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate::toys {
namespace {

using testing::HasSubstr;

TEST(Verify, PassesEachKindOfOperation) {
  for (const char* operation : {"toy.scale", "toy.sum", "toy.argmax"}) {
    const Result result = judge(operation, {"good"});
    EXPECT_EQ(result.status, Status::pass) << operation << ": " << result.reason;
    EXPECT_GT(result.cases, 200U);
  }
  EXPECT_NEAR(judge("toy.scale", {"good"}).worst_error, 0.5, 0.01);
}

TEST(Verify, LandsOnACutoff) {
  const Finding finding = finding_of(judge("toy.scale", {"on-cutoff"}), "accuracy");
  EXPECT_EQ(finding.region, "x = 0.5");
  EXPECT_THAT(finding.input, testing::ElementsAre("k = 1", "x = 0.5"));
  EXPECT_THAT(finding.detail, HasSubstr("got 0, wanted 0.5"));
}

TEST(Verify, MeasuresTheJumpAcrossACutoff) {
  const double jump = judge("toy.scale", {"above-cutoff"}).cutoffs.at(0).jump;
  EXPECT_GT(jump, 1023);
  EXPECT_LT(jump, 2050);
  EXPECT_LE(judge("toy.scale", {"good"}).cutoffs.at(0).jump, 1);
}

TEST(Verify, PutsEachRegionInEachLane) {
  const Finding finding = finding_of(judge("toy.scale", {"one-lane"}), "accuracy");
  EXPECT_EQ(finding.region, "tiny");
  EXPECT_EQ(finding.n, 6U);
}

TEST(Verify, GoesPast65536AboveQuickEffort) {
  EXPECT_EQ(judge("toy.scale", {"narrow-index"}).status, Status::pass);
  EXPECT_EQ(finding_of(judge("toy.scale", {"narrow-index"}, {{.effort = Effort::standard}}), "accuracy").n,
            65'537U);
}

TEST(Verify, TellsNanAndSignsApart) {
  EXPECT_EQ(finding_of(judge("toy.scale", {"nan"}), "not-finite").n, 1U);
  EXPECT_EQ(finding_of(judge("toy.scale", {"unsigned"}), "sign").n, 1U);
}

TEST(Verify, ShrinksASumAndAWholeArray) {
  const Finding sum = finding_of(judge("toy.sum", {"clamping"}), "accuracy");
  EXPECT_EQ(sum.region, "large");
  EXPECT_THAT(sum.input, testing::ElementsAre("x = 2000"));
  EXPECT_THAT(finding_of(judge("toy.argmax", {"last"}), "accuracy").input,
              testing::ElementsAre("values = 0 0"));
}

TEST(Verify, HoldsACompensatedSumToTheBudgetWithoutN) {
  EXPECT_EQ(judge("toy.sum", {"boastful"}).status, Status::fail);
}

TEST(Verify, GivesNoEmptyPass) {
  const Result unreached = judge("toy.unreachable", {"good"});
  EXPECT_EQ(unreached.status, Status::inconclusive);
  EXPECT_EQ(unreached.reason, "no case reached 'outside the domain'");
  const Result absent = judge("toy.scale", {"absent"});
  EXPECT_EQ(absent.status, Status::not_run);
  EXPECT_EQ(absent.reason, "it needs an abacus");
  EXPECT_EQ(verdict_of(Report{.results = {absent}}), Status::inconclusive);
  EXPECT_THROW(catalog().select({"toy.scales"}), InputError);
}

TEST(Verify, DoesNotTrustAReferenceThatMovesWithItsPrecision) {
  const Result result = judge("toy.unsettled", {"good"});
  EXPECT_NE(result.status, Status::pass);
  EXPECT_GT(result.unsettled, 0U);
}

TEST(Verify, GivesTheSameResultsAtAnyThreadAndShardCount) {
  const Runners runners = open_runners(catalog(), {"above-cutoff", "clamping", "last"}, {}, {});
  const auto results = [&](std::size_t threads, int shards, std::uint64_t seed) {
    std::vector<ulpgate::Run> parts;
    for (int shard = shards; shard >= 1; --shard) {
      ulpgate::Run& run = parts.emplace_back(ulpgate::Run{{.shard = shard, .shards = shards}});
      for (const Operation* operation : catalog().select({"toy.scale", "toy.sum", "toy.argmax"})) {
        verify(Sweep(*operation, seed, Effort::quick), runners,
               {.shard = shard, .shards = shards, .threads = threads}, run);
      }
      conclude(run);
    }
    if (shards == 1) return to_message(parts[0].report.results);
    ulpgate::Run merged = merge_shards(parts, std::vector<std::string>(parts.size()));
    conclude(merged);
    return to_message(merged.report.results);
  };
  const std::string alone = results(1, 1, 1);
  EXPECT_TRUE(results(5, 1, 1) == alone);
  EXPECT_TRUE(results(2, 3, 1) == alone);
  EXPECT_FALSE(results(1, 1, 2) == alone);
}

TEST(CaseFile, KeepsEveryBitAndRefusesWhatDoesNotFit) {
  const Operation& operation = catalog().operation("toy.scale", Format::f64);
  Call call = Sweep(operation, 1, Effort::quick).sample(1, 5).call;
  call[ArrayId{1}][0] = -0x1p-1074;
  SavedCase saved = save_case(operation, call);
  EXPECT_EQ(load_case(operation, saved, "file")[ArrayId{1}], call[ArrayId{1}]);
  const auto load = [&] { load_case(operation, saved, "file"); };
  saved.inputs[1].values[2] = "2";
  EXPECT_THAT(load, testing::ThrowsMessage<InputError>(HasSubstr("item 2 is outside the domain")));
  saved.inputs[1].values[2] = "nan";
  EXPECT_THAT(load, testing::ThrowsMessage<InputError>(HasSubstr("x[2] is NaN")));
  saved.inputs[1].values[2] = "two";
  EXPECT_THAT(load, testing::ThrowsMessage<InputError>(HasSubstr("x[2] is 'two'")));
  saved.n = UINT64_MAX;
  EXPECT_THAT(load, testing::ThrowsMessage<InputError>(HasSubstr("does not fit n")));
}

TEST(Hunt, LocatesAHiddenCutoffAndInventsNone) {
  const Operation& operation = catalog().operation("toy.scale", Format::f64);
  // A hunt runs by the clock, so a slow or busy machine gets longer.
  Hunted hunted;
  for (const double seconds : {4, 16, 64}) {
    hunted = hunt(operation, *open_worker_runner(catalog(), {"hidden-cutoff"}), {.seconds = seconds});
    if (!hunted.cutoffs.empty()) break;
  }
  ASSERT_EQ(hunted.cutoffs.size(), 1U);
  EXPECT_NEAR(hunted.cutoffs[0].value, 0.037, 1e-4);
  EXPECT_GT(hunted.result.worst_error, 500);
  EXPECT_THAT(hunt(operation, *open_worker_runner(catalog(), {"good"}), {.seconds = 2}).cutoffs,
              testing::IsEmpty());
}

}  // namespace
}  // namespace ulpgate::toys
