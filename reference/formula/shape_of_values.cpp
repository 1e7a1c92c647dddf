// Takes intervals through the steps: one of each step's values, and one of the powers of an input in it.
#include <ulpgate/reference/formula/shape_of_values.hpp>

#include <algorithm>

#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::formula {
namespace {

struct Interval {
  double low = -infinity;
  double high = infinity;

  bool is(double point) const { return low == point && high == point; }
  bool holds_zero() const { return low <= 0 && high >= 0; }
};

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

// For a step that is monotonic in each operand. An infinite end is a finite number, so 0 times it is 0.
Interval between_corners(const Step& step, Interval a, Interval b) {
  Interval result{infinity, -infinity};
  for (const double x : {a.low, a.high}) {
    for (const double y : {b.low, b.high}) {
      const double value = step.op == Op::multiply && (x == 0 || y == 0) ? 0 : plain_value(step, x, y);
      if (std::isnan(value)) return {};
      result = hull(result, {value, value});
    }
  }
  return result;
}

Interval magnitudes(Interval x) {
  return {x.holds_zero() ? 0 : std::min(std::abs(x.low), std::abs(x.high)), std::max(-x.low, x.high)};
}

Interval values_of_function(const Step& step, Interval x) {
  const FunctionFacts& facts = facts_of(step.function);
  if (facts.wave == Wave::steady || (facts.wave == Wave::bessel && facts.lower.at == -infinity))
    return {-1, 1};
  // All others that the screen knows are monotonic.
  if (!facts.screened || facts.arguments == 2 || facts.wave != Wave::none || facts.poles != Poles::none)
    return {};
  if (facts.grows_with_magnitude) x = magnitudes(x);
  return between_corners(step, {std::max(x.low, facts.lower.at), std::min(x.high, facts.upper.at)}, {0, 0});
}

Interval values_of(const Program& program, const Step& step, Interval a, Interval b) {
  switch (step.op) {
    case Op::literal: {
      const double value = program.literals[step.target].value.rough().to_double();
      return std::isnan(value) ? Interval() : Interval{value, value};
    }
    case Op::abs:
    case Op::square: return between_corners(step, magnitudes(a), {0, 0});
    case Op::function: return values_of_function(step, a);
    case Op::choose: return hull(a, b);
    case Op::add: return {a.low + b.low, a.high + b.high};
    case Op::subtract: return {a.low - b.high, a.high - b.low};
    case Op::divide: return b.holds_zero() ? Interval() : between_corners(step, a, b);
    case Op::negate:
    case Op::stored:
    case Op::multiply:
    case Op::max:
    case Op::min: return between_corners(step, a, b);
    default: return {};
  }
}

// Unbounded unless the step is a sum of such powers.
Interval powers_in(const Step& step, Interval a, Interval b) {
  switch (step.op) {
    case Op::input: return {1, 1};
    case Op::negate:
    case Op::abs:
    case Op::stored: return a;
    case Op::square:
    case Op::multiply: return {a.low + b.low, a.high + b.high};
    case Op::divide: return b.low == b.high ? Interval{a.low - b.low, a.high - b.low} : Interval();
    case Op::function:
      return step.calls(Function::sqrt) && a.low == a.high ? Interval{a.low / 2, a.low / 2} : Interval();
    case Op::add:
    case Op::subtract:
    case Op::max:
    case Op::min:
    case Op::choose: return hull(a, b);
    default: return {};
  }
}

// `of` gets a step, and what it gave for the step's first and last operands, or for a choice's two branches.
template <class Of>
Interval through_steps(const Program& program, int last, Of of) {
  std::vector<Interval> all;
  for (const Step& step : std::span(program.steps).first(last + 1)) {
    const bool is_leaf = step.operands.empty();
    all.push_back(of(step, is_leaf ? Interval() : all[step.operands[step.op == Op::choose ? 1 : 0]],
                     is_leaf ? Interval() : all[step.operands.back()]));
  }
  return all.back();
}

}  // namespace

ShapeOfValues shape_of_values(const Formula& formula, std::size_t output) {
  const Program& program = formula.program();
  const int last = program.output_step(program.output_definitions[output]);
  const Interval values = through_steps(program, last, [&](const Step& step, Interval a, Interval b) {
    return values_of(program, step, a, b);
  });
  ShapeOfValues shape{std::fmax(values.low, -infinity), std::fmin(values.high, infinity)};
  for (std::size_t input = 0; input < program.inputs.size(); ++input) {
    const Interval powers = through_steps(program, last, [&](const Step& step, Interval a, Interval b) {
      return step.inputs[input] ? powers_in(step, a, b) : Interval{0, 0};
    });
    if (std::isfinite(powers.low - powers.high) && !powers.is(0))
      shape.factors.push_back({input, powers.low, powers.high});
  }
  return shape;
}

}  // namespace ulpgate::formula
