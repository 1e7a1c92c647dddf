// How the formula uses each input: along which axes it reduces, and whether it indexes, or holds bits or
// codes. And whether each output shows a choice, or holds bits.
#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

/// The inputs whose values make up a node's. Those that only choose a position or a shift are left out.
struct Sources {
  InputSet all;
  /// Through no arithmetic, and through no operation at all.
  InputSet as_bits;
  InputSet as_they_are;
};

bool works_on_bits(const Node& node) {
  return node.op == Op::function && facts_of(node.function).on_integers;
}

std::vector<Sources> sources_of(const Program& program) {
  std::vector<Sources> all;
  for (const Node& node : program.nodes) {
    Sources own;
    if (node.op == Op::input) own.as_they_are = own.as_bits = own.all.set(node.target);
    if (node.op == Op::defined) own = all[program.definitions[node.target].root];
    const bool shifts = works_on_bits(node) &&
                        (node.function == Function::shift_left || node.function == Function::shift_right);
    for (std::size_t i = 0; i < node.operands.size() && !is_element(node.op) && node.op != Op::argkth; ++i) {
      if (shifts && i > 0) continue;
      own.all |= all[node.operands[i]].all;
      if (works_on_bits(node) || (node.op == Op::choose && i > 0))
        own.as_bits |= all[node.operands[i]].as_bits;
    }
    all.push_back(own);
  }
  return all;
}

void find_bits_and_codes(Program& program, const std::vector<Sources>& sources) {
  InputSet taken_apart;
  for (std::size_t place = 0; place < program.nodes.size(); ++place) {
    const Node& node = program.nodes[place];
    if (node.step < 0 || !program.steps[node.step].reaches_output || !works_on_bits(node)) continue;
    const Sources& own = sources[place];
    const std::optional<Code>& code = facts_of(node.function).code;
    for (const std::size_t input : places_in(code ? own.all : own.as_bits)) {
      Array& array = program.arrays[program.inputs[input]];
      if (!array.integer) continue;
      array.holds_bits = true;
      if (!code || !sources[node.operands[0]].as_they_are[input]) taken_apart.set(input);
      if (code && (!array.code || array.code->largest() < code->largest())) array.code = code;
      array.is_one_code = array.code && !taken_apart[input];
    }
  }
}

// Backwards, so that each use of an intermediate is seen before its definition.
void find_positions(Program& program, const std::vector<Sources>& sources) {
  std::vector<bool> reduced(program.indices);
  InputSet indexing;
  for (std::size_t place = program.nodes.size(); place-- > 0;) {
    const Node& node = program.nodes[place];
    if (node.step < 0) continue;
    if (is_reduction(node.op)) {
      reduced[node.target] = true;
      indexing |= sources[node.operands[0]].all | sources[node.operands[1]].all;
    }
    if (is_rank(node.op)) indexing |= sources[node.operands[1]].all;
    if (!is_element(node.op)) continue;
    for (std::size_t axis = 0; axis < node.operands.size(); ++axis) {
      indexing |= sources[node.operands[axis]].all;
      if (std::ranges::none_of(program.nodes[node.operands[axis]].indices.list(),
                               [&](int index) -> bool { return reduced[index]; }))
        continue;
      if (node.op == Op::input) {
        program.arrays[program.inputs[node.target]].axes[axis].reduced = true;
      } else {
        reduced[program.definitions[node.target].loops.indices[axis]] = true;
      }
    }
  }
  for (std::size_t i = 0; i < program.inputs.size(); ++i) {
    Array& array = program.arrays[program.inputs[i]];
    array.indexes = indexing[i] && array.integer;
  }
}

/// What an integer is by its last operations.
enum class Made : std::uint8_t { number, word, field };

// A field has been moved to its place in a word, so a sum of fields packs them. Any other sum is a number.
std::vector<Made> kinds_of_integers(const Program& program) {
  std::vector<Made> all;
  for (const Node& node : program.nodes) {
    const auto made = [&](int operand) { return all[node.operands[operand]]; };
    const auto is_power = [&](int place) {
      return program.nodes[place].op == Op::function && program.nodes[place].function == Function::pow;
    };
    const auto mixes_with_constant = [&](int side) {
      return made(side) != Made::number && program.nodes[node.operands[1 - side]].op == Op::literal;
    };
    Made own = Made::number;
    if (node.op == Op::defined) {
      own = all[program.definitions[node.target].root];
    } else if (node.op == Op::choose) {
      own = std::max(made(1), made(2));
    } else if (node.op == Op::sum) {
      own = made(2) == Made::field ? Made::field : Made::number;
    } else if (node.op == Op::modulo) {
      own = Made::word;
    } else if (works_on_bits(node) && node.function == Function::shift_right) {
      own = std::min(made(0), Made::word);
    } else if (works_on_bits(node) && node.integer && node.function != Function::popcount) {
      own = node.function == Function::shift_left ? Made::field : Made::word;
    } else if (node.whole && (node.op == Op::add || node.op == Op::multiply)) {
      const bool packs = node.op == Op::add ? std::max(made(0), made(1)) == Made::field
                                            : std::ranges::any_of(node.operands, is_power);
      own = packs                                              ? Made::field
            : mixes_with_constant(0) || mixes_with_constant(1) ? Made::word
                                                               : Made::number;
    }
    all.push_back(own);
  }
  return all;
}

// The `argkth` whose value is that of the node, less a whole number.
std::optional<ShownChoice> choice_in(const Program& program, int place) {
  const Node& node = program.nodes[place];
  const auto operand = [&](int i) -> const Node& { return program.nodes[node.operands[i]]; };
  if (node.op == Op::argkth)
    return ShownChoice{node.step, 0, operand(0).follows_choice || operand(1).follows_choice};
  if (std::ranges::count_if(node.operands, [&](int one) { return program.nodes[one].follows_choice; }) !=
      (node.op == Op::defined ? 0 : 1))
    return std::nullopt;
  if (node.op == Op::defined) return choice_in(program, program.root_of(place));
  if (node.op == Op::choose) return choice_in(program, node.operands[operand(1).follows_choice ? 1 : 2]);
  if (node.op != Op::add && node.op != Op::subtract) return std::nullopt;
  const int side = node.op == Op::add && operand(1).follows_choice ? 1 : 0;
  std::optional<ShownChoice> choice = choice_in(program, node.operands[side]);
  if (!choice || operand(1 - side).op != Op::literal) return std::nullopt;
  choice->offset += (node.op == Op::add ? 1 : -1) * program.literals[operand(1 - side).target].value.high;
  return choice;
}

}  // namespace

void find_uses(Program& program) {
  const std::vector<Sources> sources = sources_of(program);
  find_positions(program, sources);
  find_bits_and_codes(program, sources);
  const std::vector<Made> kinds = kinds_of_integers(program);
  for (std::size_t output = 0; output < program.outputs.size(); ++output) {
    Array& array = program.arrays[program.outputs[output]];
    array.holds_bits |= array.integer && kinds[program.output(output).root] != Made::number;
    array.follows_choice = program.nodes[program.output(output).root].follows_choice;
    array.shows = choice_in(program, program.output(output).root);
  }
}

}  // namespace ulpgate::formula
