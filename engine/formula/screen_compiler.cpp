// Turns a formula's steps into the screen's, which the host and the GPU both run. It adds what each step may
// lose in the operation's formats.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <ulpgate/engine/formula/arithmetic.hpp>
#include <ulpgate/engine/formula/domain.hpp>
#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::derived {
namespace {

using screen::Op;

const std::map<formula::Op, Op> operators{
    {formula::Op::negate, Op::negate},     {formula::Op::abs, Op::abs},
    {formula::Op::add, Op::add},           {formula::Op::subtract, Op::subtract},
    {formula::Op::multiply, Op::multiply}, {formula::Op::divide, Op::divide},
    {formula::Op::max, Op::max},           {formula::Op::min, Op::min},
    {formula::Op::fmax, Op::fmax},         {formula::Op::fmin, Op::fmin},
    {formula::Op::less, Op::less},         {formula::Op::less_equal, Op::less_equal},
    {formula::Op::equal, Op::equal},       {formula::Op::choose, Op::choose}};

screen::Shape shape_of(const formula::FunctionFacts& facts) {
  const auto pole_at = [](const formula::Edge& edge, double value) {
    return std::isfinite(edge.at) && edge.value == value ? static_cast<float>(edge.at) : NAN;
  };
  return {.takes_two = facts.arguments == 2,
          .takes_magnitudes = facts.grows_with_magnitude,
          .is_exact = facts.stepped,
          .is_wavy = facts.wave != formula::Wave::none || facts.poles != formula::Poles::none,
          .is_bessel_wave = facts.wave == formula::Wave::bessel,
          .has_gamma_poles = facts.poles == formula::Poles::gamma,
          .is_trusted_at_any_size = facts.screened_at_any_size,
          .falls_at = pole_at(facts.lower, -HUGE_VAL),
          .rises_at = pole_at(facts.upper, HUGE_VAL)};
}

class Compiler {
 public:
  Compiler(const Signature& signature, Element stored, screen::Program& program)
      : signature_(signature),
        source_(signature.formula.program()),
        program_(program),
        stored_(stored),
        unit_(unit_of(signature)) {}

  std::string run() {
    for (std::size_t i = 0; i < signature_.outputs.size(); ++i)
      program_.outputs[i].step =
          compile(source_.output_step(source_.output_definitions[signature_.output_places[i]]));
    for (const formula::Requirement& requirement : source_.requirements) {
      if (!requirement.general) continue;
      // `also` overrides a requirement, which the screen does not know how to do.
      if (source_.admits_nan) obstacle_ = "it has both a condition between inputs and NaN";
      const std::uint8_t holds = truth_of(compile(source_.nodes[requirement.condition].step));
      program_.condition = program_.has_condition
                               ? add({Op::min, static_cast<std::uint8_t>(program_.condition), holds})
                               : holds;
      program_.has_condition = true;
    }
    if (!program_.in_ulps) let_saturate();
    return obstacle_;
  }

 private:
  // A gelu's tail is a vast x times 1 + erf, which no interval of doubles can bound. What erf lacks of -1
  // there is far below the floor, unless a function or a comparison magnifies it. To divide by 0 is a doubt
  // anyway.
  void let_saturate() {
    const std::span steps = std::span(program_.steps).first(program_.step_count);
    const auto threshold = [](const screen::Step& step) {
      return step.op == Op::function ? facts_of(step.function).saturates_past : 0;
    };
    std::vector<bool> follows;
    for (const screen::Step& step : steps) {
      const bool reads = step.op > Op::constant && (follows[step.a] || follows[step.b] || follows[step.c]);
      if (reads && step.op >= Op::less && (step.op != Op::choose || follows[step.a])) return;
      follows.push_back(reads || threshold(step) > 0);
    }
    for (screen::Step& step : steps) step.shape.saturates_past = static_cast<float>(threshold(step));
  }

  std::uint8_t add(screen::Step step) {
    if (program_.step_count == screen::most_steps) {
      obstacle_ = fmt::format("it has more than {} operations", screen::most_steps);
      return 0;
    }
    if (step.op == Op::fmax || step.op == Op::fmin ||
        (step.op == Op::function && facts_of(step.function).on_nan == formula::OnNan::may_ignore))
      step.open_inputs =
          source_.admits_nan ? static_cast<std::uint8_t>(input_bit(step.a) | input_bit(step.b)) : 0;
    program_.open_inputs |= step.open_inputs;
    program_.steps[program_.step_count] = step;
    return static_cast<std::uint8_t>(program_.step_count++);
  }

  // Of the input that a step is, apart from its sign. Anything else makes a signalling NaN quiet.
  unsigned input_bit(std::uint8_t place) const {
    const screen::Step& step = program_.steps[place];
    return step.op == Op::input                          ? 1U << step.a
           : step.op == Op::negate || step.op == Op::abs ? input_bit(step.a)
                                                         : 0;
  }

  std::uint8_t opposite_of(std::uint8_t step) {
    if (!zero_) zero_ = add({});
    return add({Op::equal, step, *zero_});
  }
  std::uint8_t truth_of(std::uint8_t step) {
    const Op op = program_.steps[step].op;
    return op >= Op::less && op <= Op::equal ? step : opposite_of(opposite_of(step));
  }

  std::uint8_t constant(const formula::Fast& value) {
    const double nearest = value.rough().to_double();
    if (value.is_infinite()) return add({.low = nearest, .high = nearest});
    if (value.is_nan()) return add({.low = NAN, .high = NAN});
    const bool is_exact = value.is_double();
    const bool is_held = is_exact && round_to(signature_.compute, nearest) == nearest;
    return add({.low = is_exact ? nearest : std::nextafter(nearest, -HUGE_VAL),
                .high = is_exact ? nearest : std::nextafter(nearest, HUGE_VAL),
                .rounding = is_held ? 0 : unit_});
  }

  // exp(x) leaves the range of double long before log(1 + exp(x)) leaves that of float.
  std::uint8_t softplus(std::uint8_t x, bool adds_one) {
    return add({.op = Op::softplus,
                .a = x,
                .b = x,
                .shape = {.is_trusted_at_any_size = true},
                .rounding = unit_,
                .slack = adds_one ? unit_ : 0});
  }

  std::uint8_t compile(int place) {
    if (!steps_.contains(place)) steps_[place] = compile_anew(source_.steps[place]);
    return steps_[place];
  }

  std::uint8_t compile_anew(const formula::Step& step) {
    if (step.op == formula::Op::literal) return constant(source_.literals[step.target].value);
    if (step.op == formula::Op::input) {
      const bool is_exact =
          source_.input(step.target).exact || !is_floating(signature_.inputs[step.target].element);
      return add(
          {.op = Op::input, .a = static_cast<std::uint8_t>(step.target), .rounding = is_exact ? 0 : unit_});
    }
    if (step.softplus_of) return softplus(compile(*step.softplus_of), step.calls(formula::Function::log));
    std::array<std::uint8_t, 3> operands{};
    for (std::size_t i = 0; i < operands.size() && !step.operands.empty(); ++i)
      operands[i] = compile(step.operands[std::min(i, step.operands.size() - 1)]);
    const auto [a, b, c] = operands;
    const double rounding = step.integer ? 0 : unit_;
    if (step.op == formula::Op::function && facts_of(step.function).screened)
      return add({.op = Op::function,
                  .a = a,
                  .b = b,
                  .function = step.function,
                  .shape = shape_of(facts_of(step.function)),
                  .rounding = rounding});
    if (operators.contains(step.op))
      return add({.op = operators.at(step.op),
                  .a = a,
                  .b = b,
                  .c = c,
                  .rounding = step.op >= formula::Op::add && step.op <= formula::Op::divide ? rounding : 0});
    switch (step.op) {
      case formula::Op::square: {
        const std::uint8_t size = add({Op::abs, a, a});
        return add({.op = Op::multiply, .a = size, .b = size, .rounding = rounding});
      }
      case formula::Op::stored: {
        const Element type = step.target > 0 ? static_cast<Element>(step.target - 1) : stored_;
        return add({.op = Op::same,
                    .a = a,
                    .b = a,
                    .rounding = is_floating(type) && epsilon(type) / 2 > unit_ ? epsilon(type) / 2 : 0});
      }
      case formula::Op::not_equal: return opposite_of(add({Op::equal, a, b}));
      case formula::Op::opposite: return opposite_of(a);
      case formula::Op::both:
      case formula::Op::either:
        return add({step.op == formula::Op::both ? Op::min : Op::max, truth_of(a), truth_of(b)});
      default:
        obstacle_ = fmt::format("the fast screen cannot evaluate '{}'", source_.source.excerpt(step.span));
        return 0;
    }
  }

  const Signature& signature_;
  const formula::Program& source_;
  screen::Program& program_;
  Element stored_;
  double unit_;
  std::map<int, std::uint8_t> steps_;
  std::optional<std::uint8_t> zero_;
  std::string obstacle_;
};

}  // namespace

std::string compile_screen(const Signature& signature, Element stored, screen::Program& program) {
  return Compiler(signature, stored, program).run();
}

}  // namespace ulpgate::derived
