// What a formula's declarations and requirements mean at given sizes.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/evaluate/level.hpp>

namespace ulpgate::formula {
namespace {

class Domain : public Levels {
 public:
  Domain(const Program& program, Sizes sizes, Inputs inputs = {})
      : Levels({.program = program, .sizes = sizes, .inputs = inputs, .admits_ties = true}) {}

  bool holds(const Requirement& requirement, std::size_t offset) {
    Answer answer = Answer::unknown;
    for (int i = 0; i <= top_level && answer == Answer::unknown; ++i)
      answer = at(i).holds(requirement, offset);
    return answer == Answer::yes;
  }

  bool holds(const Requirement& requirement) {
    const std::size_t count = positions(requirement.loops.extents);
    for (std::size_t offset = 0; offset < count; ++offset) {
      if (!holds(requirement, offset)) return false;
    }
    return true;
  }

  Value constant(int node) {
    Value value = at(0).constant(node);
    // It must be known on which side of the nearest double the limit lies.
    for (int i = 1; i <= top_level && value.radius > std::abs(value.low); ++i) value = at(i).constant(node);
    return value;
  }
};

// Raises `lower` to `sign` times the limit, or to the first double past that.
void raise(double& lower, bool& lower_strict, const Value& limit, double sign, bool strict) {
  double value = sign * limit.high;
  double left_out = sign * (limit.low != 0 ? limit.low : limit.rest);
  if (limit.below_range) left_out = std::copysign(1, value);
  if (left_out > 0) value = std::nextafter(value, infinity);
  strict &= left_out == 0;
  if (value > lower || (value == lower && strict)) {
    lower = value;
    lower_strict = strict;
  }
}

bool is_constant(const Program& program, int place) {
  const Node& node = program.nodes[place];
  return node.sizes.none() && node.inputs.none() && node.indices.none() && !node.follows_reduction;
}

double constant_value(const Program& program, int place) {
  return Domain(program, std::vector<std::size_t>(program.sizes.size())).constant(place).high;
}

// Whether the requirements hold, and each `or` has a side left open, as far as the conditions that `counts`
// can tell. Those read no array.
template <class Filter>
bool meets(const Program& program, Sizes sizes, Filter counts) {
  Domain domain(program, sizes);
  const auto passes = [&](const Requirement& test) {
    const Node& condition = program.nodes[test.condition];
    return condition.inputs.any() || !counts(condition) || domain.holds(test);
  };
  std::map<std::size_t, bool> is_open;
  for (std::size_t side = 0; side < program.conditions.size(); ++side) {
    if (const auto whole = program.conditions[side].side_of)
      is_open[*whole] |= std::ranges::all_of(program.size_links[side], passes);
  }
  return std::ranges::all_of(is_open, [](const auto& one) { return one.second; }) &&
         std::ranges::all_of(program.requirements, passes);
}

void add_constants(const Program& program, int place, std::vector<int>& constants) {
  const Node& node = program.nodes[place];
  if (is_constant(program, place) && !is_condition(node.op)) return constants.push_back(place);
  if (node.op == Op::defined) add_constants(program, program.root_of(place), constants);
  for (const int operand : node.operands) add_constants(program, operand, constants);
}

}  // namespace

bool Also::admits(double value) const {
  if (std::isnan(value)) return nan;
  if (std::isinf(value)) return value > 0 ? infinity : negative_infinity;
  return negative_zero && value == 0 && std::signbit(value);
}

bool Formula::admits(Sizes sizes) const {
  try {
    // First, since a negative extent costs an exception.
    if (!meets(*program_, sizes, [](const Node&) { return true; })) return false;
    Domain domain(*program_, sizes);
    for (const std::vector<int>& extents : program_->extents) domain.positions(extents);
    for (const Definition& definition : program_->definitions) domain.positions(definition.loops.extents);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::pair<std::size_t, std::size_t> Formula::size_range(std::size_t size) const {
  constexpr auto largest = static_cast<double>(limits::elements);
  double least = 0;
  double most = largest;
  for (const Requirement& requirement : program_->requirements) {
    const Node& node = program_->nodes[requirement.condition];
    if (!is_comparison(node.op) || node.op == Op::not_equal) continue;
    for (const bool is_left : {true, false}) {
      const Node& side = program_->nodes[node.operands[is_left ? 0 : 1]];
      const int other = node.operands[is_left ? 1 : 0];
      if (side.op != Op::size || std::cmp_not_equal(side.target, size) || !is_constant(*program_, other))
        continue;
      const double limit = constant_value(*program_, other);
      if (is_left || node.op == Op::equal)
        most = std::fmin(most, node.op == Op::less ? std::ceil(limit) - 1 : std::floor(limit));
      if (!is_left || node.op == Op::equal)
        least = std::fmax(least, node.op == Op::less ? std::floor(limit) + 1 : std::ceil(limit));
    }
  }
  return {static_cast<std::size_t>(std::min(least, largest)), static_cast<std::size_t>(std::max(most, 0.0))};
}

bool Formula::admits_size(std::size_t size, std::size_t value) const {
  try {
    const auto reads_it_alone = [&](const Node& condition) { return condition.sizes == SizeSet().set(size); };
    return meets(*program_, std::vector(program_->sizes.size(), value), reads_it_alone);
  } catch (const InputError&) {
    return false;
  }
}

std::vector<std::size_t> Formula::size_landmarks(std::size_t size) const {
  std::vector<int> constants;
  for (const Requirement& requirement : program_->requirements) {
    const Node& node = program_->nodes[requirement.condition];
    const auto is_plain = [&](int side) {
      return program_->nodes[side].op == Op::size || is_constant(*program_, side);
    };
    const bool is_bound = is_comparison(node.op) && std::ranges::all_of(node.operands, is_plain);
    if (node.inputs.none() && !is_bound && node.sizes[size])
      add_constants(*program_, requirement.condition, constants);
  }
  for (const std::vector<Requirement>& links : program_->size_links) {
    for (const Requirement& link : links) {
      if (program_->nodes[link.condition].sizes[size]) add_constants(*program_, link.condition, constants);
    }
  }
  std::set<std::size_t> landmarks;
  for (const int constant : constants) {
    const double value = std::abs(constant_value(*program_, constant));
    if (value >= 1 && value <= limits::elements) landmarks.insert(static_cast<std::size_t>(value));
  }
  // A transform has a path for each radix, and one for large primes such as the 1,009 that follows.
  const auto transforms_it = [&](const Node& node) {
    return node.op == Op::transform && program_->nodes[node.operands[1]].sizes[size];
  };
  if (std::ranges::any_of(program_->nodes, transforms_it)) landmarks.insert({810, 1000, 1008});
  // A kernel may pack a place into 16 bits beside its value, and half of these places need more.
  const auto chooses_along_it = [&](const Node& node) {
    return node.op == Op::argkth &&
           program_->nodes[program_->nodes[node.operands[0]].operands[1]].sizes[size];
  };
  if (std::ranges::any_of(program_->nodes, chooses_along_it)) landmarks.insert(std::size_t{1} << 17U);
  return {landmarks.begin(), landmarks.end()};
}

std::size_t Formula::extent(std::size_t array, std::size_t axis, Sizes sizes) const {
  try {
    return std::max<std::int64_t>(Domain(*program_, sizes).at(0).extent(program_->extents.at(array).at(axis)),
                                  0);
  } catch (const InputError&) {
    return 0;
  }
}

std::size_t Formula::elements(std::size_t array, Sizes sizes) const {
  return Domain(*program_, sizes).positions(program_->extents.at(array));
}

Bounds Formula::bounds(std::size_t array, Sizes sizes, std::span<const std::size_t> sides,
                       Aspect aspect) const {
  Domain domain(*program_, sizes);
  Bounds result;
  double negated_upper = -infinity;
  for (const Limit& limit : program_->limits) {
    if (limit.array != array) continue;
    if (limit.side && std::ranges::count(sides, *limit.side) == 0) continue;
    const Value value = domain.constant(limit.limit);
    // No part is larger than the modulus.
    const bool follows_from_modulus =
        limit.aspect == Aspect::modulus && aspect != Aspect::modulus && limit.kind == Limit::Kind::upper;
    if (limit.aspect != aspect && !follows_from_modulus) continue;
    const bool both_sides = limit.kind == Limit::Kind::most_magnitude || follows_from_modulus;
    if (limit.kind == Limit::Kind::lower || both_sides) {
      raise(result.lower, result.lower_strict, value, both_sides ? -1 : 1, limit.strict);
    }
    if (limit.kind == Limit::Kind::upper || both_sides) {
      raise(negated_upper, result.upper_strict, value, -1, limit.strict);
    }
    if (limit.kind == Limit::Kind::least_magnitude) {
      raise(result.least_magnitude, result.least_strict, value, 1, limit.strict);
    }
  }
  result.upper = -negated_upper;
  return result;
}

std::vector<Pin> Formula::pins(std::size_t array, Sizes sizes) const {
  Domain domain(*program_, sizes);
  std::vector<Pin> result;
  for (const Limit& limit : program_->limits) {
    if (limit.kind != Limit::Kind::pin || limit.array != array) continue;
    result.push_back(
        {domain.at(0).offset_in_input(program_->nodes[limit.element]), domain.constant(limit.limit).high});
  }
  return result;
}

bool Formula::has_pins(std::size_t array) const {
  return std::ranges::any_of(program_->limits, [&](const Limit& limit) {
    return limit.kind == Limit::Kind::pin && limit.array == array;
  });
}

bool Formula::has_sized_bounds() const {
  return std::ranges::any_of(program_->limits,
                             [&](const Limit& limit) { return !is_constant(*program_, limit.limit); });
}

bool Formula::meets_general_requirements(Sizes sizes, Inputs inputs) const {
  if (!has_general_requirement()) return true;
  Domain domain(*program_, sizes, inputs);
  domain.check_inputs();
  return std::ranges::all_of(program_->requirements, [&](const Requirement& requirement) {
    return !requirement.general || domain.holds(requirement);
  });
}

const std::vector<Condition>& Formula::conditions() const { return program_->conditions; }

bool Formula::admits_side(std::size_t side, Sizes sizes) const {
  Domain domain(*program_, sizes);
  return std::ranges::all_of(program_->size_links.at(side),
                             [&](const Requirement& link) { return domain.holds(link); });
}

std::vector<bool> Formula::where_met(std::size_t condition, Sizes sizes, Inputs inputs) const {
  const Requirement& test = program_->condition_tests.at(condition);
  Domain domain(*program_, sizes, inputs);
  std::vector<bool> met(domain.positions(test.loops.extents));
  try {
    for (std::size_t offset = 0; offset < met.size(); ++offset) met[offset] = domain.holds(test, offset);
  } catch (const InputError&) {
    // A side may read past an array where the side before it holds.
    if (!program_->conditions[condition].side_of) throw;
  }
  return met;
}

}  // namespace ulpgate::formula
