// What the gate promises, as properties of generated operations and kernels.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

#include <ulpgate/engine/testing/toys.hpp>
#include <ulpgate/reports/record/message.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate::toys {
namespace {

constexpr ArrayId toy_x{0};
constexpr ArrayId toy_y{1};

// y = factor * x for each value, or the sum of those over the items.
struct Toy {
  Format format = Format::f32;
  Element input = Element::f32;
  bool sums = false;
  bool has_rows = false;
  bool is_strided = false;
  bool is_strict = false;
  double factor = 1;
  Contract contract;
  std::uint64_t seed = 1;
};

enum class Flaw { none, in_a_lane, on_large_values, in_long_calls, refuses_all };

Toy any_toy() {
  Toy toy{.format = *rc::gen::element(Format::f32, Format::f16, Format::bf16, Format::e4m3, Format::e5m2),
          .input = *rc::gen::element(Element::f64, Element::f32, Element::bf16, Element::e4m3, Element::i8),
          .sums = *rc::gen::arbitrary<bool>(),
          .has_rows = *rc::gen::arbitrary<bool>(),
          .is_strided = *rc::gen::arbitrary<bool>(),
          .is_strict = *rc::gen::arbitrary<bool>(),
          .factor = *rc::gen::element(1.0, -3.0, 0.375, 100.0),
          .contract = {.alignment = *rc::gen::element<std::size_t>(0, 16, 256),
                       .padding = *rc::gen::element<std::size_t>(1, 3, 16),
                       .padding_value = *rc::gen::element<double>(0, 1, NAN),
                       .negative_strides = *rc::gen::arbitrary<bool>(),
                       .invariant = *rc::gen::arbitrary<bool>()},
          .seed = *rc::gen::arbitrary<std::uint64_t>()};
  // A key that cannot apply is refused.
  toy.contract.negative_strides &= toy.is_strided;
  toy.contract.invariant &= !toy.sums;
  if (toy.contract.padding == 1) toy.contract.padding_value = 0;
  // A long sum would overflow the others, and so hide every flaw.
  if (toy.sums) toy.format = toy.format == Format::f32 ? Format::f32 : Format::bf16;
  return toy;
}

Operation declare(const Toy& toy) {
  Operation op("toy", toy.format, toy.sums ? Kind::reduction : Kind::map);
  op.items("n", 0, 300);
  const ArrayShape shape = toy.has_rows ? ArrayShape{op.size("cols", 1, 5)} : ArrayShape{};
  op.input("x", shape, toy.input);
  op.output("y", shape);
  if (toy.is_strided) op.strided(toy_x);
  // Two doubles hold the product exactly, so there is no precision to raise.
  op.references.assign(2, [factor = toy.factor](Item in, std::span<Wanted> wanted) {
    for (std::size_t j = 0; j < wanted.size(); ++j) {
      // The gate also asks with the processor rounding upwards, where an overflow may stay finite.
      const bool overflows = std::abs(in[toy_x][j]) > std::numeric_limits<double>::max() / std::abs(factor);
      wanted[j].high = factor * in[toy_x][j] * (overflows ? HUGE_VAL : 1);
      wanted[j].low = std::isfinite(wanted[j].high) ? std::fma(factor, in[toy_x][j], -wanted[j].high) : 0;
    }
    return true;
  });
  op.measure = toy.is_strict && !toy.sums ? strict_ulps() : ulps();
  op.budget = at_most(0.501);
  op.uniform_region("ordinary", toy_x, 1, 3);
  op.uniform_region("large", toy_x, 3, 4);
  if (toy.sums)
    op.domain.contains = [](Item in) {
      return 0 <= std::ranges::min(in[toy_x]) && std::ranges::max(in[toy_x]) <= 4;
    };
  if (!toy.sums) op.logarithmic_region("wide", toy_x, 4, 120);
  if (!toy.sums) op.special_values_region("special", toy_x);
  if (!toy.sums && is_floating(toy.input)) op.admit(toy_x, {NAN});
  op.cases = 80;
  return op;
}

Kernel kernel_of(const Toy& toy, Flaw flaw) {
  return {[=](const Arguments& call) {
    const std::size_t cols = toy.has_rows ? call.sizes[1] : 1;
    std::vector<double> results(toy.sums ? cols : call.count() * cols);
    std::vector<double> row(cols);
    for (std::size_t i = 0; i < call.count(); ++i) {
      const auto step = toy.is_strided ? call.stride(toy_x) : static_cast<std::int64_t>(cols);
      load_elements(toy.input,
                    call.get<std::byte>(toy_x) + step * static_cast<std::int64_t>(i * size_of(toy.input)),
                    row);
      for (std::size_t j = 0; j < cols; ++j) {
        const bool is_wrong = (flaw == Flaw::in_a_lane && i % 4 == 1) ||
                              (flaw == Flaw::on_large_values && row[j] > 3) ||
                              (flaw == Flaw::in_long_calls && call.count() > 100);
        const double product = (is_wrong ? -toy.factor : toy.factor) * row[j];
        toy.sums ? results[j] += product : results[i * cols + j] = product;
      }
    }
    store_elements(working_element(toy.format), results, call.get<void>(toy_y));
    return flaw == Flaw::refuses_all ? 1 : 0;
  }};
}

ulpgate::Run run_of(const Toy& toy, const Operation& op, Flaw flaw, const VerifyOptions& options = {}) {
  Catalog own;
  own.add("mine", op, kernel_of(toy, flaw));
  own.backend("mine").contract = toy.contract;
  Runners runners;
  runners.push_back(open_local_runner(own, "mine"));
  ulpgate::Run run{{.shard = options.shard, .shards = options.shards}};
  verify(Sweep(op, toy.seed, Effort::quick), runners, options, run);
  conclude(run);
  return run;
}

// Each case is a whole sweep, so the usual hundred are too many.
void check(int cases, const std::function<void()>& property) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.maxSuccess = cases;
  const rc::detail::TestResult result =
      rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata(), parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

TEST(Promises, ARightKernelPasses) {
  check(40, [] {
    const Toy toy = any_toy();
    const Result result = run_of(toy, declare(toy), Flaw::none).report.results.at(0);
    for (const Finding& finding : result.findings) RC_FAIL(finding.detail);
    RC_ASSERT(result.reason == "");
    RC_ASSERT(result.status == Status::pass);
  });
}

TEST(Promises, AFlawIsFoundAndShardsMergeToTheWhole) {
  check(6, [] {
    const Toy toy = any_toy();
    const Operation op = declare(toy);
    const Flaw flaw = *rc::gen::element(Flaw::in_a_lane, Flaw::on_large_values, Flaw::in_long_calls);
    const int shards = *rc::gen::element(2, 3, 7);
    std::vector<ulpgate::Run> parts;
    for (int shard = shards; shard > 0; --shard)
      parts.push_back(run_of(toy, op, flaw, {.shard = shard, .shards = shards, .threads = 2}));
    ulpgate::Run merged = merge_shards(parts, std::vector<std::string>(parts.size()));
    conclude(merged);
    const Report whole = run_of(toy, op, flaw, {.threads = 1}).report;
    RC_ASSERT(whole.verdict == Status::fail);
    RC_ASSERT(bool{to_message(merged.report.results) == to_message(whole.results)});
  });
}

enum class Gap { unreached_region, unsettled_reference, wide_budget, nothing_judged, abandoned };

TEST(Promises, NoBaselineOrWaiverExcusesAnIncompleteSweep) {
  check(25, [] {
    const Toy toy = any_toy();
    Operation op = declare(toy);
    const Gap gap = *rc::gen::element(Gap::unreached_region, Gap::unsettled_reference, Gap::wide_budget,
                                      Gap::nothing_judged, Gap::abandoned);
    Flaw flaw = gap == Gap::abandoned ? Flaw::in_long_calls : *rc::gen::element(Flaw::none, Flaw::in_a_lane);
    if (gap == Gap::nothing_judged) flaw = Flaw::refuses_all;
    if (gap == Gap::wide_budget) op.budget = at_most(1e12);
    if (gap == Gap::unsettled_reference) op.references[1] = [](Item, std::span<Wanted>) { return true; };
    if (gap == Gap::unreached_region)
      op.regions.push_back({"nowhere", [](Random&, Draft) {}, [](Item) { return false; }});
    ulpgate::Run run =
        run_of(toy, op, flaw, {.mode = gap == Gap::abandoned ? Mode::first_fault : Mode::full});
    const Report before = run.report;
    if (*rc::gen::arbitrary<bool>())
      run.report.waivers = {{.operation = "toy", .reason = "all", .ceiling = HUGE_VAL}};
    conclude(run);
    RC_ASSERT(run.report.verdict != Status::pass);
    compare_with_baseline(run.report, before, "itself", 2);
    RC_ASSERT(run.report.verdict == Status::inconclusive);
  });
}

}  // namespace
}  // namespace ulpgate::toys
