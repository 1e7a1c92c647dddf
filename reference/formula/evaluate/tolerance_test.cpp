// The derived bound must leave a gap: sound kernels far inside the budget, and faulty ones far outside.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <functional>
#include <random>

#include <ulpgate/reference/formula/testing/call.hpp>
#include <ulpgate/reference/formula/testing/kernels.hpp>

namespace ulpgate::formula::testing {
namespace {

constexpr double u = 0x1p-24;
constexpr float eps = 1e-5F;

Floats one_spike(std::size_t length, std::size_t place) {
  Floats row(length);
  row[place] = 1;
  return row;
}

Floats opposite_spikes(std::size_t length) {
  Floats row = one_spike(length, length - 1);
  row[0] = -1;
  return row;
}

// Each pattern of values at each length.
std::vector<Floats> rows(const std::vector<std::size_t>& lengths) {
  std::mt19937 random(1);
  const auto gaussian = [&] { return std::normal_distribution<float>()(random); };
  const auto below = [&](unsigned count) { return static_cast<float>(random() % count); };
  const std::function<float(std::size_t)> patterns[] = {
      [&](std::size_t) { return gaussian(); },
      [&](std::size_t) { return std::abs(gaussian()); },
      [&](std::size_t) { return 0.7F; },
      [&](std::size_t) { return 1e4F + gaussian(); },
      [&](std::size_t) { return gaussian() - 300; },
      [&](std::size_t) { return std::ldexp(gaussian(), static_cast<int>(below(40)) - 28); },
      [&](std::size_t) { return 1e-3F * gaussian(); },
      [&](std::size_t i) { return i == 0 ? 1e4F : gaussian(); },
      [&](std::size_t) { return below(50) == 0 ? gaussian() : 0; },
      [&](std::size_t i) { return i % 2 == 0 ? 1.1F : -1.1F; },
      [&, size = 0.0F](std::size_t i) mutable { return i % 2 == 0 ? size = 1 + below(3) : -size; },
      [&](std::size_t) { return 1 + below(4); }};
  std::vector<Floats> result;
  for (const std::size_t length : lengths) {
    for (const auto& pattern : patterns) {
      Floats& row = result.emplace_back(length);
      for (std::size_t i = 0; i < length; ++i) row[i] = pattern(i);
    }
  }
  return result;
}

std::vector<Floats> every_size() {
  Floats row;
  for (int step = -1000; step < 1020; ++step) {
    for (const float sign : {-1.0F, 1.0F}) row.push_back(sign * std::exp2(static_cast<float>(step) / 8));
  }
  return {row};
}

struct Trial {
  std::string name;
  std::string formula;
  std::function<Floats(Row)> kernel;
  std::vector<Floats> inputs = rows({1, 2, 3, 17, 300, 4096});
  int output_bits = 24;
};

// Every input of the row's length is the row, apart from a layer norm's others.
Call call_of(const Formula& formula, Row x) {
  std::vector<Values> inputs;
  std::vector<std::size_t> sizes(formula.sizes().size(), 1);
  sizes.back() = x.size();
  for (const std::size_t input : formula.inputs()) {
    const std::string& name = formula.arrays()[input].name;
    Values& values = inputs.emplace_back(x.begin(), x.end());
    if (name == "weight" || name == "bias") values.assign(x.size(), name == "weight" ? 1 : 0);
    if (formula.elements(input, sizes) != x.size() || name == "eps" || name == "alpha" || name == "beta") {
      values = {name == "eps" ? eps : (name == "alpha" ? 0.3F : 4096)};
    }
  }
  if (formula.arrays()[0].name == "alpha") inputs.back() = {4096};
  return {formula, sizes, inputs};
}

double worst_error(const Trial& trial) {
  constexpr double floor = 0x1p-103;
  const Formula formula = formula_of(trial.formula);
  double worst = 0;
  for (const Floats& x : trial.inputs) {
    const Floats got = trial.kernel(x);
    const std::vector<Value> wanted = call_of(formula, x).settled();
    for (std::size_t i = 0; i < got.size(); ++i) {
      EXPECT_TRUE(wanted[i].settled()) << trial.name;
      const double half_ulp =
          wanted[i].high == 0 ? 0 : std::ldexp(1, std::ilogb(wanted[i].high) - trial.output_bits);
      const double past = std::abs(got[i] - wanted[i].high - wanted[i].low) - half_ulp - floor;
      if (!(past <= 0)) worst = std::max(worst, std::isnan(past) ? INFINITY : past / wanted[i].bound);
    }
  }
  fmt::print("{:<32} {:.3g}\n", trial.name, worst);
  return worst;
}

template <class Reduce>
auto reducing(Reduce reduce) {
  return [reduce](Row x) { return Floats{reduce(x)}; };
}
template <class Function>
auto each(Function function) {
  return [function](Row x) { return mapped(x, function); };
}

Floats running_layer_norm(Row x) {
  float mean = 0;
  float count = 0;
  for (const float value : x) mean += (value - mean) / ++count;
  const float scale = 1 / std::sqrt(welford_variance(x) + eps);
  return mapped(x, [=](float value) { return (value - mean) * scale; });
}

TEST(Tolerance, SoundKernelsPass) {
  const Trial trials[] = {
      {"sequential sum", "array.sum", reducing(sequential_sum), rows({1, 2, 3, 300, 65573})},
      {"pairwise sum", "array.sum", reducing(pairwise_sum), rows({1, 2, 3, 300, 65573})},
      {"dot", "blas.dot", reducing([](Row x) { return dot(x, x); })},
      {"gemv accumulating into y", "blas.gemv",
       reducing([](Row x) { return dot(x, x, 4096.0F * 4096, 0.3F); })},
      {"mean of scaled terms", "array.mean",
       reducing([](Row x) { return dot(x, Floats(x.size(), 1 / count_of(x))); })},
      {"two-pass variance", "array.variance", reducing(two_pass_variance)},
      {"Welford's variance", "array.variance", reducing(welford_variance), rows({2, 3, 300, 4096, 65536})},
      {"Welford's variance of terms that happen to be exact",
       "array.variance",
       reducing(welford_variance),
       {one_spike(4096, 2095)}},
      {"norm of scaled terms", "blas.nrm2", reducing(scaled_norm), rows({2, 3, 300, 4096, 65536})},
      {"stable softmax", "nn.softmax", [](Row x) { return softmax(x, -INFINITY); }},
      {"stable log_softmax", "nn.log_softmax", [](Row x) { return log_softmax(x, false); }},
      {"layer norm", "nn.layer_norm", [](Row x) { return layer_norm(x, eps, false); }},
      {"layer norm by a running mean, among zeros",
       "nn.layer_norm",
       running_layer_norm,
       {opposite_spikes(4097)}},
      {"silu", "nn.silu", each(silu), every_size()},
      {"gelu with erf", "nn.gelu", each(gelu), every_size()},
      {"gelu with tanh", "nn.gelu_tanh", each(gelu_tanh), every_size()},
      {"softplus", "nn.softplus", each([](float x) { return x > 20 ? x : std::log1p(std::exp(x)); }),
       every_size()},
      {"silu stored in bf16", "nn.silu", each([](float x) { return with_bits(silu(x), 8); }), every_size(),
       8}};
  for (const Trial& trial : trials) EXPECT_LT(worst_error(trial), 2.5) << trial.name;
}

float variance_without_last_square(Row x) {
  return two_pass_variance(x) - std::pow(x.back() - mean_of(x), 2.0F) / count_of(x);
}

TEST(Tolerance, FaultyKernelsFail) {
  const Trial trials[] = {
      {"one-pass variance", "array.variance", reducing(one_pass_variance)},
      {"eps outside the root", "nn.layer_norm", [](Row x) { return layer_norm(x, eps, true); }},
      {"maximum started at 0", "nn.softmax", [](Row x) { return softmax(x, 0); }},
      {"x - logsumexp(x)", "nn.log_softmax", [](Row x) { return log_softmax(x, true); }},
      {"one term lost in 65,573",
       "array.sum",
       reducing([](Row x) { return pairwise_sum(x.first(x.size() - 1)); }),
       {rows({65573}).back()}},
      {"one square lost in 4,096",
       "array.variance",
       reducing(variance_without_last_square),
       {one_spike(4096, 4095)}},
      {"bf16 accumulator", "array.sum", reducing(sum_in_bf16), {Floats(300, 1)}, 8},
      {"TF32 products", "blas.dot", reducing([](Row x) { return dot(x, x, 0, 1, 11); })},
      {"tanh for erf", "nn.gelu", each(gelu_tanh), every_size()},
      {"silu with a clamped exponent",
       "nn.silu",
       each([](float x) { return x / (1 + std::exp(std::min(-x, 88.0F))); }),
       {{-1e10F, -1e30F}}},
      {"softplus that saturates", "nn.softplus", each([](float x) { return std::min(x, 1e9F); }), {{1e10F}}},
      {"truncating store", "nn.silu", each([](float x) { return with_bits(silu(x), 8, true); }), every_size(),
       8}};
  for (const Trial& trial : trials) EXPECT_GT(worst_error(trial), 20) << trial.name;
  // Among squares of like size it is past the budget still, though narrowly, since their sum is never exact.
  EXPECT_GT(worst_error({"one square lost in a full row", "array.variance",
                         reducing(variance_without_last_square), rows({4096})}),
            4);
}

// With no allowance for the output's own rounding.
double error_of(double got, const Value& wanted) {
  return std::abs(got - wanted.high - wanted.low) / wanted.bound;
}

TEST(Tolerance, TheFastLevelJudgesDoubles) {
  constexpr std::size_t cols = 513;
  std::mt19937 random(1);
  Values x(cols);
  for (double& value : x) value = 1e4 + std::normal_distribution<double>()(random);
  double total = 0;
  for (const double value : x) total += std::exp(value - 1e4);
  const std::vector<Value> wanted = Call(formula_of("nn.softmax"), {1, cols}, {x}, in_f64).evaluation.all(0);
  for (std::size_t j = 0; j < cols; ++j) {
    const double power = std::exp(x[j] - 1e4);
    EXPECT_TRUE(wanted[j].settled());
    EXPECT_LT(error_of(power / total, wanted[j]), 1);
    EXPECT_GT(error_of(power / (total + std::exp(x[0] - 1e4)), wanted[j]), 1e6) << "a term was added twice";
  }
}

TEST(Tolerance, WantsFiniteValuesWhereAnIntermediateIsNot) {
  EXPECT_EQ(value_of("math.exp", {709.782712}, {}).high, 1.7976915288326598e308);
  EXPECT_LT(Call(formula_of("blas.dot"), {1}, {{256}, {256}}).settled()[0].bound, 0.1);
  const std::string merge =
      "y = if(p == -inf and q == -inf, 0, (a * exp(p) + b * exp(q)) / (exp(p) + exp(q))); also p, q: -inf";
  const Value empty = value_of(merge, {-INFINITY, -INFINITY, 1, 2});
  EXPECT_TRUE(empty.kind == Class::finite && empty.high == 0 && empty.bound == 0);
  const Value merged = value_of(merge, {1000, 1000, 1, 2});
  EXPECT_TRUE(merged.high == 1.5 && merged.bound < 1e-3);
}

double bound_of(const std::string& text, const std::vector<Values>& inputs,
                const Rounding& rounding = in_f32) {
  return Call(Formula(text), {inputs[0].size()}, inputs, rounding).settled()[0].bound;
}

TEST(Tolerance, FollowsEachRule) {
  const std::tuple<std::string, Values, double> rules[] = {
      {"y = -abs(x)", {3}, 3},
      {"y = 2 * x; exact x", {3}, 6},
      {"y = 0.1 * x; exact x", {10}, 2},
      {"y = max(x, 0)", {-1}, 0},
      {"y = exp(x)", {-INFINITY}, 0},
      {"y = log(x)", {1}, 1},
      {"y = sin(x)", {1e30}, (1 + std::abs(std::sin(1e30))) / u},
      {"y = floor(x)", {3}, 0},
      {"y = floor(2 * x)", {3}, 0},
      {"y = floor(3 * x)", {3}, 1 / u},
      {"y = if(x < 1, 5, 7)", {1}, 0},
      {"y = if(3 * x < 3, 5, 7)", {1}, 2 / u},
      {"y = if(x < 0.1, 5, 7)", {0.1F}, 2 / u},
      {"y = sum(x); exact x", {1, 2, 0, 3}, 6},
      {"y = sum(x); exact x", {0x1p24, 1, 0, 0, 1, 2}, 2 * (0x1p24 + 4)},
      {"y = sum(x) + 1e9; exact x", {1, 0, 2}, 1.75e9},
      {"t = sum(x); y = t + 1e9; exact x", {1, 0, 2}, 1.75e9}};
  for (const auto& [text, x, wanted] : rules) {
    EXPECT_NEAR(bound_of(text, {x}) / u, wanted, 1e-5 * wanted) << text;
  }
  EXPECT_EQ(bound_of("y = stored(x); exact x", {{2}}, {u, {0x1p-11, 0x1p-24}}), 0x1p-10);
  EXPECT_EQ(bound_of("y = stored(x); exact x", {{0x1p-20}}, {u, {0x1p-11, 0x1p-24}}), 0x1p-25);
  EXPECT_EQ(bound_of("y = x", {{2}}, {.unit = u, .exact_inputs = 1}), 0);
  EXPECT_EQ(bound_of("in x[n]: i32; out y: i64; y = sum(x * x) + 123456789", {{1e9, 3}}), 0);
  EXPECT_EQ(bound_of("y = tan(x)", {{1.5707963F}}), INFINITY);
  // A ball carries what a derivative of 0 would lose.
  EXPECT_DOUBLE_EQ(bound_of("y = (x - 1)^2", {{1}}), u * u);
  EXPECT_NEAR(bound_of("y = sqrt(x * x)", {{1e300}}) / u, 2.5e300, 1e295);
}

}  // namespace
}  // namespace ulpgate::formula::testing
