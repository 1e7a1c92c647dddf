// Checks a call against its formula, and makes its walkers: in double-double, which computes every value
// first, and in Arb's balls, for the values that this leaves open.
#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/evaluate/walker_places-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_ranks-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_sums-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_transforms-inl.hpp>
#include <ulpgate/reference/formula/evaluate/walker_values-inl.hpp>
#include <ulpgate/reference/formula/numbers/ball.hpp>

namespace ulpgate::formula {

Levels::Levels(Arguments arguments) : arguments_(arguments) {
  check_sizes(arguments.program, arguments.sizes);
}

Level& Levels::at(int level) {
  std::unique_ptr<Level>& found = made_.at(level);
  if (!found && level == 0) found = std::make_unique<Walker<Fast>>(arguments_, level);
  if (!found) found = std::make_unique<Walker<Ball>>(arguments_, level, this);
  return *found;
}

void Levels::follow(Choices& choices) {
  arguments_.choices = &choices;
  for (const std::unique_ptr<Level>& level : made_) {
    if (level) level->forget_choices();
  }
}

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

void Levels::check_inputs() {
  const Program& program = arguments_.program;
  if (arguments_.inputs.size() != program.inputs.size() &&
      arguments_.inputs.size() != 2 * program.inputs.size()) {
    throw InputError(program.source.name, fmt::format("expected {} inputs, not {}", program.inputs.size(),
                                                      arguments_.inputs.size()));
  }
  for (std::size_t i = 0; i < program.inputs.size(); ++i) {
    const std::size_t array = program.inputs[i];
    const std::size_t wanted = positions(program.extents[array]);
    if (arguments_.inputs[i].size() == wanted) continue;
    throw InputError(program.source.name,
                     fmt::format("'{}' should have {} values, not {}", program.arrays[array].name, wanted,
                                 arguments_.inputs[i].size()));
  }
}

}  // namespace ulpgate::formula
