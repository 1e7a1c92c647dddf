// Writing an intermediate out, or folding it in, must change nothing that the gate derives from a formula.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <regex>
#include <set>

#include <ulpgate/reference/formula/inspection.hpp>
#include <ulpgate/reference/formula/probes.hpp>
#include <ulpgate/reference/formula/testing/call.hpp>
#include <ulpgate/reference/formula/testing/kernels.hpp>

namespace ulpgate::formula::testing {
namespace {

// Small whole numbers give exact sums, ties and zeros.
std::vector<Values> draw_inputs(const Formula& formula, Sizes sizes, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Values> inputs;
  for (const std::size_t input : formula.inputs()) {
    for (double& x : inputs.emplace_back(formula.elements(input, sizes))) {
      x = std::normal_distribution<double>(0, 2)(random);
      if (seed % 2 == 0) x = std::round(x);
    }
  }
  return inputs;
}

// The values with their bounds, and all from which the engine makes regions and cut-offs.
std::string derived_from(const Formula& formula, unsigned seed) {
  const std::vector<std::size_t> sizes(formula.sizes().size(), 4);
  Call call(formula, sizes, draw_inputs(formula, sizes, seed));
  std::string text =
      fmt::format("elementwise {}, items {}, reduces {}, seeks extremes {}, sized bounds {}\n",
                  formula.elementwise(), formula.item_size().has_value(), formula.has_reduction(),
                  formula.seeks_extremes(), formula.has_sized_bounds());
  for (const Array& array : formula.arrays()) {
    for (const Axis& axis : array.axes) text += fmt::format("{} is reduced: {}\n", array.name, axis.reduced);
  }
  for (std::size_t output = 0; output < formula.outputs().size(); ++output) {
    for (std::size_t i = 0; i < formula.elements(formula.outputs()[output], sizes); ++i) {
      // Above the fast level, where a sum that is read in runs rounds its bound in another order.
      const Value value = call.evaluation.at(output, i, 1);
      text += fmt::format("{} within {}\n", value.high, value.bound);
    }
  }
  // On whole numbers, since the fast level's own error, which may hide a tie, differs for a sum read in runs.
  const Call whole(formula, sizes, draw_inputs(formula, sizes, 2 * seed));
  for (const double largest : {0x1p34, 0x1p37, 0x1p40})
    text += fmt::format("room {}\n",
                        leaves_room(formula, sizes, whole.spans, {0x1p-24, 0x1p-126, largest, largest}));
  // One comparison in an intermediate is written once for each read when that is folded in.
  std::set<std::vector<std::size_t>> compared;
  for (const Comparison& comparison : comparisons_of(formula)) compared.insert(comparison.inputs);
  text += fmt::format("compares {}\n", compared);
  if (formula.elementwise()) text += fmt::format("{} times\n", comparisons_of(formula).size());
  for (const std::size_t input : formula.inputs()) {
    const Bounds bounds = formula.bounds(input, sizes);
    text += fmt::format("from {} to {}, at least {}, {} pins\n", bounds.lower, bounds.upper,
                        bounds.least_magnitude, formula.pins(input, sizes).size());
  }
  text += fmt::format("{} conditions, sizes {}\n", formula.conditions().size(), formula.size_range(0));
  const Probes probes(formula);
  const Values item{0.3, -1.7, 2.9};
  for (std::size_t i = 0; i < probes.list().size(); ++i)
    text += fmt::format("probe {} reads {}\n", static_cast<int>(probes.list()[i].kind),
                        probes.read(i, item).value);
  return text;
}

void expect_alike(const Formula& one, const Formula& other) {
  for (unsigned seed = 0; seed < 6; ++seed)
    ASSERT_EQ(derived_from(one, seed), derived_from(other, seed)) << one.text() << "\n\n" << other.text();
}

// A built-in formula's declarations and requirements, with other definitions.
Formula respelled(const std::string& name, const std::string& definitions) {
  const std::regex definition(R"(\n\w+(\[.*?\])? = .*)");
  return Formula(std::regex_replace(formula_of(name).text(), definition, "") + definitions);
}

TEST(Spelling, ChangesNothingInABuiltinFormula) {
  const std::pair<std::string, std::string> spellings[] = {
      {"array.variance", "result = sum(i < n: (x[i] - sum(j < n: x[j]) / n)^2) / n"},
      {"array.variance", "m = sum(x) / n; d = x - m; result = sum(d * d) / n"},
      {"array.variance", "s = sum(x); m = s / n; d = x - m; q = d * d; v = sum(q); result = v / n"},
      {"array.variance", "p = 2; m = sum(x) / n; result = sum((x - m)^p) / n"},
      {"array.cumsum", "t[i < n] = sum(j <= i: x[j]); y = t"},
      {"blas.nrm2", "q = x * x; s = sum(q); result = sqrt(s)"},
      {"blas.dot", "a = x; b = a; p = b * y; result = sum(p)"},
      {"blas.axpy", "t = alpha * x; y = t + y"},
      {"blas.gemv",
       "s[i < m] = sum(j < n: a[i, j] * x[j]); t = s; u = alpha * t; skips = beta == 0\n"
       "y = u + if(skips, 0, beta * y)"},
      {"blas.gemm",
       "t[j < n, i < m] = sum(p < k: a[i, p] * b[p, j])\n"
       "c[i, j] = alpha * t[j, i] + if(beta == 0, 0, beta * c[i, j])"},
      {"nn.layer_norm",
       "y[i, j] = stored(stored((x[i, j] - sum(k < cols: x[i, k]) / cols) / sqrt(sum(k < cols: (x[i, k] -\n"
       "  sum(l < cols: x[i, l]) / cols)^2) / cols + eps)) * weight[j]) + bias[j]"},
      {"nn.layer_norm",
       "m[i < rows, j < cols] = sum(k < cols: x[i, k]) / cols; d = x - m; q = d * d\n"
       "v[i < rows, k < 1] = sum(j < cols: q[i, j]) / cols\n"
       "y[i, j] = stored(stored(d[i, j] / sqrt(v[i, 0] + eps)) * weight[j]) + bias[j]"},
      {"nn.softmax", "y[i, j] = exp(x[i, j]) / sum(k < cols: exp(x[i, k]))"},
      {"nn.softmax",
       "t[j < cols, i < rows] = exp(x[i, j]); z[i < rows] = sum(j < cols: t[j, i]); y[i, j] = t[j, i] / "
       "z[i]"},
      {"nn.attention",
       "o[i, p] = sum(j < n: stored(exp(sum(r < d: q[i, r] * k[j, r]) / sqrt(d)) /\n"
       "  sum(l < n: exp(sum(r < d: q[i, r] * k[l, r]) / sqrt(d)))) * v[j, p])"},
      {"nn.gelu", "r = sqrt(2); e = erf(x / r); h = x / 2; y = h * (1 + e)"},
      {"nn.softplus", "e = exp(x); y = log1p(e)"},
      {"nn.swiglu",
       "g[j < cols, i < rows] = a[i, j] / (1 + exp(-a[i, j])); y[i, j] = stored(g[j, i]) * b[i, j]"}};
  for (const auto& [name, definitions] : spellings)
    expect_alike(formula_of(name), respelled(name, definitions));
}

TEST(Spelling, ChangesNothingElsewhere) {
  const std::pair<std::string, std::string> spellings[] = {
      {"y = sum(x) * sum(x) + c", "s = sum(x); y = s * s + c"},
      {"y = sum(x)^2 + c", "s = sum(x); y = s * s + c"},
      {"y = sum(x) + c + sum(x)", "s = sum(x); y = s + c + s"},
      {"y = if(c == 0, sum(x), sum(x) + c)", "s = sum(x); y = if(c == 0, s, s + c)"},
      {"y = max(sum(x) + c, 0) * (sum(x) + c)", "s = sum(x); y = max(s + c, 0) * (s + c)"},
      {"y = sum(x) + c; require sum(x) > 0", "s = sum(x); y = s + c; require s > 0"},
      {"y = sum(x) + c", "s = sum(x); unread = max(x) * s; y = s + c"},
      {"y = sum(j < n: a[n - 1, j]) + c", "t[i < n] = sum(j < n: a[i, j]); y = t[n - 1] + c"},
      {"y = sum(i < n: sum(j < n: a[n - 1 - i, j]) * x[i])",
       "t[i < n] = sum(j < n: a[i, j]); y = sum(i < n: t[n - 1 - i] * x[i])"},
      {"y = sum(i < n: (sum(x) + c) * x[i])", "t[i < n] = sum(x); y = sum(i < n: (t[i] + c) * x[i])"},
      {"y = sum(i < n: sum(x) + x[i])", "t[i < n] = sum(x); y = sum(i < n: t[i] + x[i])"},
      {"y = if(0.1 * n < 0.4, c, 1)", "small = 0.1 * n < 0.4; y = if(small, c, 1)"},
      {"y = sum(j < n: a[0, j]) + sum(j < n: a[2, j]) + c",
       "t[i < n] = sum(j < n: a[i, j]); y = t[0] + t[2] + c"},
      {"y = sum(i < 2, k < 2, j < n: a[i + k, j])",
       "t[i < n] = sum(j < n: a[i, j]); y = sum(i < 2, k < 2: t[i + k])"},
      {"y = sum(i < n: sum(j < n: a[i, j]) + x[i]) * max(i < n, k < n: sum(j < n: a[i, j]) + x[k])",
       "t[i < n, k < n] = sum(j < n: a[i, j]) + x[k]; y = sum(i < n: t[i, i]) * max(i < n, k < n: t[i, k])"},
      {"y = c; require abs(x) < 5", "t = abs(x); y = c; require t < 5"},
      {"y = c; require abs(a) >= 1", "t[j < n, i < n] = a[i, j]; u = abs(t); y = c; require u >= 1"},
      {"y = c; require 0 < x < 3 or x == -9", "t = 0 < x < 3; u = t or x == -9; y = c; require u"},
      {"y = c; require x[0] == 2, n <= 9", "t = x; first = t[0]; m = n; y = c; require first == 2, m <= 9"},
      {"y = c; require c > 3", "least = 3; y = c; require c > least"}};
  for (const auto& [folded, named] : spellings) {
    const std::string head = "in a[n, n], x[n], c; out y; ";
    expect_alike(Formula(head + folded), Formula(head + named));
  }
}

TEST(Spelling, FindsABoundThroughANameOnlyIfThatCoversTheInput) {
  const std::vector<std::size_t> sizes{3};
  const auto upper = [&](const std::string& definition) {
    return Formula("in x[n]; out y[n]; y = x; " + definition + "; require t < 5").bounds(0, sizes).upper;
  };
  EXPECT_EQ(upper("t = abs(x)"), 5);
  EXPECT_EQ(upper("t[i < n - 1] = abs(x[i])"), INFINITY);
  EXPECT_EQ(upper("t[i < n] = abs(x[i // 2])"), INFINITY);
}

TEST(Spelling, WaivesARequirementOnANameForAValueOfAlso) {
  const Formula formula("t = x - y; z = exp(t); require t < 0; also x: inf");
  const std::vector<std::size_t> sizes{1};
  EXPECT_TRUE(formula.meets_general_requirements(sizes, one_item(formula, {INFINITY, 1}).spans));
  EXPECT_FALSE(formula.meets_general_requirements(sizes, one_item(formula, {2, 1}).spans));
}

// Why a sum is open however often it is read: a sound kernel needs the room.
TEST(Spelling, AdmitsAKernelThatAccumulatesInOneBranch) {
  const Floats x(4096, 0.7F);
  constexpr float c = 0x1p24F;
  const Formula formula("in x[n], c; out y; s = sum(x * x); y = if(c == 0, s, s + c)");
  const Value wanted = Call(formula, {x.size()}, {{x.begin(), x.end()}, {c}}).settled()[0];
  EXPECT_LT(std::abs(dot(x, x, c) - wanted.high), 4 * wanted.bound);
}

TEST(Spelling, LeavesASumClosedWhereSeveralValuesShareIt) {
  const auto bound_of = [](const std::string& definitions) {
    const Formula formula("in x[n], c[n]; out y[n]; exact x, c; t[i < n] = sum(j <= i: x[j]); " +
                          definitions);
    return Call(formula, {3}, {{1, 1, 1}, Values(3, 0x1p30)}).settled()[2].bound / 0x1p6;
  };
  // The last addition rounds once. An open sum adds a quarter of that for each term.
  EXPECT_NEAR(bound_of("y[i] = t[2] + c[i]"), 1, 1e-6);
  EXPECT_NEAR(bound_of("y[i] = t[i] + c[i]"), 2, 1e-6);
  EXPECT_NEAR(bound_of("y[i] = t[i // 2] + t[i] + c[i]"), 2.5, 1e-6);
}

TEST(Spelling, AdmitsAKernelThatAddsNeighbouringSumsInOneAccumulator) {
  const Floats x(4096, 0.7F);
  constexpr float c = 0x1p24F;
  const Formula formula("in a[2, n], c; out y; t[i < 2] = sum(j < n: a[i, j]^2); y = c + t[0] + t[1]");
  const Value wanted = Call(formula, {x.size()}, {Values(2 * x.size(), x[0]), {c}}).settled()[0];
  EXPECT_LT(std::abs(dot(x, x, dot(x, x, c)) - wanted.high), 4 * wanted.bound);
}

TEST(Spelling, AdmitsOneAccumulatorOverRangesThatReadEachValueOnce) {
  const Floats x(4096, 0.7F);
  for (const char* text :
       {"in x[4096], w[8]; y = sum(a < 64, b < 2, c < 2, d < 2, e < 8: x[a * 64 + b * 32 + c * 16 + d * 8 + "
        "e]^2)",
        "in x[4096], w[8]; y = sum(e < 8, d < 2, c < 2, b < 2, a < 64: x[a * 64 + b * 32 + c * 16 + d * 8 + "
        "e]^2)",
        "in x[4096], w[8]; y = sum(a < 8: w[a] * sum(b < 8, c < 8, d < 8: x[((a * 8 + b) * 8 + c) * 8 + "
        "d]^2))",
        "in x[8, 8, 8, 8], w[8]; t[i < 1] = sum(a < 8: w[a] * sum(b < 8: w[b] * sum(c < 8: w[c] *\n"
        "  sum(d < 8: x[i + a, i + b, i + c, i + d]^2)))); y = t[0]"}) {
    const Formula formula(std::string("out y; ") + text);
    const Value wanted = Call(formula, {}, {{x.begin(), x.end()}, Values(8, 1)}).settled()[0];
    EXPECT_GT(wanted.bound / wanted.high / in_f32.unit, 4096 / 4) << text;
    EXPECT_LT(std::abs(dot(x, x, 0) - wanted.high), 4 * wanted.bound) << text;
  }
}

TEST(Spelling, KeepsTheAllowanceOfChainedStencilsSmall) {
  for (const char* stencil :
       {"(t{0}[i] + t{0}[(i + 1) % n]) / 2", "sum(k < 4: t{0}[(i + k) % n] / 4)",
        "sum(k < 2: t{0}[(i + k) % n])", "sum(k < 2: t{0}[(i + 3 * k) % n])",
        "sum(i <= k < i + 2: t{0}[k % n])", "(t{0}[(i - 1) % n] + t{0}[i] + t{0}[(i + 1) % n]) / 3"}) {
    std::string text = "in x[n]; out y[n]; t0[i < n] = sum(j < 8: x[(i + j) % n]) / 8\n";
    for (int stage = 1; stage <= 30; ++stage) {
      text += fmt::format(fmt::runtime(std::string("t{1}[i < n] = ") + stencil + "\n"), stage - 1, stage);
      const Value value =
          Call(Formula(fmt::format("{}y = t{}", text, stage)), {8}, {Values(8, 0.1)}).settled()[0];
      EXPECT_LT(value.bound / value.high / in_f32.unit, 100 + 8 * stage) << text;
    }
  }
}

TEST(Spelling, CostsNoMoreForNamesThatAreReadOftenOrDeeply) {
  std::string text = "in x[n]; out y[n]; t0[i < n] = sum(j <= i: x[j]) + x[i]\n";
  for (int i = 1; i < 60; ++i) text += fmt::format("t{0} = if(x > 0, t{1} + 1, t{1} * 2)\n", i, i - 1);
  EXPECT_EQ(Call(Formula(text + "y = t59"), {2}, {{1, 1}}).settled()[1].high, 62);
  EXPECT_TRUE(Formula(text + "y = t59; require t59 > 0").has_general_requirement());
  const Formula gather("in x[n]; out y[n]; t[k < 2] = sum(j < n: x[j] * k); y[i] = t[i % 2] + x[i]");
  EXPECT_EQ(Call(gather, {20000}, {Values(20000, 1)}).evaluation.all(0).back().high, 20001);
}

/// A random expression, whose parts recur, and as many spellings of it as are asked for.
class Spellings {
 public:
  Spellings(unsigned seed, bool elementwise) : random_(seed), elementwise_(elementwise) { root_ = grow(5); }

  /// Each use of a part is named with this chance.
  Formula spell(double chance) {
    chance_ = chance;
    text_ =
        elementwise_ ? "in a[n], x[n], c; out y[n]\n" : "in a[n, n], x[n], c; out y[n, n]; also a: extreme\n";
    names_.clear();
    indices_ = statements_ = 0;
    const std::string right = write(root_, {"i", elementwise_ ? "i" : "j"});
    return Formula(fmt::format("{}y[{}] = {}", text_, elementwise_ ? "i" : "i, j", right));
  }

 private:
  /// A function of two indices. `form` has {0} and {1} for them, {2} for a new one, and {3} on for the
  /// operands.
  struct Part {
    std::string form;
    /// Each is a part, and which of the `positions` in fold() it is given.
    std::vector<std::array<int, 3>> operands;
    int depth = 0;
  };
  using Indices = std::array<std::string, 2>;

  int below(std::size_t count) { return static_cast<int>(random_() % count); }

  // A repeated index, a fixed position, a neighbour or a window. The last needs the part's own index.
  int computed(int second) { return std::array{0, 3, 4, 5, 6, second == 2 ? 7 : 4}[below(6)]; }

  int grow(int depth) {
    static const std::vector<std::string> leaves{"x[{0}]", "x[{1}]", "c", "2", "0.1"};
    static const std::vector<std::string> forms{"({3} + {4})",
                                                "({3} - {4})",
                                                "({3} * {4})",
                                                "({3} / {4})",
                                                "({3} + {4})",
                                                "({3} * {3})",
                                                "(-{3})",
                                                "({3})^2",
                                                "max({3}, {4})",
                                                "abs({3})",
                                                "tanh({3})",
                                                "stored({3})",
                                                "if({3}, {4}, {5})",
                                                "({3} < {4})",
                                                "if({3} > 0, {4}, {4} + {5})",
                                                "floor({3})",
                                                "sum({2} < n: {3})",
                                                "sum({2} < n: {3} * {4})",
                                                "({3} - sum({2} < n: {4}) / n)",
                                                "sum({2} <= {0}: {3})",
                                                "max({2} < n: {3})"};
    constexpr std::size_t reductions = 5;
    if (const int known = below(3 * parts_.size() + 1);
        known < std::ssize(parts_) && parts_[known].depth <= depth)
      return known;
    Part part{.depth = depth};
    if (depth == 0) {
      part.form = below(3) > 0 ? leaves[below(leaves.size())] : elementwise_ ? "a[{0}]" : "a[{0}, {1}]";
    } else {
      const bool reduces = !elementwise_ && below(3) == 0;
      part.form = forms[reduces ? forms.size() - 1 - below(reductions) : below(forms.size() - reductions)];
    }
    for (const char* slot : {"{3}", "{4}", "{5}"}) {
      const std::size_t place = part.form.find(slot);
      if (place == std::string::npos) break;
      const int first = below(4) == 0 ? 1 : 0;
      const int second = part.form.find("{2}") < place ? 2 : 1 - first;
      const auto or_another = [&](int index) {
        return elementwise_ || below(4) > 0 ? index : computed(second);
      };
      part.operands.push_back(
          {grow(below(2) == 0 ? depth - 1 : below(depth)), or_another(first), or_another(second)});
    }
    parts_.push_back(part);
    return static_cast<int>(parts_.size()) - 1;
  }

  std::string new_index() { return fmt::format("k{}", indices_++); }

  std::string fold(int place, const Indices& given) {
    const Part& part = parts_[place];
    const std::array indices{given[0], given[1], new_index()};
    const std::array<std::string, 8> positions{indices[0],
                                               indices[1],
                                               indices[2],
                                               "0",
                                               fmt::format("(({} + 1) % n)", given[0]),
                                               fmt::format("(({} - 1) % n)", given[0]),
                                               fmt::format("(({} + {}) % n)", given[0], given[1]),
                                               fmt::format("(({} + {}) % n)", given[0], indices[2])};
    std::array<std::string, 3> operands;
    for (std::size_t i = 0; i < part.operands.size(); ++i) {
      const auto [operand, first, second] = part.operands[i];
      operands[i] = write(operand, {positions[first], positions[second]});
    }
    return fmt::format(fmt::runtime(part.form), indices[0], indices[1], indices[2], operands[0], operands[1],
                       operands[2]);
  }

  // A name is new, or an earlier one, or a copy of that. Its axes come in either order.
  std::string write(int place, const Indices& given) {
    constexpr int most_names = 40;
    if (!std::bernoulli_distribution(chance_)(random_) || statements_ > most_names) return fold(place, given);
    if (!names_.contains(place) || below(3) == 0) {
      const std::string name = fmt::format("t{}", statements_++);
      const Indices own{"p", elementwise_ ? "p" : "q"};
      const std::string right = below(3) == 0 ? write(place, own) : fold(place, own);
      const bool transposed = below(2) == 0;
      const char* axes = elementwise_ ? "p < n" : transposed ? "q < n, p < n" : "p < n, q < n";
      text_ += fmt::format("{}[{}] = {}\n", name, axes, right);
      names_[place] = name + (elementwise_ ? "[{0}]" : transposed ? "[{1}, {0}]" : "[{0}, {1}]");
    }
    return fmt::format(fmt::runtime(names_[place]), given[0], given[1]);
  }

  std::mt19937 random_;
  bool elementwise_;
  std::vector<Part> parts_;
  int root_ = 0;
  double chance_ = 0;
  std::string text_;
  std::map<int, std::string> names_;
  int indices_ = 0;
  int statements_ = 0;
};

RC_GTEST_PROP(Spelling, ChangesNothingInAGeneratedFormula, (bool elementwise)) {
  const unsigned first = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<unsigned>()));
  for (const unsigned seed : {first, first + 1}) {
    Spellings spellings(seed, elementwise);
    const Formula folded = spellings.spell(0);
    const std::string wanted = derived_from(folded, seed);
    for (const double chance : {0.3, 0.9}) {
      const Formula named = spellings.spell(chance);
      RC_LOG() << folded.text() << "\n\n" << named.text() << "\n\n";
      RC_ASSERT(derived_from(named, seed) == wanted);
    }
  }
}

}  // namespace
}  // namespace ulpgate::formula::testing
