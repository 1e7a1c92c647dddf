// Finds the steps for which a sound kernel uses a well-known method in place of the formula as written: a
// mean or a variance in one pass, a norm with scaled terms, and a softplus that cannot overflow.
#include <algorithm>

#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

// The sum in `x - sum(...) / n`, or in the square of that.
std::optional<int> sum_subtracted_in(const Program& program, const Step& step) {
  if (step.op == Op::square) return sum_subtracted_in(program, program.value_of(step.operands[0]));
  if (step.op != Op::subtract) return std::nullopt;
  for (const int side : step.operands) {
    const Step& mean = program.value_of(side);
    if (mean.op != Op::divide && mean.op != Op::multiply) continue;
    for (const int operand : mean.operands) {
      if (program.value_of(operand).op == Op::sum) return operand;
    }
  }
  return std::nullopt;
}

// Welford's method has only a running mean to take from each term.
void mark_one_pass(Program& program, Step& sum) {
  const Step& term = program.value_of(sum.operands[2]);
  const bool is_product = term.op == Op::multiply || term.op == Op::square;
  for (const int factor : is_product ? term.operands : std::vector{sum.operands[2]}) {
    const std::optional<int> mean = sum_subtracted_in(program, program.value_of(factor));
    if (!mean) continue;
    sum.one_pass = true;
    for (int other = 0; other < std::ssize(program.steps); ++other)
      program.steps[other].one_pass |= are_alike(program, *mean, other);
  }
}

bool is_count(const Step& step) { return step.integer && step.inputs.none(); }

// A sum over a count, times the reciprocal of one, or of terms that are each over one.
void mark_mean(Program& program, const Step& step) {
  const auto operand = [&](const Step& of, int place) -> const Step& {
    return program.value_of(of.operands[place]);
  };
  const auto is_over_count = [&](const Step& one) {
    return one.op == Op::divide && is_count(operand(one, 1));
  };
  const auto mark = [&](const Step& sum) {
    program.steps[&sum - program.steps.data()].one_pass |= sum.op == Op::sum;
  };
  if (is_over_count(step)) mark(operand(step, 0));
  if (step.op == Op::sum && is_over_count(operand(step, 2))) mark(step);
  for (int side = 0; side < 2 && step.op == Op::multiply; ++side) {
    if (is_over_count(operand(step, side)) && operand(step, side).inputs.none())
      mark(operand(step, 1 - side));
  }
}

void mark_scaled(Program& program, Step& sum) {
  const Step& term = program.value_of(sum.operands[2]);
  const bool is_power = term.op == Op::square || term.calls(Function::pow) ||
                        (term.op == Op::multiply && are_alike(program, term.operands[0], term.operands[1]));
  const auto is_root = [](const Step& step) {
    return step.calls(Function::sqrt) || step.calls(Function::pow);
  };
  sum.scaled |= is_power && std::ranges::any_of(program.steps, is_root);
  if (term.op != Op::multiply && term.op != Op::square) return;
  for (const std::size_t input : places_in(term.inputs))
    sum.scaled |= program.arrays[program.inputs[input]].also.extreme;
}

void mark_softplus(const Program& program, Step& step) {
  const auto mark = [&](int power) {
    if (program.steps[power].calls(Function::exp)) step.softplus_of = program.steps[power].operands[0];
  };
  if (step.calls(Function::log1p)) mark(step.operands[0]);
  if (!step.calls(Function::log) || program.steps[step.operands[0]].op != Op::add) return;
  const std::vector<int>& addends = program.steps[step.operands[0]].operands;
  if (program.is_literal(addends[0], "1")) mark(addends[1]);
  if (program.is_literal(addends[1], "1")) mark(addends[0]);
}

}  // namespace

void mark_idioms(Program& program) {
  for (Step& step : program.steps) {
    mark_softplus(program, step);
    mark_mean(program, step);
    if (step.op != Op::sum || !step.reaches_output) continue;
    mark_one_pass(program, step);
    mark_scaled(program, step);
  }
}

}  // namespace ulpgate::formula
