// Lists a pointwise formula's domain as runs of bit patterns, or says why it cannot be counted or screened.
#include <ulpgate/engine/formula/domain.hpp>

#include <fmt/format.h>

#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/formula/arithmetic.hpp>
#include <ulpgate/engine/formula/tolerance.hpp>
#include <ulpgate/reference/formula/ensured.hpp>

namespace ulpgate::derived {
namespace {

constexpr std::size_t most_bits = 32;

screen::Encoding encoding_of(Element element) {
  const NumberType& type = type_of(element);
  return {static_cast<int>(type.bytes),
          type.floating ? type.digits - 1 : 0,
          type.lowest < 0,
          type.has_infinity,
          type.floating ? smallest_normal(element) : 0,
          epsilon(element),
          type.lowest,
          type.largest};
}

screen::Input input_of(const Range& range, const formula::Also& also) {
  const Element element = range.element;
  const NumberType& type = type_of(element);
  screen::Input input{.encoding = encoding_of(element)};
  std::size_t runs = 0;
  const auto add = [&](std::int64_t first, std::int64_t count, bool descends = false) {
    if (count <= 0) return;
    const auto bits = static_cast<std::uint32_t>(first);
    input.count += static_cast<std::uint64_t>(count);
    screen::Run* before = runs > 0 ? &input.runs[runs - 1] : nullptr;
    const bool continues = before != nullptr && before->descends == descends &&
                           bits == (descends ? before->first - before->count : before->first + before->count);
    screen::Run& run = continues ? *before : (input.runs[runs++] = {bits, descends, 0});
    run.count += static_cast<std::uint64_t>(count);
  };
  const auto ordinal = [&](double value) { return to_ordinal(element, value); };
  const std::int64_t sign = std::int64_t{1} << (8 * type.bytes - 1);
  const std::int64_t past_finite = ordinal(type.largest) + 1;
  const std::int64_t first_negative = ordinal(range.lower);
  const std::int64_t last_negative = ordinal(std::min(range.upper, -range.least_magnitude));
  const std::int64_t first_positive = ordinal(std::max(range.lower, range.least_magnitude));
  if (!type.floating) {
    add(first_negative + 2 * sign, std::min<std::int64_t>(last_negative, -1) - first_negative + 1);
    add(first_positive, ordinal(range.upper) - first_positive + 1);
    return input;
  }
  if (also.negative_infinity && type.has_infinity) add(sign + past_finite, 1, true);
  add(sign - first_negative, std::min<std::int64_t>(last_negative, -1) - first_negative + 1, true);
  if (range.holds(0) || also.negative_zero) add(sign, 1, true);
  add(first_positive, ordinal(range.upper) - first_positive + 1);
  if (also.infinity && type.has_infinity) add(past_finite, 1);
  const std::int64_t first_nan = past_finite + (type.has_infinity ? 1 : 0);
  for (const std::int64_t nan_sign : {std::int64_t{0}, sign})
    add(nan_sign + first_nan, also.nan ? sign - first_nan : 0);
  return input;
}

std::string obstacle_to_counting(const Signature& signature, const std::vector<Range>& ranges) {
  if (std::ranges::any_of(signature.formula.arrays(), &formula::Array::is_complex))
    return "it has complex numbers";
  std::size_t bits = 0;
  for (const Range& range : ranges) bits += range.lower == range.upper ? 0 : 8 * size_of(range.element);
  if (bits > most_bits)
    return fmt::format("an input has {} bits, and the most that can be tried is {}", bits, most_bits);
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (size_of(ranges[i].element) > sizeof(float))
      return fmt::format("'{}' has 64 bits", signature.inputs[i].name);
    if (signature.inputs[i].scope == Scope::call && ranges[i].lower != ranges[i].upper)
      return fmt::format(
          "'{}' is one number for a whole call; give it a value, in the prototype or with `require`",
          signature.inputs[i].name);
    if (signature.declared(i).sorted || signature.declared(i).distinct ||
        signature.formula.has_sized_bounds())
      return "its domain depends on an item's place or on a size";
  }
  if (signature.outputs[0].size(Sizes(signature.size_places.size() + 1, 1)) != 1)
    return fmt::format("'{}' has an axis that cannot be 1; write the formula for arrays of one axis",
                       signature.outputs[0].name);
  if (ranges.empty() || ranges.size() > screen::most_inputs)
    return fmt::format("it needs from 1 to {} inputs", screen::most_inputs);
  return "";
}

std::string obstacle_to_screening(const Signature& signature) {
  if (!signature.formula.ensured().empty()) return "the screen cannot judge what `ensure` says";
  if (signature.outputs.size() > screen::most_outputs)
    return fmt::format("it has more than {} outputs", screen::most_outputs);
  for (const ArraySpec& output : signature.outputs) {
    if (size_of(output.element) > sizeof(float))
      return fmt::format("'{}' has 64 bits, which is past what the screen can tell", output.name);
  }
  return "";
}

}  // namespace

InputSpace input_space_of(const FormulaDomain& domain, const Specification& specification,
                          const std::vector<screen::Limit>& limits, const Operation& operation) {
  const Signature& signature = domain.signature;
  const Call one_item = blank_call(operation, Sizes(operation.sizes.size(), 1));
  const std::vector<Range> ranges = domain.ranges(one_item);
  InputSpace space{.obstacle = obstacle_to_counting(signature, ranges)};
  if (!space.obstacle.empty()) return space;
  screen::Program& program = space.program;
  space.count = 1;
  for (const Range& range : ranges) {
    program.inputs[program.input_count] = input_of(range, signature.declared(program.input_count).also);
    space.count *= program.inputs[program.input_count++].count;
  }
  program.budget = operation.budget.of(Item(one_item, 0));
  program.unit = unit_of(signature);
  program.floor = floor_of(signature);
  program.in_ulps = signature.formula.measure() == formula::Measure::ulps;
  program.wants_nan = signature.formula.admits_nan();
  program.signs_zeros = program.in_ulps && signs_zeros(signature);
  space.obstacle = obstacle_to_screening(signature);
  if (space.obstacle.empty()) {
    program.output_count = signature.outputs.size();
    for (std::size_t i = 0; i < program.output_count; ++i)
      program.outputs[i] = {.encoding = encoding_of(signature.outputs[i].element), .limit = limits[i]};
    space.obstacle = compile_screen(signature, working_element(specification.format), program);
  }
  return space;
}

}  // namespace ulpgate::derived
