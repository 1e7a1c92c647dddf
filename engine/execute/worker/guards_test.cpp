// Each guard catches its fault in a real worker, and a plug-in's exports are checked.
#include <gmock/gmock.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

using testing::HasSubstr;

Result judge_plugin(const char* fault, double timeout = 10) {
  setenv("FAULT", fault, 1);
  return judge("toy.scale", {"plugin", HOSTILE_PLUGIN}, {.workers = {timeout}});
}

TEST(Guards, CatchEachFaultOfACPlugin) {
  struct Expectation {
    const char* fault;
    const char* kind;
    const char* region;
    std::size_t n;
    const char* detail;
  };
  for (const Expectation& expected : std::initializer_list<Expectation>{
           {"crash", "crash", "tiny", 1, "signal 6"},
           {"exit", "crash", "tiny", 1, "with status 7"},
           {"ends-thread", "crash", "any", 5, "thread"},
           {"forks", "crash", "any", 5, "forked"},
           {"whole-vectors", "out-of-bounds", "any", 1, "past the end of"},
           {"writes-before", "out-of-bounds", "any", 1, "8 bytes before the start of y"},
           {"reads-after", "out-of-bounds", "any", 1, "past the end of x"},
           {"reads-before", "out-of-bounds", "any", 1, "8 bytes before the start of x"},
           {"skips-tail", "unwritten", "any", 1, "y[0] was not written"},
           {"alters-input", "input-changed", "any", 1, "changed its input k"},
           {"rounds-up", "floating-point-state", "any", 1, "rounding mode"},
           {"needs-alignment", "crash", "any", 0, "ulpgate_alignment"},
           {"complains", "status", "any", 41, "returned 3"}}) {
    SCOPED_TRACE(expected.fault);
    Result result = judge_plugin(expected.fault);
    std::erase_if(result.findings, [&](const Finding& finding) {
      return finding.region == found_region && finding.kind == expected.kind;
    });
    ASSERT_EQ(result.findings.size(), 1U);
    EXPECT_EQ(result.status, Status::fail);
    EXPECT_EQ(result.findings[0].kind, expected.kind);
    EXPECT_EQ(result.findings[0].region, expected.region);
    EXPECT_EQ(result.findings[0].n, expected.n);
    EXPECT_THAT(result.findings[0].detail, HasSubstr(expected.detail));
  }
}

TEST(Guards, GoOnAfterACrash) {
  const auto planned_cases = [](const Result& result) {
    return result.cases - std::ranges::find(result.regions, found_region, &RegionResult::name)->cases;
  };
  EXPECT_EQ(planned_cases(judge_plugin("reads-after")), planned_cases(judge_plugin("")));
}

TEST(Guards, EndAHang) {
  const Finding finding = finding_of(judge_plugin("hang", 1), "hang");
  EXPECT_EQ(finding.region, "tiny");
  EXPECT_EQ(finding.n, 1U);
}

TEST(Guards, HonourADeclaredContract) {
  EXPECT_THAT(finding_of(judge_plugin("flickers"), "unrepeatable").detail,
              HasSubstr("the same call gave y[0]"));
  EXPECT_EQ(judge_plugin("flickers declares-unordered").status, Status::pass);
  EXPECT_EQ(judge_plugin("whole-vectors declares-padding").status, Status::pass);
  const Result aligned = judge_plugin("needs-alignment declares-alignment");
  EXPECT_EQ(aligned.status, Status::pass);
  EXPECT_EQ(aligned.contract, "arrays aligned to 32 bytes");
}

TEST(Plugin, MayHaveOnlyTheStagedForm) {
  EXPECT_EQ(judge("toy.scale", {"plugin", STAGED_PLUGIN}).status, Status::pass);
}

TEST(Plugin, IsJudgedInEveryForm) {
  EXPECT_THAT(finding_of(judge("toy.scale", {"plugin", WRONG_STAGES_PLUGIN}), "accuracy").detail,
              HasSubstr("in its staged form"));
}

TEST(Plugin, IsNotCalledInAWorkerWhoseSetupFailed) {
  const std::string marker = testing::TempDir() + "ulpgate-setup-" + std::to_string(getpid());
  setenv("MARKER", marker.c_str(), 1);
  EXPECT_THAT([] { judge_plugin("one-setup crash"); },
              testing::ThrowsMessage<InputError>(HasSubstr("ulpgate_setup returned 5")));
  std::remove(marker.c_str());
}

TEST(Plugin, DoesNotRunIfItsSetupFails) {
  const Result result = judge_plugin("no-setup");
  EXPECT_EQ(result.status, Status::not_run);
  EXPECT_EQ(result.reason, "its ulpgate_setup returned 5");
}

TEST(Plugin, IsRefusedForAnUnknownNameOrVersion) {
  EXPECT_THAT([] { judge_plugin("future"); }, testing::ThrowsMessage<InputError>(HasSubstr("ABI 2")));
  EXPECT_THAT(
      [] {
        judge("toy.scale", {"plugin", MISSPELT_PLUGIN});
      },
      testing::ThrowsMessage<InputError>(
          HasSubstr("ulpgate_toy_summ_f32, which ulpgate does not know; nearest: ulpgate_toy_sum_f32")));
}

}  // namespace
}  // namespace ulpgate::toys
