// A known finding excuses only itself.
#include <gmock/gmock.h>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/testing/toys.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate::toys {
namespace {

using IsWrong = bool (*)(std::size_t item, std::size_t n);

Status against(Report now, const Report& before) {
  compare_with_baseline(now, before, "before", 2);
  return now.verdict;
}

const Operation& add() { return catalog().operation("array.add", Format::f32); }

Catalog zeroing(IsWrong is_wrong) {
  Catalog own;
  own.add("mine", add(), {[=](const Arguments& arguments) {
            auto* y = arguments.get<float>(ArrayId{1});
            for (std::size_t i = 0; i < arguments.count(); ++i)
              y[i] = is_wrong(i, arguments.count()) ? 0 : y[i] + arguments.get<float>(ArrayId{0})[i];
            return 0;
          }});
  return own;
}

Report swept(IsWrong is_wrong) { return judge_here(zeroing(is_wrong), "array.add"); }

Report on_input(double value, IsWrong is_wrong) {
  const Catalog own = zeroing(is_wrong);
  Runners runners;
  runners.push_back(open_local_runner(own, "mine"));
  Call call = blank_call(add(), 1);
  call[ArrayId{0}] = {value};
  ulpgate::Run run;
  verify(Sweep(add(), {call}), runners, {}, run);
  conclude(run);
  return run.report;
}

Report with_plugin(const char* fault) {
  setenv("FAULT", fault, 1);
  return {.verdict = Status::fail, .results = {judge("toy.scale", {"plugin", HOSTILE_PLUGIN})}};
}

bool always(std::size_t, std::size_t) { return true; }
bool never(std::size_t, std::size_t) { return false; }

TEST(Baseline, ExcusesAFaultThatStaysOrShrinks) {
  const IsWrong from_50 = [](std::size_t, std::size_t n) { return n >= 50; };
  EXPECT_EQ(against(swept(from_50), swept(from_50)), Status::pass);
  EXPECT_EQ(against(swept(from_50), swept(always)), Status::pass);
  EXPECT_EQ(against(swept(from_50), swept(never)), Status::fail);
}

TEST(Baseline, DoesNotExcuseAFaultThatSpreadsOrMoves) {
  const Report before = swept([](std::size_t, std::size_t n) { return n >= 50; });
  EXPECT_EQ(against(swept(always), before), Status::fail);
  EXPECT_EQ(against(swept([](std::size_t, std::size_t n) { return n >= 49; }), before), Status::fail);
  // Fewer failures than before, and one of them is new.
  EXPECT_EQ(against(swept([](std::size_t, std::size_t n) { return n >= 1000 || n == 7; }), before),
            Status::fail);
}

TEST(Baseline, DoesNotExcuseOtherInputs) {
  EXPECT_EQ(against(on_input(3, always), on_input(3, always)), Status::pass);
  EXPECT_EQ(against(on_input(3, always), on_input(3.5, always)), Status::fail);
  EXPECT_NE(against(on_input(3, always), swept(never)), Status::pass);
  EXPECT_NE(against(on_input(3, always), swept(always)), Status::pass);
}

TEST(Baseline, DoesNotExcuseANewCrashBehindAnOldOne) {
  const Report before = with_plugin("crash");
  Report same = before;
  same.results[0].reason.clear();
  ASSERT_EQ(against(same, before), Status::pass);
  Report now = with_plugin("crash dies-from-16");
  now.results[0].reason.clear();
  EXPECT_EQ(against(now, before), Status::fail);
}

TEST(Baseline, DoesNotExcuseASweepThatJudgedNothing) {
  Catalog own;
  own.add("mine", add(), {[](const Arguments&) { return 1; }});
  const Report report = judge_here(own, "array.add");
  EXPECT_EQ(report.results.at(0).reason, "no case was judged");
  EXPECT_EQ(against(report, report), Status::inconclusive);
}

}  // namespace
}  // namespace ulpgate::toys
