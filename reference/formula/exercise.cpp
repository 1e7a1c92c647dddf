// Evaluates a formula on a few fixed samples, and holds the fast level to Arb.
#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include <ulpgate/reference/formula/ensured.hpp>
#include <ulpgate/reference/formula/evaluation.hpp>
#include <ulpgate/reference/formula/probes.hpp>

namespace ulpgate::formula {
namespace {

constexpr double most_work = 2000;
constexpr double samples[] = {0.75, -2, 0, 1, 3e5, -1e-20, 0.1};
constexpr Rounding single_precision{0x1p-24, {0x1p-11, 0x1p-24}};

bool contradict(const Value& a, const Value& b) {
  if (std::isinf(a.radius) || std::isinf(b.radius)) return false;
  if (a.kind != b.kind) return true;
  if (a.kind != Class::finite || std::isinf(a.high) || std::isinf(b.high)) return false;
  // The difference is itself rounded, and so are parts below double's range.
  const double slack = 0x1p-100 * std::abs(a.high) + 0x1p-1070;
  return std::abs((a.high - b.high) + (a.low - b.low)) > (a.radius + b.radius) * (1 + 0x1p-40) + slack;
}

void exercise_at(const Formula& formula, Sizes sizes) {
  if (formula.work(sizes) > most_work || !formula.admits(sizes)) return;
  std::vector<std::vector<double>> values;
  std::size_t drawn = 0;
  for (const std::size_t input : formula.inputs()) {
    const std::size_t count = formula.elements(input, sizes);
    if (static_cast<double>(count) > most_work) return;
    formula.bounds(input, sizes);
    formula.pins(input, sizes);
    const bool integer = formula.arrays()[input].integer;
    for (double& value : values.emplace_back(count)) {
      value = integer ? static_cast<double>(count > 1 ? drawn % 2 : 0) : samples[drawn % std::size(samples)];
      ++drawn;
    }
  }
  const std::vector<std::span<const double>> inputs(values.begin(), values.end());
  formula.meets_general_requirements(sizes, inputs);
  Evaluation evaluation(formula, sizes, inputs, single_precision, most_work);
  for (std::size_t output = 0; output < formula.outputs().size(); ++output) {
    const std::vector<Value> fast = evaluation.all(output);
    for (std::size_t i = 0; i < fast.size(); ++i) {
      const Value ball = evaluation.at(output, i, 1);
      if (!contradict(fast[i], ball)) continue;
      throw std::logic_error(
          fmt::format("value {} is {} at the fast level, but {} in Arb", i, fast[i].high, ball.high));
    }
  }
}

}  // namespace

void exercise(std::string_view text) {
  const Formula formula(text);
  for (const Ensured& ensured : formula.ensured()) {
    if (ensured.formula) exercise_at(*ensured.formula, std::vector<std::size_t>(formula.sizes().size(), 2));
  }
  const Probes probes(formula);
  const std::vector<double> item(formula.components().size(), samples[0]);
  for (std::size_t i = 0; i < probes.list().size(); ++i) probes.read(i, item);
  for (const std::size_t size : {0, 1, 2, 4}) exercise_at(formula, std::vector(formula.sizes().size(), size));
}

}  // namespace ulpgate::formula
