// A kernel may group a product's factors as it likes. In a * exp(p), or in a * (u / s), the factor that it
// computes may underflow although the product is a normal number, and what is lost there is multiplied by a.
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

}  // namespace

double Formula::underflow_gain(std::span<const double> item) const {
  const Program& program = *program_;
  std::vector<Factors> all(program.steps.size());
  for (std::size_t place = 0; place < all.size(); ++place) {
    const Step& step = program.steps[place];
    if (step.op == Op::input) {
      all[place].inputs = std::isfinite(item[step.target]) ? std::max(1.0, std::abs(item[step.target])) : 1;
    } else if (!step.operands.empty()) {
      all[place] =
          factors_of(step.op, all[step.operands[step.op == Op::choose ? 1 : 0]], all[step.operands.back()]);
      // So that no infinity meets a gain of 0.
      all[place].inputs = std::min(all[place].inputs, std::numeric_limits<double>::max());
    }
  }
  double gain = 0;
  for (const int output : program.output_definitions)
    gain = std::max(gain, all[program.output_step(output)].gain);
  return std::min(gain, std::numeric_limits<double>::max());
}

}  // namespace ulpgate::formula
