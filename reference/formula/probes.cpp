#include <ulpgate/reference/formula/probes.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <ulpgate/reference/formula/language/program.hpp>
#include <ulpgate/reference/formula/numbers/ball.hpp>

namespace ulpgate::formula {
namespace {

constexpr int probe_bits = 64;

// Adds the node and all that it needs. Returns false if one of them cannot be had from one item.
bool collect(const Program& program, int place, std::set<int>& steps) {
  if (place < 0 || !steps.insert(place).second) return true;
  const Node& node = program.nodes[place];
  if (node.op == Op::index || node.op == Op::size || is_reduction(node.op)) return false;
  if (node.op == Op::defined) return collect(program, program.definitions[node.target].root, steps);
  return node.op == Op::input ||
         std::ranges::all_of(node.operands, [&](int operand) { return collect(program, operand, steps); });
}

double function_value(Function function, double a, double b) {
  if (function == Function::pow) return std::pow(a, b);
  if (const auto libm = facts_of(function).libm) return static_cast<double>(libm(a));
  const Ball x = Ball::of(a, probe_bits);
  return (facts_of(function).arguments == 2 ? apply(function, x, Ball::of(b, probe_bits))
                                            : apply(function, x))
      .rough()
      .to_double();
}

double operation_value(const Node& node, double a, double b, double c) {
  switch (node.op) {
    case Op::negate: return -a;
    case Op::abs: return std::abs(a);
    case Op::square: return a * a;
    case Op::function: return function_value(node.function, a, b);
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

}  // namespace

Probes::Probes(Formula formula) : formula_(std::move(formula)) {
  const Program& program = formula_.program();
  if (!program.elementwise &&
      std::ranges::any_of(program.arrays, [](const Array& one) { return !one.axes.empty(); }))
    return;
  for (int place = 0; place < std::ssize(program.nodes); ++place) {
    const Node& node = program.nodes[place];
    if (node.inputs.none() || is_element(node.op)) continue;
    const std::string text = program.source.excerpt(node.span);
    const int first = node.operands.front();
    const int last = node.operands.back();
    const auto compare_with = [&](int operand, double constant) {
      add(Probe::Kind::comparison,
          fmt::format("{} = {}", program.source.excerpt(program.nodes[operand].span), constant),
          {{}, -1, operand, -1, constant});
    };
    if (is_comparison(node.op) || (node.op >= Op::max && node.op <= Op::fmin)) {
      add(Probe::Kind::comparison, text, {{}, -1, first, last});
    } else if (node.op == Op::abs) {
      compare_with(first, 0);
    } else if (node.op != Op::negate && !is_condition(node.op)) {
      add(Probe::Kind::value, text, {{}, place});
    }
    if (node.op == Op::add || node.op == Op::subtract) add(Probe::Kind::sum, text, {{}, place, first, last});
    if (node.op != Op::function) continue;
    if (node.function == Function::copysign) compare_with(last, 0);
    for (const double edge : {facts_of(node.function).lower.at, facts_of(node.function).upper.at}) {
      if (std::isfinite(edge)) compare_with(first, edge);
    }
  }
}

void Probes::add(Probe::Kind kind, std::string text, Recipe recipe) {
  const Program& program = formula_.program();
  const auto same = [&](const Probe& other) { return other.kind == kind && other.text == text; };
  std::set<int> steps;
  const auto needs = [&](int node) { return collect(program, node, steps); };
  if (!needs(recipe.node) || !needs(recipe.left) || !needs(recipe.right)) return;
  // The parts of a function that is written out in others share its text, and the last part is the whole.
  if (const auto found = std::ranges::find_if(list_, same); found != list_.end()) {
    recipes_.erase(recipes_.begin() + (found - list_.begin()));
    list_.erase(found);
  }
  InputSet used;
  for (const int step : steps) used |= program.nodes[step].inputs;
  if (used.none()) return;
  list_.push_back({kind, std::move(text), places_in(used)});
  recipe.steps.assign(steps.begin(), steps.end());
  recipes_.push_back(std::move(recipe));
}

Reading Probes::read(std::size_t probe, std::span<const double> item) const {
  const Program& program = formula_.program();
  const Recipe& recipe = recipes_.at(probe);
  thread_local std::vector<double> values;
  values.resize(program.nodes.size());
  for (const int step : recipe.steps) {
    const Node& node = program.nodes[step];
    const auto operand = [&](std::size_t i) {
      return i < node.operands.size() ? values[node.operands[i]] : 0;
    };
    switch (node.op) {
      case Op::literal: values[step] = program.literals[node.target].value.rough().to_double(); break;
      case Op::input: values[step] = item[node.target]; break;
      case Op::defined: values[step] = values[program.definitions[node.target].root]; break;
      default: values[step] = operation_value(node, operand(0), operand(1), operand(2));
    }
  }
  if (recipe.left < 0) return {values[recipe.node]};
  const double left = values[recipe.left];
  const double right = recipe.right < 0 ? recipe.constant : values[recipe.right];
  if (recipe.node < 0) return {left - right, left, right};
  return {values[recipe.node], left, program.nodes[recipe.node].op == Op::subtract ? -right : right};
}

}  // namespace ulpgate::formula
