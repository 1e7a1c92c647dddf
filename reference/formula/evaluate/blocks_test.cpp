// Holds the blocks to the walker's bounds and to Arb's values, on built-in and generated formulas.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <random>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/evaluate/level.hpp>
#include <ulpgate/reference/formula/testing/call.hpp>

namespace ulpgate::formula::testing {
namespace {

enum class Flavour { single, full, whole, sparse, offset, logits, masked, far_apart, special, count };

double number_of(Flavour flavour, std::mt19937_64& random) {
  const double x = std::normal_distribution<double>()(random);
  const double single = static_cast<float>(x);
  constexpr double specials[] = {infinity, -infinity, not_a_number, -0.0, 0, 0x1p-1070, 0x1p1000, 0x1p-290};
  switch (flavour) {
    case Flavour::full: return x;
    case Flavour::whole: return std::round(x);
    case Flavour::sparse: return random() % 16 == 0 ? single : 0 * single;
    case Flavour::offset: return static_cast<float>(1000 + x / 1000);
    case Flavour::logits: return single * (random() % 2 == 0 ? 128 : 4096);
    case Flavour::masked: return random() % 4 == 0 ? -infinity : single;
    case Flavour::far_apart: return std::ldexp(single, static_cast<int>(random() % 400) - 200);
    case Flavour::special: return random() % 64 == 0 ? specials[random() % std::size(specials)] : single;
    default: return single;
  }
}

Call drawn_call(const Formula& formula, const std::vector<std::size_t>& sizes, Flavour flavour,
                const Rounding& rounding, std::mt19937_64& random) {
  std::vector<Values> inputs;
  for (const std::size_t input : formula.inputs()) {
    const Array& array = formula.arrays()[input];
    for (double& x : inputs.emplace_back(formula.elements(input, sizes))) {
      x = array.integer ? 0 : number_of(flavour, random);
      if (array.name == "eps") x = 0x1p-17;
    }
  }
  return {formula, sizes, inputs, rounding};
}

bool is_near(const Value& a, const Value& b) {
  const double distance = std::abs((a.high - b.high) + (a.low - b.low));
  return a.high == b.high && !std::isfinite(a.high)
             ? true
             : distance <= a.radius + b.radius + 0x1p-50 * std::abs(b.low) + 0x1p-1070;
}

// Empty if they agree.
std::string difference(const Value& got, const Value& walked, const Value& ball) {
  if (std::isinf(got.radius)) return std::isinf(walked.radius) || !walked.settled() ? "" : "nothing is known";
  if (std::isinf(walked.radius) || std::isinf(ball.radius)) return "";
  // A quotient by a sum that is zero has either sign.
  if (walked.kind != ball.kind) return "";
  if (got.kind != walked.kind) return "the kind";
  if (got.kind != Class::finite) return "";
  if (!is_near(got, ball)) return "the value";
  // Where a level's own error hides a zero or a sign, the bound is a matter of chance.
  if (walked.radius > 0x1p-30 * std::abs(walked.high)) return "";
  if (got.radius > 0x1p10 * walked.radius + 0x1p-80 * std::abs(got.high) + 0x1p-24 * got.bound + 0x1p-1000)
    return "the radius";
  if (got.bound != walked.bound && !(std::abs(got.bound - walked.bound) <= 1e-6 * walked.bound + 0x1p-1070))
    return "the bound";
  const bool same_zero = got.either_zero == walked.either_zero && got.below_range == walked.below_range &&
                         (got.either_zero || std::signbit(got.high) == std::signbit(walked.high));
  return same_zero && got.may_be_nan == walked.may_be_nan ? "" : "the flags";
}

// On all values of the first output, or on about half of them.
std::string first_difference(const Formula& formula, const std::vector<std::size_t>& sizes, Flavour flavour,
                             std::mt19937_64& random) {
  const Rounding roundings[] = {
      in_f32, in_f64, {0x1p-24, {0x1p-11, 0x1p-24}}, {0x1p-11, {0x1p-11, 0x1p-24}}, {}};
  const Rounding& rounding = roundings[random() % std::size(roundings)];
  Call call = drawn_call(formula, sizes, flavour, rounding, random);
  const bool is_sampled = random() % 3 == 0;
  std::vector<std::size_t> offsets;
  for (std::size_t offset = 0; offset < formula.elements(formula.outputs()[0], sizes); ++offset) {
    if (!is_sampled || random() % 2 == 0) offsets.push_back(offset);
  }
  std::vector<Value> values(offsets.size());
  call.evaluation.fill(0, offsets, values);

  // An observer must see each value, so this walker has no blocks.
  Observer observer;
  Levels walker({formula.program(), sizes, call.spans, rounding, &observer});
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    Value walked;
    walker.at(0).fill(formula.program().output(0), offsets[i], {&walked, 1});
    const Value ball = call.evaluation.at(0, offsets[i], 2);
    const std::string what = difference(values[i], walked, ball);
    if (what.empty()) continue;
    const auto text = [](const Value& x) {
      return fmt::format("{:a} + {:a} within {:a}, bound {}\n", x.high, x.low, x.radius, x.bound);
    };
    return fmt::format("{}\n{} at {}, flavour {}, unit {}\n{}{}{}", formula.text(), what, offsets[i],
                       static_cast<int>(flavour), rounding.unit, text(values[i]), text(walked), text(ball));
  }
  return "";
}

// One long axis, which passes a block's end and ends within a group of lanes.
std::vector<std::size_t> sizes_for(const Formula& formula, std::mt19937_64& random) {
  std::vector<std::size_t> sizes(formula.sizes().size());
  for (std::size_t& size : sizes) size = 2 + random() % 5;
  sizes[random() % sizes.size()] = random() % 4 == 0 ? 129 + random() % 20 : 8 + random() % 12;
  return sizes;
}

TEST(Blocks, MatchTheWalkerOnBuiltinFormulas) {
  std::mt19937_64 random(1);
  for (const Builtin& builtin : builtins()) {
    if (builtin.name.starts_with("math.") && builtin.name != "math.exp") continue;
    const Formula formula(builtin.text);
    // A walker alone does not join the bounds of two parts.
    if (formula.arrays()[formula.outputs()[0]].is_complex) continue;
    for (int round = 0; round < 3 * static_cast<int>(Flavour::count); ++round) {
      std::vector<std::size_t> sizes = sizes_for(formula, random);
      while (!formula.admits(sizes) || (sizes.size() > 3 && formula.work(sizes) > 0x1p14))
        sizes = sizes_for(formula, random);
      EXPECT_EQ(first_difference(formula, sizes, static_cast<Flavour>(round / 3), random), "");
    }
  }
}

// In the indices i < m and j < n.
std::string expression(int depth, bool reads_t, std::mt19937_64& random) {
  static const std::vector<std::string> leaves{"a[i, j]",
                                               "a[i, j]",
                                               "b[j, i]",
                                               "x[j]",
                                               "x[n - 1 - j]",
                                               "x[(j * 7 + i) % n // 2]",
                                               "(j xor i << 2)",
                                               "e4m3(j * 37 >> 1 & 127)",
                                               "c",
                                               "0.1",
                                               "3",
                                               "sum(p < k: u[i, p] * v[p, j])",
                                               "sum(p < k: v[p, j])",
                                               "sum(q < k, p <= q: u[i, q] * v[p, j])",
                                               "sum(p < k: u[i, p]^2)",
                                               "tanh(c)",
                                               "sum(p < k: exp(u[i, p]) * v[p, j])",
                                               "sum(p < k: w[j, p] * (u[i, p] / 3))",
                                               "sum(p < k: w[j, p] * u[i, p])",
                                               "sum(p < k: abs(u[i, p]) * v[k - 1 - p, j])",
                                               "t[i, j]",
                                               "t[i, n - 1 - j]",
                                               "t[0, j]"};
  static const std::vector<std::string> forms{"({} + {})",
                                              "({} - {})",
                                              "({} * {})",
                                              "({} / {})",
                                              "({} + {})",
                                              "({} * {})",
                                              "exp({})",
                                              "(-{})",
                                              "abs({})",
                                              "({})^2",
                                              "stored({})",
                                              "if(j <= i + 9, {}, {})",
                                              "if(c > 0 and j < 130, {}, {})",
                                              "max({}, {})"};
  if (depth == 0) return leaves[random() % (leaves.size() - (reads_t ? 0 : 3))];
  const std::string first = expression(depth - 1, reads_t, random);
  const std::string second = expression(static_cast<int>(random() % depth), reads_t, random);
  const std::string& form = forms[random() % forms.size()];
  return random() % 2 == 0 ? fmt::format(fmt::runtime(form), first, second)
                           : fmt::format(fmt::runtime(form), second, first);
}

RC_GTEST_PROP(Blocks, MatchTheWalkerOnGeneratedFormulas, ()) {
  std::mt19937_64 random(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())));
  static const std::vector<std::string> outputs{
      "out y[m, n]; y[i, j] = {}",       "out y[m, n]; y[i, j] = {}",
      "out y[m]; y[i] = sum(j < n: {})", "out y[m]; y[i] = c / sum(j < n: {})",
      "out y[m]; y[i] = max(j < n: {})", "out y[m]; y[i] = min(j < n: {})"};
  for (int round = 0; round < static_cast<int>(Flavour::count); ++round) {
    const std::string intermediate = expression(static_cast<int>(random() % 3), false, random);
    const std::string output = expression(1 + static_cast<int>(random() % 3), true, random);
    const Formula formula(
        fmt::format("in a[m, n], b[n, m], x[n], u[m, k], v[k, n], w[n, k], c; t[i < m, j < n] = {}\n{}",
                    intermediate, fmt::format(fmt::runtime(outputs[random() % outputs.size()]), output)));
    const std::size_t n = random() % 8 == 0 ? 140 : 4 + random() % 20;
    RC_ASSERT(first_difference(formula, {2, n, 1 + random() % (random() % 4 == 0 ? 50 : 10)},
                               static_cast<Flavour>(round), random) == "");
  }
}

// Each inner sum is 1, though double cannot tell, and so the outer sum is exact.
TEST(Blocks, FindExactSumsThatDoubleHides) {
  Values a;
  for (int row = 0; row < 16; ++row) a.insert(a.end(), {0x1p-60, 1, -0x1p-60});
  Call call(Formula("in a[m, n]; out y; y = sum(i < m: abs(sum(j < n: a[i, j])))"), {16, 3}, {a});
  const Value value = call.evaluation.at(0, 0);
  EXPECT_EQ(value.radius, 0);
  EXPECT_FLOAT_EQ(static_cast<float>(value.bound), static_cast<float>(call.evaluation.at(0, 0, 1).bound));
}

TEST(Blocks, MatchTheWalkerOnChainsAndWindowsOfSums) {
  const std::string layer = "in x[m, k], a[k, n], b[n, k]; h[i < m, j < n] = sum(p < k: x[i, p] * a[p, j])\n";
  std::mt19937_64 random(4);
  for (const char* rest : {"out y[m, k]; y[i, p] = sum(j < n: h[i, j] / (1 + exp(-h[i, j])) * b[j, p])",
                           "out y[m, k]; y[i, p] = sum(j < n: if(j < 2 * i + 5, exp(h[i, j]), 0) * b[j, p])",
                           "out y[m, n - 15]; y[i, j] = max(q < 16: h[i, j + q])",
                           "out y[m, n]; y[i, j] = x[i, 0] * abs(sum(p < k: b[j, p]))"}) {
    for (int flavour = 0; flavour < static_cast<int>(Flavour::count); ++flavour)
      EXPECT_EQ(first_difference(Formula(layer + rest), {3, 40, 150}, static_cast<Flavour>(flavour), random),
                "");
  }
}

TEST(Blocks, ExpIsWithinItsRadius) {
  std::mt19937_64 random(2);
  Values x(20000);
  for (double& each : x)
    each = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), 9 - static_cast<int>(random() % 24));
  Call call(formula_of("y = exp(x / 3)"), {x.size()}, {x}, {});
  const std::vector<Value> values = call.evaluation.all(0);
  for (std::size_t i = 0; i < x.size(); ++i) {
    ASSERT_TRUE(is_near(values[i], call.evaluation.at(0, i, 1))) << x[i];
    ASSERT_LT(values[i].radius, 0x1p-67 * values[i].high) << x[i];
  }
}

TEST(Blocks, GiveTheSameBitsOnEveryProcessor) {
  const auto bits = [] {
    std::mt19937_64 random(3);
    std::string text;
    for (const char* name : {"nn.softmax", "nn.layer_norm", "nn.causal_attention", "blas.gemm", "blas.dot"}) {
      const Formula formula = formula_of(name);
      for (int flavour = 0; flavour < static_cast<int>(Flavour::count); ++flavour) {
        Call call =
            drawn_call(formula, sizes_for(formula, random), static_cast<Flavour>(flavour), in_f32, random);
        for (const Value& x : call.evaluation.all(0))
          text += fmt::format("{:a} {:a} {:a} {:a}\n", std::abs(x.high), x.low + 0.0, x.radius, x.bound);
      }
    }
    return text;
  };
  const std::string widest = bits();
  for (const std::int64_t target : {HWY_AVX2, HWY_SCALAR}) {
    if ((hwy::SupportedTargets() & target) == 0) continue;
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(bits() == widest) << hwy::TargetName(target);
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Blocks, LeaveNoIndexUnchecked) {
  for (const std::string term :
       {"exp(x[j + 1])", "exp(x[8 - j])", "t[j + 1] * x[j]", "exp(sum(p < 2: x[j + p]))"}) {
    const std::string start = "in x[n]; t[i < n] = x[0]; ";
    for (const std::string& end : {"out y; y = sum(j < n: " + term + ")", "out y[n]; y[j] = " + term})
      EXPECT_THROW(Call(Formula(start + end), {20}, {Values(20, 1)}).evaluation.all(0), InputError) << end;
  }
}

}  // namespace
}  // namespace ulpgate::formula::testing
