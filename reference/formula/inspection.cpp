// Runs the fast level with an observer, to learn how large a formula's inner values get and how its
// comparisons fall.
#include <ulpgate/reference/formula/inspection.hpp>

#include <algorithm>
#include <cmath>

#include <ulpgate/reference/formula/evaluate/level.hpp>

namespace ulpgate::formula {
namespace {

constexpr double margin_for_any_order = 0x1p32;
// For sizes that only some other spelling of the formula has, and no sum multiplies further.
constexpr double margin_for_other_spellings = 0x1p8;
constexpr Rounding no_bounds;

bool is_arithmetic(Op op) {
  return op == Op::square || op == Op::stored || op == Op::function ||
         (op >= Op::sum && op <= Op::transform) || (op >= Op::add && op <= Op::modulo);
}

// Calls `visit` after every few values of each output, until it returns false.
template <class Visitor>
void for_each_value(const Arguments& arguments, Visitor visit) {
  constexpr std::size_t values_at_once = 16;
  Levels levels(arguments);
  std::array<Value, values_at_once> values;
  for (const int output : arguments.program.output_definitions) {
    const Definition& definition = arguments.program.definitions[output];
    const std::size_t count = levels.positions(definition.loops.extents);
    for (std::size_t first = 0; first < count; first += values_at_once) {
      levels.at(0).fill(definition, first, std::span(values).first(std::min(values_at_once, count - first)));
      if (!visit()) return;
    }
  }
}

class RoomObserver final : public Observer {
 public:
  RoomObserver(const Program& program, const Room& room)
      : program_(program), room_(room), is_computed_with_(program.steps.size()) {
    // A value that is only compared, chosen or copied may have any size.
    for (auto place = static_cast<int>(program.steps.size()); place-- > 0;) {
      const bool hands_on = program.steps[place].op == Op::defined && is_computed_with_[place];
      if (!hands_on && !is_arithmetic(program.value_of(place).op)) continue;
      is_computed_with_[place] = true;
      for (const int operand : program.steps[place].operands) is_computed_with_[operand] = true;
    }
  }

  // Sums of inputs are read in runs, which the observer does not see.
  void see_inputs(Inputs inputs) {
    std::vector<double> octaves(program_.inputs.size());
    for (const Node& node : program_.nodes) {
      if (node.op != Op::input || node.step < 0) continue;
      double largest = 0;
      for (const double value : inputs[node.target]) {
        if (!std::isfinite(value)) continue;
        largest = std::max(largest, std::abs(value));
        saw(node, Rough::of(std::abs(value)), {});
      }
      octaves[node.target] = largest > 0 ? std::log2(largest) : 0;
    }
    for (const Step& step : program_.steps) {
      if (step.op == Op::multiply || step.op == Op::divide) see_factors(step.inputs, octaves);
    }
  }

  void saw(const Node& node, Rough size, Rough bound) override {
    if (node.inputs.none() || !is_computed_with_[node.step]) return;
    // A kernel keeps integers in 64 bits at most.
    constexpr double largest_integer = 0x1p62;
    const double most =
        node.integer ? largest_integer
        : node.op == Op::stored
            ? std::min((node.target > 0 ? number_types[node.target - 1].largest : room_.largest_stored) / 2,
                       largest())
            : largest();
    // A bound is a rounding of the sizes that have gone into a value, even if they cancel in it.
    const Rough widest_bound = Rough::of(room_.unit * room_.largest / margin_for_other_spellings);
    has_room &= size <= Rough::of(most) && bound <= widest_bound &&
                (size.is_zero() || node.integer || Rough::of(room_.smallest * margin_for_any_order) <= size);
  }

  bool has_room = true;

 private:
  double largest() const { return room_.largest / margin_for_any_order; }

  // A kernel may multiply its factors in any order, as a BLAS takes alpha into b first.
  void see_factors(const InputSet& factors, const std::vector<double>& octaves) {
    double up = 0;
    double down = 0;
    for (std::size_t i = 0; i < octaves.size(); ++i)
      (octaves[i] > 0 ? up : down) += factors[i] ? octaves[i] : 0;
    has_room &=
        factors.count() < 2 || std::max(up, -down) <= std::log2(room_.largest / margin_for_other_spellings);
  }

  const Program& program_;
  Room room_;
  std::vector<bool> is_computed_with_;
};

class WidthObserver final : public Observer {
 public:
  explicit WidthObserver(const Program& program) : votes(program.steps.size()) {}

  void saw(const Node& node, Rough size, Rough bound) override {
    constexpr Rough budget{4};
    if (!bound.is_zero() && node.step >= 0) votes[node.step] += size <= budget * bound ? 1 : -1;
  }

  /// For each step: how many more of its values were wide than were not.
  std::vector<std::ptrdiff_t> votes;
};

class ComparisonObserver final : public Observer {
 public:
  explicit ComparisonObserver(const Comparison& comparison) : step_(comparison.step) {}

  void compared(const Node& node, Rough left, Rough right, Rough margin) override {
    if (node.step == step_) seen.push_back({left.to_double(), right.to_double(), margin.to_double()});
  }

  std::vector<Compared> seen;

 private:
  int step_;
};

}  // namespace

bool leaves_room(const Formula& formula, Sizes sizes, Inputs inputs, const Room& room) {
  RoomObserver observer(formula.program(), room);
  observer.see_inputs(inputs);
  if (!observer.has_room) return false;
  for_each_value({formula.program(), sizes, inputs, {room.unit}, &observer},
                 [&] { return observer.has_room; });
  return observer.has_room;
}

std::string first_wide_step(const Formula& formula, Sizes sizes, Inputs inputs, const Rounding& rounding) {
  const Program& program = formula.program();
  WidthObserver observer(program);
  for_each_value({program, sizes, inputs, rounding, &observer}, [] { return true; });
  const auto wide = std::ranges::find_if(observer.votes, [](std::ptrdiff_t votes) { return votes > 0; });
  return wide == observer.votes.end() ? "" : program.text_of(program.steps[wide - observer.votes.begin()]);
}

std::vector<Comparison> comparisons_of(const Formula& formula) {
  const Program& program = formula.program();
  std::vector<Comparison> all;
  for (int place = 0; place < std::ssize(program.steps); ++place) {
    const Step& step = program.steps[place];
    if (step.reaches_output && step.inputs.any() && compares(step.op))
      all.push_back({place, program.text_of(step), places_in(step.inputs)});
  }
  return all;
}

std::vector<Compared> compared_for(const Formula& formula, const Comparison& comparison, Sizes sizes,
                                   Inputs inputs, double place) {
  const Program& program = formula.program();
  ComparisonObserver observer(comparison);
  Levels levels({program, sizes, inputs, no_bounds, &observer});
  for (const int output : program.output_definitions) {
    const Definition& definition = program.definitions[output];
    const std::size_t count = levels.positions(definition.loops.extents);
    Value value;
    if (count > 0)
      levels.at(0).fill(definition, static_cast<std::size_t>(place * static_cast<double>(count)),
                        {&value, 1});
  }
  return std::move(observer.seen);
}

bool is_ever_compared(const Formula& formula, const Comparison& comparison, Sizes sizes, Inputs inputs,
                      bool (*test)(const Compared&)) {
  ComparisonObserver observer(comparison);
  bool found = false;
  for_each_value({formula.program(), sizes, inputs, no_bounds, &observer}, [&] {
    found = std::ranges::any_of(observer.seen, test);
    observer.seen.clear();
    return !found;
  });
  return found;
}

}  // namespace ulpgate::formula
