// What formulas mean, what they say of a call and its domain, and the message for each mistake.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/probes.hpp>
#include <ulpgate/reference/formula/testing/call.hpp>

namespace ulpgate::formula::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using List = std::vector<std::size_t>;

std::string error_of(const std::string& text) {
  try {
    exercise(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

Values results(const std::string& text, const List& sizes, const std::vector<Values>& inputs) {
  Values result;
  for (const Value& value : Call(formula_of(text), sizes, inputs).settled()) result.push_back(value.high);
  return result;
}

bool meets(const Formula& formula, const std::vector<Values>& inputs) {
  return formula.meets_general_requirements(
      List{1}, std::vector<std::span<const double>>(inputs.begin(), inputs.end()));
}

std::string repeated(const std::string& text, int times) {
  return times == 0 ? "" : text + repeated(text, times - 1);
}

// The text for each number from 1 on, which is {0} in it. {1} is the number before.
std::string numbered(const std::string& text, int times) {
  std::string all;
  for (int i = 1; i <= times; ++i) all += fmt::format(fmt::runtime(text), i, i - 1);
  return all;
}

TEST(Language, TakesHundredsOfStatementsOnManyAxes) {
  const std::string axes = "[a < 1, b < 1, c < 1, d < 1, e < 1, f < 1, g < n // 2, h < n % 3]";
  const std::string text = "in x[n]; out y[n // 2]; t0" + axes + " = x[g // 1 * 2 + h % 2]\n" +
                           numbered("t{0}" + axes + " = t{1}[a, b, c, d, e, f, g, h] + 1\n", 200) +
                           "y[i] = t200[0, 0, 0, 0, 0, 0, i, 1]";
  EXPECT_THAT(results(text, {5}, {{1, 2, 3, 4, 5}}), ElementsAre(202, 204));
}

TEST(Language, ShowsTheLineACaretAndTheNearestName) {
  EXPECT_EQ(error_of("\xef\xbb\xbf# note\r\n\ty = epx(x)\r\n"),
            "formula:2: unknown function 'epx'; the nearest name is 'exp'\n     y = epx(x)\n         ^");
}

TEST(Language, NamesEachMistake) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"", "defines nothing"},
      {"exp(x)", "starts with a name and '='"},
      {"y = 1 \u2212 x", "Unicode minus"},
      {"y = 2x", "write '*'"},
      {"y = (x + 1", "never closed"},
      {"y = x +", "expected a number"},
      {"y = pow(x)", "takes 2 arguments"},
      {"y = x; y = 2 * x", "defined twice"},
      {"y = y + x", "not defined yet"},
      {"y = x; requre x > 0", "'require'"},
      {"y = x; require x", "expected a condition"},
      {"y = x; also x: infinity", "`also` takes"},
      {"y = x; exact y", "not an input"},
      {"y = x; budget inf", "finite"},
      {"y = x; compute i8", "takes one of f64, f32"},
      {"y = x * 1e99999", "exponent"},
      {"in x[n]: fp16; out y[n]; y = x", "'f16'"},
      {"in x[n]; out y[n]; z = x", "never defined"},
      {"in x[n]; out y[m]; y = x", "shape [n], where [m]"},
      {"in x[m, n]; out y[m]; y[i] = x[i]", "1 indices"},
      {"in x[n]; out y[n]; t[i] = x[i]; y = t", "write the range out"},
      {"in x[n]; out y[n]; y[i] = x[i / 2]", "'//'"},
      {"in x[n]; out y[n]; x = y", "inout"},
      {"in x[3]; out y; y = x[3]", "index 3 leaves 'x'"},
      {"in x[n]; out y[n]; y[i] = x[i + 1]", "index 1 leaves 'x', whose extent here is 1 when n = 1"},
      {"in x[n]; out y; y = sum(j <= n: x[j])", "leaves 'x'"},
      {"in x[n]; out y[n]; y[i] = sum(i < n: x[i])", "in use"},
      {"in x[n]; out y[n]; y[i] = x[i // (n - 1)]", "divided by 0"},
      {"y = " + repeated("(", 130) + "x" + repeated(")", 130), "nest at most"},
      {"y = x" + repeated(" + x", 600), "operations deep"},
      {"y = " + repeated("fdim(", 30) + "x" + repeated(", 1)", 30), "may stand for"},
      {"y = x" + std::string(limits::text_bytes, ' '), "bytes"},
      {"z = x" + numbered(" + x{}", 64), "at most 64 arrays"}};
  for (const auto& [text, message] : mistakes) EXPECT_THAT(error_of(text), HasSubstr(message)) << text;
}

TEST(Language, ReadsExpressionsAsMathematicsDoes) {
  const std::pair<std::string, double> expressions[] = {
      {"-x^2", -9},           {"2^x^2", 512},
      {"2**-x", 0.125},       {"x - 1 - 1", 1},
      {"1 < x <= 3", 1},      {"not x > 1 or x == 3", 1},
      {"x + -7 // 2", -1},    {"x + -7 % 3", 5},
      {"max(1, x, 2)", 3},    {"x * 0x1p-1 + .5f", 2},
      {"fma(x, x, 1)", 10},   {"x +\n 1", 4},
      {"floor(x / 0.1)", 30}, {"floor(log2(x + 5))", 3},
      {"x / 10 == 0.3", 1},   {"prod(1 <= j < 4: x + j)", 120}};
  for (const auto& [text, wanted] : expressions) EXPECT_EQ(value_of("y = " + text, {3}).high, wanted) << text;
}

TEST(Language, ClimbsForAComparisonThatCountsAnUndecidedOne) {
  EXPECT_EQ(value_of("y = if((0.1 < 0.1) + 1 > 0, x, 0)", {3}).high, 3);
}

TEST(Language, EvaluatesArrays) {
  EXPECT_THAT(results("in x[n], y[n]; out s; s = sum(x * y)", {2}, {{1, 2}, {3, 4}}), ElementsAre(11));
  EXPECT_THAT(results("y = x / sum(x)", {2}, {{1, 3}}), ElementsAre(0.25, 0.75));
  EXPECT_THAT(results("in a[m, n]; out s; s = sum(i < m, j <= i: a[i][j])", {2, 2}, {{1, 2, 3, 4}}),
              ElementsAre(8));
  EXPECT_THAT(
      results("in a[m, n]; out y[m, n]; y[i, j] = a[i, j] - max(k < m: a[k, j])", {2, 2}, {{1, 5, 3, 4}}),
      ElementsAre(-2, 0, 0, -1));
  EXPECT_THAT(results("array.cumsum", {4}, {{1, 2, 3, 4}}), ElementsAre(1, 3, 6, 10));
  EXPECT_THAT(results("array.stencil", {3}, {{1, 4, 9}}), ElementsAre(2, 2, -14));
  EXPECT_THAT(results("array.segment_sum", {4, 3}, {{1, 2, 3, 4}, {0, 3, 3, 4}}), ElementsAre(6, 0, 4));
  EXPECT_THAT(results("nn.rope", {1, 2}, {{1, 2}, {0}, {1}}), ElementsAre(-2, 1));
  EXPECT_THAT(results("nn.causal_attention", {2, 1}, {{1, 1}, {2, 2}, {4, 8}}), ElementsAre(4, 6));
  EXPECT_THAT(results("blas.gemv_t", {2, 3}, {{2}, {1, 2, 3, 4, 5, 6}, {1, 10}, {0}, {NAN, NAN, NAN}}),
              ElementsAre(82, 104, 126));
  EXPECT_THAT(results("blas.gemm_tn", {2, 2, 1}, {{1}, {1, 2, 3, 4}, {1, 10}, {2}, {1, 2}}),
              ElementsAre(33, 46));
}

TEST(Language, DescribesTheCall) {
  const Formula attention = formula_of("nn.attention");
  EXPECT_THAT(attention.sizes(), ElementsAre("m", "d", "n"));
  std::vector<bool> reduced;
  for (const std::size_t input : attention.inputs()) {
    for (const Axis& axis : attention.arrays()[input].axes) reduced.push_back(axis.reduced);
  }
  EXPECT_THAT(reduced, ElementsAre(false, true, true, true, true, false));
  EXPECT_FALSE(attention.admits(List{1, 1, 0}));
  EXPECT_TRUE(attention.admits(List{0, 1, 1}));
  EXPECT_TRUE(formula_of("blas.axpy").elementwise());
  EXPECT_FALSE(formula_of("array.stencil").elementwise());
  EXPECT_TRUE(formula_of("nn.cross_entropy").arrays()[1].indexes);

  const Formula pair("t = b * a; s = sin(t); c = cos(t)");
  std::string names;
  for (const Array& array : pair.arrays()) names += array.name;
  EXPECT_EQ(names, "basc");
  EXPECT_THAT(pair.outputs(), ElementsAre(2, 3));
}

TEST(Language, KnowsTheDomain) {
  const Formula loss = formula_of("nn.cross_entropy");
  const Bounds label = loss.bounds(1, List{1, 2});
  EXPECT_TRUE(label.lower == 0 && !label.lower_strict && label.upper == 2 && label.upper_strict);
  EXPECT_EQ(loss.bounds(0, List{1, 2}).lower, -32768);
  EXPECT_FALSE(loss.has_general_requirement());
  EXPECT_TRUE(loss.arrays()[0].also.admits(-INFINITY));
  EXPECT_TRUE(formula_of("array.segment_sum").arrays()[1].sorted);

  const Formula tenth("z = x / y; require x <= 0.1, x < y, abs(y) > 1e-400");
  EXPECT_EQ(tenth.bounds(0, List{1}).upper, std::nextafter(0.1, 0));
  EXPECT_EQ(tenth.bounds(1, List{1}).least_magnitude, 0x1p-1074);
  EXPECT_TRUE(tenth.has_general_requirement());
  EXPECT_TRUE(meets(tenth, {{-1}, {1}}));
  EXPECT_FALSE(meets(tenth, {{-1}, {-1}}));
  EXPECT_TRUE(meets(Formula("z = x / y; require x < y; also x: inf"), {{INFINITY}, {1}}));

  const std::vector<Pin> pins =
      Formula("in s[n + 1]: i32; out y; require s[n] == 2 * n; y = s[0]").pins(0, List{3});
  EXPECT_TRUE(pins.size() == 1 && pins[0].offset == 3 && pins[0].value == 6);
}

TEST(Language, CountsWorkAsItIsDone) {
  EXPECT_LT(formula_of("array.cumsum").work(List{100000}), 1e6);
  EXPECT_LT(Formula("y = exp(x) / sum(exp(x))").work(List{100000}), 1e7);
  EXPECT_NEAR(formula_of("nn.matmul").work(List{100, 100, 100}), 1e6, 1e5);
  EXPECT_THROW(Call(Formula("in x; out y; y = sum(j < 1000000000000: x * j)"), {}, {{1}}), InputError);
  EXPECT_THROW(Call(Formula("in k: i64; out y; y = sum(j < k: j)"), {}, {{1e15}}).settled(), InputError);
}

TEST(Language, CountsFlopsAsTheTextHasThem) {
  EXPECT_EQ(formula_of("nn.matmul").flops(List{30, 20, 10}), 2 * 30 * 20 * 10);
  EXPECT_EQ(Formula("y = x * exp(x) + 1").flops(List{7}), 3 * 7);
  EXPECT_EQ(Formula("y = exp(x) / sum(exp(x))").flops(List{100}), 4 * 100);
  EXPECT_EQ(Formula("in a[n]: i32; out y[n]: i32; y[i] = a[i] + 1").flops(List{7}), 0);
}

TEST(Language, ProbesAnElementwiseFormula) {
  const Probes probes(Formula("t = exp(x); y = if(x < 2, t - 1, log(t))"));
  const auto read = [&](Probe::Kind kind, const std::string& text) {
    const auto wanted = [&](const Probe& probe) { return probe.kind == kind && probe.text == text; };
    return probes.read(std::ranges::find_if(probes.list(), wanted) - probes.list().begin(), Values{0});
  };
  EXPECT_EQ(read(Probe::Kind::comparison, "x < 2").value, -2);
  EXPECT_EQ(read(Probe::Kind::comparison, "exp(x) = 0").value, 1);
  EXPECT_EQ(read(Probe::Kind::value, "exp(x)").value, 1);
  EXPECT_EQ(read(Probe::Kind::sum, "t - 1").right, -1);
}

TEST(Language, RunsEveryBuiltinAndSurvivesItsMutations) {
  std::mt19937 random(1);
  ASSERT_FALSE(builtins().empty());
  EXPECT_TRUE(std::ranges::is_sorted(builtins(), {}, &Builtin::name));
  for (const Builtin& builtin : builtins()) {
    EXPECT_TRUE(builtin.text.starts_with("# ")) << builtin.name;
    EXPECT_EQ(error_of(std::string(builtin.text)), "no error") << builtin.name;
    const std::string body(builtin.text.substr(builtin.text.find('\n')));
    for (int i = 0; i < 100; ++i) {
      std::string text = body;
      const std::size_t place = random() % text.size();
      text.replace(place, random() % 3, body.substr(random() % body.size(), random() % 4));
      EXPECT_NO_THROW(error_of(text)) << text;
    }
  }
}

}  // namespace
}  // namespace ulpgate::formula::testing
