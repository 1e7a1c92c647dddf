// The screen may never pass what the judge fails, on any instruction set. Both see kernels that are off by
// more and more.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>

#include <ulpgate/engine/declare/input_space.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/screen/tile.hpp>
#include <ulpgate/engine/formula/specification.hpp>
#include <ulpgate/engine/judge/trial.hpp>
#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t tiles = 3;

// Vectors of any width give the same bits. Single doubles have SLEEF's unfused functions, whose last bit may
// differ. The tile is left with the best target's estimates.
void estimate_on_each_target(const screen::Program& program, screen::Tile& tile, const std::string& text) {
  const auto estimates_on = [&](std::int64_t targets) {
    hwy::SetSupportedTargetsForTest(targets);
    screen::estimate_tile(program, tile);
    hwy::SetSupportedTargetsForTest(0);
    return tile.errors;
  };
  const screen::Values single = estimates_on(HWY_SCALAR);
  const screen::Values narrow = estimates_on(hwy::SupportedTargets() & (HWY_AVX2 | HWY_NEON));
  const screen::Values best = estimates_on(hwy::SupportedTargets());
  // Where a formula cancels, that bit is a part of a bound that has been limited.
  const double tolerance = text.find("1 - cos") == std::string::npos ? 1e-6 : 0.02;
  for (std::size_t lane = 0; lane < screen::lanes; ++lane) {
    EXPECT_TRUE(same_value(narrow[lane], best[lane])) << text << " at " << tile.inputs[0][lane];
    EXPECT_TRUE(same_value(single[lane], best[lane]) ||
                std::abs(single[lane] - best[lane]) < tolerance * (1 + best[lane]))
        << text << " at " << tile.inputs[0][lane] << ": " << single[lane] << " and " << best[lane];
  }
}

// Returns the share of the cases that the screen left in doubt.
double compare_with_the_judge(const std::string& text, Format format) {
  const Operation operation = declare_formula({.formula = {"f", text, "f"}, .format = format});
  const screen::Program& program = operation.input_space->program;
  EXPECT_EQ(operation.input_space->obstacle, "") << text;
  const Element element = working_element(format);
  const ArrayId output = operation.measured_outputs()[0];
  const auto tile = std::make_unique<screen::Tile>();
  Random random(1);
  std::size_t doubts = 0;
  for (std::size_t round = 0; round < tiles; ++round) {
    Call call = blank_call(operation, screen::lanes);
    for (std::size_t input = 0; input < program.input_count; ++input) {
      for (std::size_t lane = 0; lane < screen::lanes; ++lane) {
        const double any = random.bit_pattern(format, -largest_finite(format), largest_finite(format));
        tile->inputs[input][lane] = call[ArrayId{input}][lane] =
            round_to(element, round == 0 ? any : random.sign() * random.logarithmic(1e-3, 200));
      }
    }
    Oracle oracle(operation, call);
    Call outputs = blank_call(operation, screen::lanes, Role::output);
    for (std::size_t lane = 0; lane < screen::lanes; ++lane) {
      const double right = oracle.wanted(lane)[0].high;
      const double off = right * (1 + random.sign() * random.logarithmic(0.1, 100) * epsilon(format));
      tile->got[0][lane] = outputs[output][lane] =
          round_to(element, random.pick({right, off, off, off, off, -right, 0.0, HUGE_VAL, double{NAN},
                                         largest_finite(format)}));
    }
    estimate_on_each_target(program, *tile, text);
    const Contract contract;
    const Trial trial(operation, call, oracle, contract, {{outputs}});
    for (std::size_t lane = 0; lane < screen::lanes; ++lane) {
      const Score& score = trial.scores()[lane];
      const double estimate = tile->errors[lane];
      doubts += std::isnan(estimate) ? 1 : 0;
      if (!score.judged || std::isnan(estimate) || estimate == screen::outside_the_domain) continue;
      if (estimate == screen::unbounded_result) {
        EXPECT_TRUE(!score.fails() && trial.is_unbounded(lane)) << text << " at " << call[ArrayId{0}][lane];
        continue;
      }
      EXPECT_GE(estimate * 1.001 + 1e-6, std::min(score.error, 1e3))
          << text << " at " << call[ArrayId{0}][lane] << ", got " << tile->got[0][lane];
      // Or else every block would go to the judge.
      if (program.in_ulps && score.error < 1e3) {
        EXPECT_LE(estimate, 2 * score.error + 1e-3) << text << " at " << call[ArrayId{0}][lane];
      }
    }
  }
  return static_cast<double>(doubts) / (tiles * screen::lanes);
}

TEST(Screen, IsNeverBelowTheJudgeOnMath) {
  for (const formula::Builtin& builtin : formula::builtins()) {
    if (!builtin.name.starts_with("math.") || builtin.text.find("complex") != std::string_view::npos)
      continue;
    const std::string text(builtin.text);
    const bool takes_two = text.find("z =") != std::string::npos;
    EXPECT_LT(compare_with_the_judge(text, takes_two ? Format::f16 : Format::f32), 0.05) << text;
  }
}

TEST(Screen, IsNeverBelowTheJudgeOnDerivedBounds) {
  for (const char* text :
       {"y = x / (1 + exp(-x))", "y = x / 2 * (1 + erf(x / sqrt(2)))", "y = log1p(exp(x))",
        "y = log(1 + exp(x))", "y = x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))",
        "y = if(x > 0.1, x, 1.6 * (exp(x) - 1))", "y = max(0, min(x + 3, 6)) * x / 6",
        "y = x - floor(x); exact x", "y = floor(x)", "y = stored(x * 3) - x"})
    EXPECT_LT(compare_with_the_judge(text, Format::f32), 0.1) << text;
  for (const char* text : {"z = x * y + x", "z = sqrt(x^2 + y^2)", "z = x / y; require x < y",
                           "z = if(x != y and not x > 1, x - y, 1)"})
    EXPECT_LT(compare_with_the_judge(text, Format::bf16), 0.1) << text;
}

TEST(Screen, IsNeverBelowTheJudgeAtPoles) {
  for (const char* text :
       {"y = tan(x)", "y = (1 - cos(x)) / x^2", "y = sin(3 * x)", "y = log(1 + erf(x))",
        "y = tanh(tan(3 * x))", "y = 1 / (1 - cos(x))", "y = log(1 - cos(x))", "y = atanh(tanh(x))",
        "y = lgamma(x)", "y = (1 - cos(x))^-1.5", "y = exp(1 / (x * x - x))"}) {
    for (const Format format : {Format::f32, Format::bf16}) compare_with_the_judge(text, format);
  }
}

TEST(Screen, IsNeverBelowTheJudgeWhereResultsSaturate) {
  for (const Format format : {Format::e4m3, Format::e5m2})
    EXPECT_LT(compare_with_the_judge("y = 1000 * x", format), 0.2);
}

TEST(Screen, CountsEveryBitPatternOnceAndInOrder) {
  const Operation operation =
      declare_formula({.formula = {"f", "y = x; also x: inf, -inf, nan", "f"}, .format = Format::f16});
  const screen::Input& input = operation.input_space->program.inputs[0];
  ASSERT_EQ(input.count, 65'536);
  std::vector<bool> seen(input.count);
  double before = -HUGE_VAL;
  for (std::uint64_t place = 0; place < input.count; ++place) {
    const std::uint32_t bits = screen::bits_at(input, place);
    std::array<double, 1> loaded{};
    load_elements(Element::f16, &bits, loaded);
    ASSERT_FALSE(seen.at(bits));
    seen[bits] = true;
    ASSERT_TRUE(same_value(screen::decoded(input.encoding, bits), loaded[0]) && !(loaded[0] < before))
        << bits;
    before = loaded[0];
  }
}

}  // namespace
}  // namespace ulpgate
