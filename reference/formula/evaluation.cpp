// Checks a call against its formula, and makes each level when it is first asked for a value.
#include <ulpgate/reference/formula/evaluation.hpp>

#include <fmt/format.h>

#include <array>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/evaluate/level.hpp>

namespace ulpgate::formula {

void check_sizes(const Program& program, Sizes sizes) {
  if (sizes.size() != program.sizes.size()) {
    throw InputError(program.source.name,
                     fmt::format("expected {} sizes, not {}", program.sizes.size(), sizes.size()));
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i] <= limits::elements) continue;
    throw InputError(program.source.name, fmt::format("{} is {}, but a size may be at most {}",
                                                      program.sizes[i], sizes[i], limits::elements));
  }
}

void check_inputs(const Arguments& arguments, Level& level) {
  const Program& program = arguments.program;
  if (arguments.inputs.size() != program.inputs.size() &&
      arguments.inputs.size() != 2 * program.inputs.size()) {
    throw InputError(program.source.name, fmt::format("expected {} inputs, not {}", program.inputs.size(),
                                                      arguments.inputs.size()));
  }
  for (std::size_t i = 0; i < program.inputs.size(); ++i) {
    const std::size_t array = program.inputs[i];
    const std::size_t wanted = product_of(level.shape(program.extents[array]));
    if (arguments.inputs[i].size() == wanted) continue;
    throw InputError(program.source.name,
                     fmt::format("'{}' should have {} values, not {}", program.arrays[array].name, wanted,
                                 arguments.inputs[i].size()));
  }
}

struct Evaluation::Levels {
  Formula formula;
  Arguments arguments;
  std::array<std::unique_ptr<Level>, top_level + 1> made;

  Level& at(int level) {
    std::unique_ptr<Level>& found = made.at(level);
    if (!found) found = level == 0 ? make_fast_level(arguments) : make_ball_level(arguments, level);
    return *found;
  }
  const Definition& definition(std::size_t output) const {
    return arguments.program.definitions[arguments.program.output_definitions.at(output)];
  }
};

Evaluation::Evaluation(const Formula& formula, Sizes sizes, Inputs inputs, const Rounding& rounding,
                       double most_work) {
  const double work = formula.work(sizes);
  if (work > most_work) {
    throw InputError(
        formula.program().source.name,
        fmt::format("a call may take at most {:.3g} operations, and this one needs {:.3g}", most_work, work));
  }
  // Where a bound is derived, either side of a tie passes, so it does not matter which is the true one.
  Arguments arguments{
      formula.program(), {sizes.begin(), sizes.end()}, {inputs.begin(), inputs.end()}, rounding, most_work,
      rounding.unit > 0};
  levels_ = std::make_unique<Levels>(Levels{formula, std::move(arguments)});
  check_inputs(levels_->arguments, levels_->at(0));
}

Evaluation::Evaluation(Evaluation&&) noexcept = default;
Evaluation& Evaluation::operator=(Evaluation&&) noexcept = default;
Evaluation::~Evaluation() = default;

Value Evaluation::at(std::size_t output, std::size_t offset, int level) {
  Value value;
  levels_->at(level).fill(levels_->definition(output), offset, {&value, 1});
  return value;
}

std::vector<Value> Evaluation::all(std::size_t output, int level) {
  std::vector<Value> values(product_of(levels_->at(0).shape(levels_->definition(output).loops.extents)));
  levels_->at(level).fill(levels_->definition(output), 0, values);
  return values;
}

}  // namespace ulpgate::formula
