// A declaration's 64-bit integer inputs are tried with all their bits.
#include <gmock/gmock.h>

#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

constexpr ArrayId tick{0};
constexpr ArrayId next_tick{1};

template <class Formula>
Operation successor(Formula formula, double largest = 0x1p62) {
  Operation op("successor", Format::f64);
  op.input("tick", {}, Element::i64);
  op.output("next", {}, Element::i64);
  set_screened_reference<Cancellation::harmless>(op, formula);
  op.logarithmic_region("every size", tick, 1, largest);
  op.cases = 800;
  return op;
}

const auto reads_all_bits = []<class Real>(Item in, Answer<Real> out) {
  out[next_tick][0] = Real(in.exact(tick)[0]) + 1;
};
const auto reads_doubles = []<class Real>(Item in, Answer<Real> out) {
  out[next_tick][0] = Real(in[tick][0]) + 1;
};

template <class Through, int Step = 1>
void advance(std::size_t n, const std::int64_t* ticks, std::int64_t* next) {
  for (std::size_t i = 0; i < n; ++i)
    next[i] = static_cast<std::int64_t>(static_cast<Through>(ticks[i])) + Step;
}

TEST(LowBits, AKernelThatReadsThroughADoubleFails) {
  EXPECT_EQ(judge_here(successor(reads_all_bits), make_kernel(advance<std::int64_t>)).status, Status::pass);
  EXPECT_EQ(judge_here(successor(reads_all_bits), make_kernel(advance<double>)).status, Status::fail);
}

TEST(LowBits, AReferenceThatReadsDoublesVouchesForNoLargeInput) {
  for (const Kernel& kernel : {make_kernel(advance<std::int64_t>), make_kernel(advance<double>)}) {
    const Result result = judge_here(successor(reads_doubles), kernel);
    EXPECT_EQ(result.status, Status::inconclusive);
    EXPECT_THAT(result.untried, testing::HasSubstr("in.exact(x)"));
  }
  EXPECT_EQ(judge_here(successor(reads_doubles), make_kernel(advance<std::int64_t, 2>)).status, Status::fail);
  EXPECT_EQ(judge_here(successor(reads_doubles, 0x1p52), make_kernel(advance<double>)).status, Status::pass);
}

// Right, but for the inputs that `is_wrong` picks.
Status status_if_wrong_for(const Operation& op, bool (*is_wrong)(std::int64_t)) {
  const auto kernel = [is_wrong](const Arguments& arguments) {
    for (std::size_t i = 0; i < arguments.count(); ++i) {
      const std::int64_t value = arguments.get<std::int64_t>(tick)[i];
      arguments.get<std::int64_t>(next_tick)[i] = is_wrong(value) ? 0 : value / 2;
    }
    return 0;
  };
  return judge_here(op, {kernel}, {}, {.effort = Effort::quick, .mode = Mode::count}).status;
}

Operation halving() {
  Operation op = successor(reads_all_bits);
  set_reference<Cancellation::harmless>(op, []<class Real>(Item in, Answer<Real> out) {
    out[next_tick][0] = trunc(Real(in.exact(tick)[0]) / 2);
  });
  return op;
}

TEST(LowBits, ReachBothNeighboursOfACutoffAndTheEndOfTheType) {
  Operation op = halving();
  op.special_values_region("special", tick);
  op.cutoff(tick, 0x1p60);
  op.cases = 24'000;
  EXPECT_EQ(status_if_wrong_for(op, [](std::int64_t) { return false; }), Status::pass);
  EXPECT_EQ(status_if_wrong_for(op, [](std::int64_t x) { return x == (1L << 60) + 1; }), Status::fail);
  EXPECT_EQ(status_if_wrong_for(op, [](std::int64_t x) { return x == (1L << 60) - 1; }), Status::fail);
  EXPECT_EQ(status_if_wrong_for(op, [](std::int64_t x) { return x == INT64_MAX; }), Status::fail);
}

TEST(LowBits, StayWithinADomainThatReadsDoubles) {
  Operation op = halving();
  op.domain.contains = [](Item in) { return in[tick][0] >= 1e18; };
  op.regions.clear();
  op.uniform_region("at the end", tick, 1e18, 1e18 + 1024);
  EXPECT_EQ(status_if_wrong_for(op, [](std::int64_t x) { return x < 1'000'000'000'000'000'000; }),
            Status::pass);
  EXPECT_EQ(status_if_wrong_for(op, [](std::int64_t x) { return x % 2 == 1; }), Status::fail);
}

template <class Compared>
void larger(std::size_t n, const std::int64_t* a, const std::int64_t* b, std::int64_t* y) {
  for (std::size_t i = 0; i < n; ++i)
    y[i] = static_cast<Compared>(a[i]) > static_cast<Compared>(b[i]) ? a[i] : b[i];
}

TEST(LowBits, AComparisonThroughDoublesFails) {
  Operation op("larger", Format::f64);
  const ArrayId a = op.input("a", {}, Element::i64);
  const ArrayId b = op.input("b", {}, Element::i64);
  const ArrayId y = op.output("y", {}, Element::i64);
  set_reference<Cancellation::harmless>(op, [=]<class Real>(Item in, Answer<Real> out) {
    out[y][0] = Real(std::max(in.exact(a)[0], in.exact(b)[0]));
  });
  op.logarithmic_region("a of every size", a, 1, 0x1p62);
  op.logarithmic_region("both of every size", b, 1, 0x1p62);
  op.cases = 800;
  EXPECT_EQ(judge_here(op, make_kernel(larger<std::int64_t>)).status, Status::pass);
  EXPECT_EQ(judge_here(op, make_kernel(larger<double>)).status, Status::fail);
}

template <class Through, class Output>
void square(std::size_t n, const std::int64_t* x, Output* y) {
  for (std::size_t i = 0; i < n; ++i)
    y[i] = static_cast<Output>(static_cast<Through>(x[i]) * static_cast<Through>(x[i]));
}

Operation squaring(Format format, Element output) {
  Operation op("square", format);
  op.input("x", {}, Element::i64);
  op.output("y", {}, output);
  set_screened_reference<Cancellation::harmless>(op, []<class Real>(Item in, Answer<Real> out) {
    out[next_tick][0] = Real(in[tick][0]) * Real(in[tick][0]);
  });
  op.uniform_region("about the root of 2^53", tick, 9e7, 9.51e7);
  op.cases = 800;
  return op;
}

TEST(OutputTypes, AScreenHasAsManyDigitsAsAWideInteger) {
  const Operation op = squaring(Format::f32, Element::i64);
  EXPECT_EQ(judge_here(op, make_kernel(square<std::int64_t, std::int64_t>)).status, Status::pass);
  EXPECT_EQ(judge_here(op, make_kernel(square<double, std::int64_t>)).status, Status::fail);
}

TEST(OutputTypes, AFloatOfAnOperationInDoublesCountsInItsOwnUlps) {
  EXPECT_EQ(judge_here(squaring(Format::f64, Element::f32), make_kernel(square<double, float>)).status,
            Status::pass);
}

}  // namespace
}  // namespace ulpgate::toys
