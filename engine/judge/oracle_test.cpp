// Declarations as a newcomer writes them, slips included, and IEEE 754's corners.
#include <gmock/gmock.h>

#include <numbers>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/engine/judge/oracle.hpp>
#include <ulpgate/engine/search/hunt.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr ArrayId x{0};
constexpr ArrayId y{1};

Operation unary(Format format) {
  Operation op("f", format);
  op.input("x");
  op.output("y");
  op.budget = at_most(2);
  op.cases = 80;
  return op;
}

template <class T>
Kernel each(T (*function)(T)) {
  return {[function](const Arguments& arguments) {
    std::transform(arguments.get<T>(x), arguments.get<T>(x) + arguments.count(), arguments.get<T>(y),
                   function);
    return 0;
  }};
}

// The first finding of a kind, which must also show in its case file.
Finding replayed(const Operation& op, const Kernel& kernel, const std::string& kind) {
  Catalog own;
  own.add("mine", op, kernel);
  Finding finding = finding_of(judge_here(own, op.key()).results.at(0), kind);
  Runners runners;
  runners.push_back(open_local_runner(own, "mine"));
  EXPECT_EQ(replay(finding, op, runners).findings.at(0).kind, kind);
  EXPECT_EQ(finding.n, 1U);
  return finding;
}

TEST(Reference, ABudgetOfZeroAsksForEquality) {
  Operation op = unary(Format::f32);
  set_reference(op, []<class Real>(Item in, Answer<Real> out) { out[y][0] = abs(Real(in[x][0])); });
  op.measure = exact();
  op.budget = at_most(0);
  op.uniform_region("ordinary", x, -1, 1);
  EXPECT_EQ(judge_here(op, each<float>([](float v) { return std::abs(v); })).status, Status::pass);
  replayed(op, each<float>([](float v) { return std::nextafter(std::abs(v), 2.0F); }), "accuracy");
}

Operation scan(bool has_an_output_an_item) {
  Operation op("scan", Format::f32, Kind::whole_array);
  op.input("x");
  op.output("y", has_an_output_an_item ? ArrayShape{op.items()} : ArrayShape{});
  set_reference<Cancellation::harmless>(op, []<class Real>(Item in, Answer<Real> out) {
    Real sum = 0;
    for (std::size_t i = 0; i < in[x].size(); ++i) out[y][i] = sum += in[x][i];
  });
  op.uniform_region("ordinary", x, 0, 1);
  op.cases = 80;
  return op;
}

void running_sums(std::size_t n, const float* values, float* sums) {
  double sum = 0;
  for (std::size_t i = 0; i < n; ++i) sums[i] = static_cast<float>(sum += values[i]);
}

TEST(Reference, OneThatLeavesItsArrayIsToldHowToDeclareIt) {
  EXPECT_THAT([] { judge_here(scan(false), make_kernel(running_sums)); },
              testing::ThrowsMessage<InputError>(HasSubstr("output(name, {op.items()})")));
  EXPECT_EQ(judge_here(scan(true), make_kernel(running_sums)).status, Status::pass);
}

TEST(Reference, RisesUntilCancellationHasSettled) {
  Operation op = unary(Format::f64);
  set_reference(op, []<class Real>(Item in, Answer<Real> out) { out[y][0] = exp(Real(in[x][0])) - 1; });
  op.logarithmic_region("tiny", x, 1e-300, 1e-150);
  Catalog own;
  own.add("libm", op, each<double>([](double v) { return std::expm1(v); }));
  own.add("naive", op, each<double>([](double v) { return std::exp(v) - 1; }));
  const Report report = judge_here(own, "f");
  EXPECT_EQ(result_of(report, "libm").status, Status::pass);
  EXPECT_EQ(result_of(report, "naive").status, Status::fail);
}

TEST(Reference, AScreenThatWasCorrectedIsNoFailure) {
  Operation op = unary(Format::f32);
  set_screened_reference(op, []<class Real>(Item in, Answer<Real> out) {
    using std::sqrt;
    out[y][0] = sqrt(Real(1) + in[x][0]) - 1;
  });
  op.domain = {.contains = [](Item in) { return in[x][0] >= 1e-20; }};
  op.logarithmic_region("small", x, 1e-20, 1);
  Catalog own;
  own.add("stable", op,
          each<float>([](float v) { return static_cast<float>(v / (std::sqrt(1.0 + v) + 1)); }));
  const Result result = judge_here(own, "f").results.at(0);
  EXPECT_EQ(result.status, Status::pass) << result.reason;
  EXPECT_LE(result.worst_error, 0.51);
  const Hunted hunted = hunt(op, *open_local_runner(own, "stable"), {.seconds = 0.2});
  EXPECT_THAT(hunted.result.findings, testing::IsEmpty());
  EXPECT_TRUE(hunted.result.worst_confirmed);
}

TEST(Reference, OneThatAddsInDoubleIsNeverAPass) {
  Operation op = unary(Format::f64);
  set_reference(op, []<class Real>(Item in, Answer<Real> out) { out[y][0] = log(Real(1 + in[x][0])); });
  op.uniform_region("small", x, 0, 1e-12);
  const Result result = judge_here(op, each<double>([](double v) { return std::log(1 + v); }));
  EXPECT_EQ(result.status, Status::inconclusive);
  EXPECT_THAT(result.reason, HasSubstr("arithmetic in double"));
}

void expect_doubt_of_the_reference(const Result& result) {
  EXPECT_EQ(result.status, Status::inconclusive);
  EXPECT_THAT(result.reason, HasSubstr("the reference"));
  EXPECT_THAT(result.findings, testing::IsEmpty());
}

// Near 1, the sine of the double nearest to pi is far from that of pi.
double sin_pi(double v) { return static_cast<double>(std::sin(std::numbers::pi_v<long double> * (1 - v))); }
double sin_of_product(double v) { return static_cast<double>(sin(Wide(M_PI) * v)); }

template <class Formula>
Result judge_sin_pi(Formula formula, double (*kernel)(double)) {
  Operation op = unary(Format::f64);
  set_reference<Cancellation::harmless>(op, formula);
  op.domain.contains = [](Item in) { return in[x][0] >= 0.5 && in[x][0] < 1; };
  op.uniform_region("ordinary", x, 0.5, 1);
  return judge_here(op, each(kernel));
}

TEST(Reference, OneThatHoldsPiAsADoubleNeitherBlamesNorPasses) {
  const auto with_double = []<class Real>(Item in, Answer<Real> out) {
    out[y][0] = sin(M_PI * Real(in[x][0]));
  };
  const auto keeping_double = []<class Real>(Item in, Answer<Real> out) {
    static const Real pi = M_PI;
    out[y][0] = sin(pi * in[x][0]);
  };
  for (const auto kernel : {sin_pi, sin_of_product}) {
    expect_doubt_of_the_reference(judge_sin_pi(with_double, kernel));
    expect_doubt_of_the_reference(judge_sin_pi(keeping_double, kernel));
  }
  const auto exact = []<class Real>(Item in, Answer<Real> out) {
    out[y][0] = sin(acos(Real(-1)) * in[x][0]);
  };
  EXPECT_EQ(judge_sin_pi(exact, sin_pi).status, Status::pass);
  EXPECT_EQ(judge_sin_pi(exact, sin_of_product).status, Status::fail);
}

// glibc's cos rounds to nearest in every mode. For a tiny x it gives 1, which does not look rounded.
TEST(Reference, OneThatCallsTheCLibraryNeitherBlamesNorPasses) {
  Operation op = unary(Format::f32);
  set_reference<Cancellation::harmless>(
      op, []<class Real>(Item in, Answer<Real> out) { out[y][0] = 1 - Real(std::cos(in[x][0])); });
  op.uniform_region("ordinary", x, 1, 2);
  op.logarithmic_region("tiny", x, 1e-15, 1e-10);
  expect_doubt_of_the_reference(judge_here(
      op, each<float>([](float v) { return static_cast<float>(2 * std::pow(std::sin(v / 2.0), 2)); })));
  expect_doubt_of_the_reference(
      judge_here(op, each<float>([](float v) { return static_cast<float>(1 - std::cos(double{v})); })));
}

TEST(Reference, DoublesThatAreMeantOrHarmlessLeaveTheVerdict) {
  Operation wide = unary(Format::f64);
  set_reference<Cancellation::harmless>(
      wide, []<class Real>(Item in, Answer<Real> out) { out[y][0] = Real(-in[x][0] / 2) * 0.1; });
  wide.uniform_region("ordinary", x, 1, 2);
  EXPECT_EQ(judge_here(wide, each<double>([](double v) { return v * -0.05; })).status, Status::pass);
  EXPECT_EQ(judge_here(wide, each<double>([](double v) { return v * -0.05000001; })).status, Status::fail);
  Operation narrow = unary(Format::f32);
  set_reference<Cancellation::harmless>(
      narrow, []<class Real>(Item in, Answer<Real> out) { out[y][0] = Real(in[x][0]) * M_PI; });
  narrow.uniform_region("ordinary", x, 1, 2);
  EXPECT_EQ(judge_here(narrow, each<float>([](float v) { return static_cast<float>(v * M_PI); })).status,
            Status::pass);
  EXPECT_EQ(judge_here(narrow, each<float>([](float v) { return v * 3.1416F; })).status, Status::fail);
}

Operation exponential(bool is_strict) {
  Operation op = unary(Format::f32);
  set_reference(op, []<class Real>(Item in, Answer<Real> out) { out[y][0] = exp(Real(in[x][0])); });
  op.uniform_region("ordinary", x, -10, 10);
  op.uniform_region("overflow and underflow", x, -1000, 1000);
  if (!is_strict) return op;
  op.regions.pop_back();
  op.measure = strict_ulps();
  op.admit(x, {NAN, HUGE_VAL, -HUGE_VAL});
  return op;
}

float libm(float v) { return std::exp(v); }
float flushes(float v) { return libm(v) < 0x1p-126F ? 0 : libm(v); }
float goes_negative(float v) { return libm(v) < 0x1p-126F ? -0x1p-128F : libm(v); }
float swallows_nan(float v) { return libm(std::fmin(std::fmax(v, -104.0F), 89.0F)); }
float saturates(float v) { return std::min(libm(v), 0x1.fffffep127F); }

TEST(Ieee, ARightOverflowPassesAndOnlyTheStrictMeasureLooksCloser) {
  const Operation op = exponential(false);
  for (const auto kernel : {libm, flushes, swallows_nan})
    EXPECT_EQ(judge_here(op, each(kernel)).status, Status::pass);
  // Just under its cut-off, this one is off by more than the smallest normal number.
  EXPECT_EQ(finding_of(judge_here(op, each(goes_negative)), "accuracy").region, found_region);
  EXPECT_EQ(judge_here(op, each(saturates)).status, Status::fail);
}

// No declared region has a subnormal result.
TEST(Ieee, TheStrictMeasureFindsAndJudgesTheEndsOfTheRange) {
  const Operation op = exponential(true);
  EXPECT_EQ(judge_here(op, each(libm)).status, Status::pass);
  EXPECT_EQ(replayed(op, each(flushes), "accuracy").region, "ends of the range");
  EXPECT_THAT(replayed(op, each(goes_negative), "accuracy").detail, HasSubstr("got -2.9"));
  EXPECT_THAT(replayed(op, each(swallows_nan), "not-finite").input, ElementsAre("x = nan"));
}

TEST(Ieee, AContractToFlushExcusesOnlyThat) {
  const Operation op = exponential(true);
  const Contract flushing{.flushes_subnormals = true};
  for (const auto kernel : {libm, flushes})
    EXPECT_EQ(judge_here(op, each(kernel), flushing).status, Status::pass);
  const auto flushes_early = +[](float v) { return libm(v) < 0x1.01p-126F ? 0 : libm(v); };
  for (const auto kernel : {goes_negative, flushes_early})
    EXPECT_EQ(judge_here(op, each(kernel), flushing).status, Status::fail);
}

TEST(Ieee, ZerosHaveSignsAndInputsMayBeFlushed) {
  Operation op = unary(Format::f32);
  set_reference<Cancellation::harmless>(
      op, []<class Real>(Item in, Answer<Real> out) { out[y][0] = Real(in[x][0]) * 0x1p60; });
  op.uniform_region("ordinary", x, -1, 1);
  op.special_values_region("special", x);
  const Kernel adds_zero = each<float>([](float v) { return v * 0x1p60F + 0.0F; });
  const Kernel flushing =
      each<float>([](float v) { return std::abs(v) < 0x1p-126F ? std::copysign(0.0F, v) : v * 0x1p60F; });
  EXPECT_EQ(judge_here(op, adds_zero).status, Status::pass);
  op.measure = strict_ulps();
  EXPECT_THAT(replayed(op, adds_zero, "sign").input, ElementsAre("x = -0"));
  EXPECT_EQ(judge_here(op, flushing).status, Status::fail);
  EXPECT_EQ(judge_here(op, flushing, {.flushes_subnormals = true}).status, Status::pass);
}

template <bool Scales>
void hypotenuse(std::size_t n, const float* a, const float* b, float* h) {
  for (std::size_t i = 0; i < n; ++i) {
    const double larger = std::max(std::abs(a[i]), std::abs(b[i]));
    h[i] = static_cast<float>(Scales ? larger * std::hypot(a[i] / larger, b[i] / larger)
                                     : std::hypot(a[i], b[i]));
  }
}

TEST(Ieee, SpecialValuesAreCrossed) {
  Operation op("hypot", Format::f32);
  const ArrayId a = op.input("a");
  const ArrayId b = op.input("b");
  const ArrayId h = op.output("h");
  set_reference<Cancellation::harmless>(
      op, [=]<class Real>(Item in, Answer<Real> out) { out[h][0] = hypot(Real(in[a][0]), Real(in[b][0])); });
  op.pattern_regions({a, b});
  op.regions.resize(1);
  op.special_values_region("a special", a);
  op.special_values_region("b special", b);
  op.cases = 80;
  EXPECT_EQ(judge_here(op, make_kernel(hypotenuse<false>)).status, Status::pass);
  const Finding finding = replayed(op, make_kernel(hypotenuse<true>), "not-finite");
  EXPECT_EQ(finding.region, "special values crossed");
  EXPECT_THAT(finding.input, ElementsAre("a = 0", "b = 0"));
}

// The hash multiplies the bits of each value in turn, so the second value can undo what the first changed.
TEST(Oracle, TellsItemsWithOneHashApart) {
  Operation op("first", Format::f64);
  op.input("x", {2});
  op.output("y");
  op.references.assign(2, [](Item in, std::span<Wanted> wanted) {
    wanted[0].high = in[x][0];
    return true;
  });
  const auto state_after = [](double value) {
    return std::rotl(std::bit_cast<std::uint64_t>(value) * 0x9e3779b97f4a7c15U, 29) + 1;
  };
  Call call = blank_call(op, 2);
  call[x] = {1, 0, 3, std::bit_cast<double>(state_after(1) ^ state_after(3))};
  ASSERT_EQ(fingerprint(op, Item(call, 0), Scope::item, 0), fingerprint(op, Item(call, 1), Scope::item, 0));
  EXPECT_EQ(Oracle(op, call).wanted(1)[0].high, 3);
}

}  // namespace
}  // namespace ulpgate::toys
