// Errors are counted as each measure says, and an outcome cannot drop out unseen.
#include <gmock/gmock.h>

#include <cstring>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/request.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

double error_in_ulps(Format format, double got, double exact) {
  std::array wanted{Wanted{exact}};
  ulps().set_scales(format, wanted);
  return std::abs(signed_error(format, got, wanted[0]));
}

TEST(Score, InfinityIsRightFromHalfAStepPastTheLargestNumber) {
  EXPECT_EQ(error_in_ulps(Format::f16, HUGE_VAL, 65'520), 0);
  EXPECT_EQ(error_in_ulps(Format::f16, HUGE_VAL, 65'504), 0.5);
  EXPECT_EQ(error_in_ulps(Format::f16, HUGE_VAL, 30'000), HUGE_VAL);
  EXPECT_EQ(error_in_ulps(Format::f16, -HUGE_VAL, 1e9), HUGE_VAL);
  EXPECT_EQ(error_in_ulps(Format::f16, 65'504, HUGE_VAL), HUGE_VAL);
}

TEST(Score, NanMatchesOnlyNan) {
  EXPECT_EQ(error_in_ulps(Format::f32, NAN, 1), HUGE_VAL);
  EXPECT_EQ(error_in_ulps(Format::f32, NAN, HUGE_VAL), HUGE_VAL);
  EXPECT_EQ(error_in_ulps(Format::f32, HUGE_VAL, NAN), HUGE_VAL);
  EXPECT_EQ(error_in_ulps(Format::f32, -NAN, NAN), 0);
}

TEST(Score, E4m3MaySaturateOrGiveNan) {
  EXPECT_EQ(error_in_ulps(Format::e4m3, 448, 1000), 0);
  EXPECT_EQ(error_in_ulps(Format::e4m3, NAN, 1000), 0);
  EXPECT_GT(error_in_ulps(Format::e4m3, -448, 1000), 8);
  EXPECT_EQ(error_in_ulps(Format::e4m3, NAN, 100), HUGE_VAL);
}

TEST(Score, E5m2MaySaturateOrOverflow) {
  for (const double exact : {60'000.0, 1e9, HUGE_VAL})
    EXPECT_EQ(error_in_ulps(Format::e5m2, -57'344, -exact), 0);
  EXPECT_EQ(error_in_ulps(Format::e5m2, HUGE_VAL, 1e9), 0);
  for (const double got : {49'152.0, -57'344.0, double{NAN}})
    EXPECT_EQ(error_in_ulps(Format::e5m2, got, HUGE_VAL), HUGE_VAL);
  EXPECT_EQ(error_in_ulps(Format::e5m2, 57'344, NAN), HUGE_VAL);
}

TEST(Score, AToleranceThatZerosWouldMeetIsNoPass) {
  Operation op = catalog().operation("array.add", Format::f32);
  const Kernel& right = catalog().find_backend("good")->kernels.at(op.key());
  op.budget.of = [](Item in) { return in[ArrayId{1}][0] != 0 ? 1e9 : 1; };
  const Result partly = judge_here(op, right);
  EXPECT_EQ(partly.status, Status::pass);
  EXPECT_EQ(partly.regions.at(1).coverage, Coverage::untested);
  op.budget = at_most(1e9);
  const Result wholly = judge_here(op, right);
  EXPECT_EQ(wholly.status, Status::inconclusive);
  EXPECT_THAT(wholly.reason, testing::HasSubstr("zeros would pass on 'ordinary'"));
}

// Each part is 0.8 of the budget off, and only their modulus is past it.
TEST(Score, AZeroInAComplexValueIsNoFaultOfSign) {
  Operation op = catalog().operation("array.pair", Format::f32);
  op.measure = of_complex_numbers(relative_to("1"));
  op.references.assign(2, [](Item, std::span<Wanted> wanted) {
    std::ranges::fill(wanted, Wanted{.high = 0.8 * epsilon(Format::f32), .scale = 1});
    return true;
  });
  const Kernel zeros = make_kernel(+[](std::size_t n, const float*, float* re, float* im) {
    for (float* part : {re, im}) std::fill_n(part, n, 0.0F);
  });
  EXPECT_EQ(judge_here(op, zeros).findings.at(0).kind, "accuracy");
}

TEST(Score, AnOutputThatIsNotWrittenShowsInEveryType) {
  for (const Operation* op : catalog().select({"array.narrow", "array.product"})) {
    const Result result = judge_here(*op, {[](const Arguments&) { return 0; }}, {},
                                     {.effort = Effort::quick, .mode = Mode::first_fault});
    EXPECT_EQ(result.findings.at(0).kind, "unwritten") << op->key();
  }
}

// A wild kernel can write anything into the memory that it shares with the gate.
TEST(Outcome, NotesThatWereOverwrittenAreAFinding) {
  const Operation& op = catalog().operation("toy.scale", Format::f64);
  const CallRequest request = make_request(op, {}, blank_call(op, 3));
  const std::vector<std::byte> payload(PayloadLayout(request).bytes());
  for (const int byte : {0x00, 0x01, 0x7f, 0xff}) {
    CallNotes notes;
    std::memset(static_cast<void*>(&notes), byte, sizeof notes);
    EXPECT_THAT(
        read_outcome(op, {}, blank_call(op, 3), request, notes, payload, {}).faults,
        testing::Contains(testing::Field(&Fault::detail, testing::HasSubstr("the gate's own notes"))));
  }
}

}  // namespace
}  // namespace ulpgate::toys
