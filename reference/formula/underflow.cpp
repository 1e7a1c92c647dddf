// A kernel may group a product's factors as it likes. In a * exp(p), or in a * (u / s), the factor that it
// computes may underflow although the product is a normal number, and what is lost there is multiplied by a.
// A quotient is also lost whole where its divisor overflows, as in a sigmoid's tail.
#include <algorithm>

#include <ulpgate/reference/formula/language/program.hpp>

namespace ulpgate::formula {
namespace {

struct Factors {
  /// The product of the inputs that are factors of the value, each taken as at least 1.
  double inputs = 1;
  /// How much the value moves for each unit that is lost in it or before it. 0 for a value that is not
  /// computed.
  double gain = 0;
  double value = 0;
};

Factors factors_of(Op op, Factors a, Factors b) {
  switch (op) {
    case Op::negate:
    case Op::abs:
    case Op::stored: return a;
    case Op::defined: return b;
    case Op::square:
    case Op::multiply: return {a.inputs * b.inputs, std::max({1.0, a.gain * b.inputs, b.gain * a.inputs})};
    case Op::divide: return {a.inputs, std::max({1.0, a.gain, b.gain > 0 ? a.inputs : 0})};
    case Op::function: return {1, 1};
    case Op::add:
    case Op::subtract:
    case Op::max:
    case Op::min:
    case Op::fmax:
    case Op::fmin:
    case Op::choose: return {std::max(a.inputs, b.inputs), std::max(a.gain, b.gain)};
    default: return {};
  }
}

// The quotient must underflow, or would but for a numerator such as the x beside exp(x).
double overflow_loss(double numerator, double divisor, double largest) {
  // A kernel's divisor may overflow a little early.
  constexpr double margin = 0.875;
  const double smallest_normal = 4 / largest;
  if (!(std::abs(divisor) > margin * largest)) return 0;
  const double quotient =
      std::abs(numerator) / std::min(std::abs(divisor), std::numeric_limits<double>::max());
  return std::abs(numerator) <= 2 * std::log(largest) || quotient <= smallest_normal ? quotient : 0;
}

}  // namespace

double Formula::underflow_loss(std::span<const double> item, double lost, double largest) const {
  const Program& program = *program_;
  const bool divides = std::ranges::any_of(program.steps, [&](const Step& step) {
    return step.op == Op::divide && step.reaches_output && program.steps[step.operands[1]].inputs.any();
  });
  std::vector<Factors> all(program.steps.size());
  for (std::size_t place = 0; place < all.size(); ++place) {
    const Step& step = program.steps[place];
    Factors& own = all[place];
    if (step.op == Op::input) {
      own.value = item[step.target];
      own.inputs = std::isfinite(own.value) ? std::max(1.0, std::abs(own.value)) : 1;
    } else if (step.op == Op::literal) {
      own.value = program.literals[step.target].value.rough().to_double();
    } else if (!step.operands.empty()) {
      const Factors a = all[step.operands[step.op == Op::choose ? 1 : 0]];
      const Factors b = all[step.operands.back()];
      own = factors_of(step.op, a, b);
      // So that no infinity meets a gain of 0.
      own.inputs = std::min(own.inputs, std::numeric_limits<double>::max());
      if (divides && step.reaches_output) {
        own.value = step.op == Op::choose ? plain_value(step, all[step.operands[0]].value, a.value, b.value)
                                          : plain_value(step, a.value, b.value);
      }
      if (step.divides_complex) {
        own.inputs = a.inputs / std::sqrt(b.inputs);
        own.gain = std::max(1.0, a.gain / std::sqrt(b.inputs));
      } else if (step.op == Op::divide && b.gain > 0) {
        own.gain = std::max(own.gain, overflow_loss(a.value, b.value, largest) / lost);
      }
    }
  }
  double gain = 0;
  for (const int output : program.output_definitions)
    gain = std::max(gain, all[program.output_step(output)].gain);
  return lost * std::min(gain, std::numeric_limits<double>::max());
}

}  // namespace ulpgate::formula
