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

}  // namespace
}  // namespace ulpgate::toys
