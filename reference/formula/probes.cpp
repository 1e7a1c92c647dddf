// Chooses the probes among a formula's steps, and reads one by running only the steps that it needs.
#include <ulpgate/reference/formula/probes.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/reference/formula/language/program.hpp>
#include <ulpgate/reference/formula/numbers/ball.hpp>

namespace ulpgate::formula {
namespace {

constexpr int probe_bits = 64;

// Adds all that the step needs, and then the step. An input needs nothing, since the item has its value.
void collect(const Program& program, int place, std::vector<int>& steps, std::vector<bool>& seen) {
  if (place < 0 || seen[place]) return;
  seen[place] = true;
  if (program.steps[place].op != Op::input) {
    for (const int operand : program.steps[place].operands) collect(program, operand, steps, seen);
  }
  steps.push_back(place);
}

// The real steps of a complex operation all have its text.
std::string name_of(const Program& program, int place) {
  const Step& step = program.steps[place];
  const std::string text = program.text_of(step);
  bool has_complex = program.components.size() > program.inputs.size();
  for (const Definition& definition : program.definitions) {
    if (!definition.real_part) continue;
    has_complex = true;
    if (program.output_step(*definition.real_part) == place) return "re(" + text + ")";
    if (program.output_step(*definition.real_part + 1) == place) return "im(" + text + ")";
  }
  const auto shares_it = [&](const Step& other) {
    return other.span.begin == step.span.begin && other.span.end == step.span.end && !other.operands.empty();
  };
  return has_complex && std::ranges::count_if(program.steps, shares_it) > 1 ? "a step of " + text : text;
}

double function_value(Function function, double a, double b) {
  if (function == Function::pow) return std::pow(a, b);
  if (const auto libm = facts_of(function).libm) return static_cast<double>(libm(a));
  if (facts_of(function).on_integers)
    return (facts_of(function).code ? apply(function, Fast::of(a))
                                    : apply(function, Fast::of(a), Fast::of(b)))
        .rough()
        .to_double();
  const Ball x = Ball::of(a, probe_bits);
  return (facts_of(function).arguments == 2 ? apply(function, x, Ball::of(b, probe_bits))
                                            : apply(function, x))
      .rough()
      .to_double();
}

}  // namespace

double plain_value(const Operator& step, double a, double b, double c) {
  switch (step.op) {
    case Op::negate: return -a;
    case Op::abs: return std::abs(a);
    case Op::square: return a * a;
    case Op::function: return function_value(step.function, a, b);
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::quotient: return std::floor(a / b);
    case Op::modulo: return a - b * std::floor(a / b);
    case Op::max:
    case Op::fmax: return std::fmax(a, b);
    case Op::min:
    case Op::fmin: return std::fmin(a, b);
    case Op::choose: return a != 0 ? b : c;
    case Op::less: return a < b ? 1 : 0;
    case Op::less_equal: return a <= b ? 1 : 0;
    case Op::equal: return a == b ? 1 : 0;
    case Op::not_equal: return a != b ? 1 : 0;
    case Op::both: return a * b;
    case Op::either: return std::max(a, b);
    case Op::opposite: return 1 - a;
    default: return a;
  }
}

Probes::Probes(Formula formula) : formula_(std::move(formula)) {
  const Program& program = formula_.program();
  if (!program.elementwise &&
      std::ranges::any_of(program.arrays, [](const Array& one) { return !one.axes.empty(); }))
    return;
  std::vector<int> steps;
  std::vector<bool> seen(program.steps.size());
  for (const int root : program.roots) collect(program, root, steps, seen);
  for (const int place : steps) {
    const Step& step = program.steps[place];
    if (step.inputs.none() || is_element(step.op)) continue;
    const std::string text = name_of(program, place);
    const int first = step.operands.front();
    const int last = step.operands.back();
    const auto compare_with = [&](int operand, double constant) {
      add(Probe::Kind::comparison, fmt::format("{} = {}", program.text_of(program.steps[operand]), constant),
          {{}, -1, operand, -1, constant});
    };
    if (compares(step.op)) {
      add(Probe::Kind::comparison, text, {{}, -1, first, last});
    } else if (step.op == Op::abs) {
      compare_with(first, 0);
    } else if (step.op != Op::negate && !is_condition(step.op)) {
      add(Probe::Kind::value, text, {{}, place});
    }
    if (step.op == Op::add || step.op == Op::subtract) add(Probe::Kind::sum, text, {{}, place, first, last});
    if (step.op != Op::function) continue;
    if (step.function == Function::copysign) compare_with(last, 0);
    if (step.cut != Cut::none)
      add(Probe::Kind::comparison, "the side of the branch cut of " + program.text_of(step), {{}, -1, first});
    const FunctionFacts& facts = facts_of(step.function);
    for (const double edge : {facts.lower.at, facts.upper.at, facts.pole.value_or(infinity)}) {
      if (std::isfinite(edge)) compare_with(last, edge);
    }
  }
}

void Probes::add(Probe::Kind kind, std::string text, Recipe recipe) {
  const Program& program = formula_.program();
  std::vector<bool> seen(program.steps.size());
  for (const int step : {recipe.value, recipe.left, recipe.right}) collect(program, step, recipe.steps, seen);
  InputSet used;
  for (const int step : recipe.steps) {
    // One item cannot give these.
    const Op op = program.steps[step].op;
    if (op == Op::index || op == Op::size || op == Op::defined || is_reduction(op)) return;
    if (op == Op::input) used.set(program.component_of(program.steps[step]));
  }
  // The parts of a function that is written out in others share its text, and the last part is the whole.
  const auto same = [&](const Probe& other) { return other.kind == kind && other.text == text; };
  if (const auto found = std::ranges::find_if(list_, same); found != list_.end()) {
    recipes_.erase(recipes_.begin() + (found - list_.begin()));
    list_.erase(found);
  }
  if (used.none()) return;
  list_.push_back({kind, std::move(text), places_in(used)});
  recipes_.push_back(std::move(recipe));
}

Reading Probes::read(std::size_t probe, std::span<const double> item) const {
  const Program& program = formula_.program();
  const Recipe& recipe = recipes_.at(probe);
  thread_local std::vector<double> values;
  values.resize(program.steps.size());
  for (const int place : recipe.steps) {
    const Step& step = program.steps[place];
    const auto operand = [&](std::size_t i) {
      return i < step.operands.size() ? values[step.operands[i]] : 0;
    };
    switch (step.op) {
      case Op::literal: values[place] = program.literals[step.target].value.rough().to_double(); break;
      case Op::input: values[place] = item[program.component_of(step)]; break;
      default: values[place] = plain_value(step, operand(0), operand(1), operand(2));
    }
  }
  if (recipe.left < 0) return {values[recipe.value]};
  const double left = values[recipe.left];
  const double right = recipe.right < 0 ? recipe.constant : values[recipe.right];
  if (recipe.value < 0) return {left - right, left, right};
  return {values[recipe.value], left, program.steps[recipe.value].op == Op::subtract ? -right : right};
}

}  // namespace ulpgate::formula
