// A kernel's own terms come before the formula's statements, and those before the defaults.
#include <ulpgate/engine/formula/arithmetic.hpp>
#include <ulpgate/engine/formula/tolerance.hpp>

#include <algorithm>

namespace ulpgate::derived {
namespace {

using formula::Grid;
using formula::grid_named;

Grid grid_of(Element element) { return grid_named(type_of(element).name); }

formula::Precision stated_in(const Specification& specification, const Signature& signature) {
  formula::Precision stated = signature.formula.precision();
  take_stated_words(stated, specification);
  return stated;
}

std::string plain_accumulator(const Signature& signature) {
  return signature.compute == Element::f64 ? "f64" : "f32";
}

// By the widest operand that a product reads from an input, since computed ones are narrowed to match.
std::string accumulator_on_a_gpu(const Signature& signature, const std::string& operands) {
  const double of_format = grid_named(operands).unit;
  std::vector<double> units;
  for (const std::size_t input : signature.formula.operand_inputs()) {
    if (const Element element = signature.inputs[input].element; is_floating(element))
      units.push_back(std::max(of_format, grid_of(element).unit));
  }
  const double unit = units.empty() ? of_format : std::ranges::min(units);
  if (unit < grid_of(Element::f16).unit || signature.compute == Element::f64)
    return plain_accumulator(signature);
  return unit < grid_of(Element::e4m3).unit ? "tensor" : "tensor-fp8";
}

const formula::Accumulator& accumulator_named(const std::string& name) {
  return *std::ranges::find(formula::accumulators, name, &formula::Accumulator::name);
}

// Rounding to a format that is no narrower than the one computed in changes only what underflows.
Grid beside_compute(Grid grid, const Signature& signature, bool flushes) {
  return {grid.unit > unit_of(signature) ? grid.unit : 0,
          flushes ? 2 * grid.smallest_normal() : grid.smallest};
}

void set_operands(const std::string& name, const Signature& signature, bool flushes,
                  formula::Rounding& rounding) {
  const Grid operands = grid_named(name);
  if (operands.unit > rounding.unit) rounding.operands = beside_compute(operands, signature, flushes);
  for (const std::size_t input : signature.formula.operand_inputs()) {
    const NumberType& type = type_of(signature.inputs[input].element);
    const Grid own = type.floating ? grid_named(type.name) : Grid{0.5 / type.largest, 1};
    const bool fits =
        rounding.operands.unit == 0 || (own.unit >= operands.unit && own.smallest >= operands.smallest);
    rounding.inputs_that_fit |= fits ? std::uint64_t{1} << input : 0;
    if (!fits) rounding.least_normal[input] = operands.smallest_normal() * (flushes ? 1 / operands.unit : 1);
    if (fits && type.floating && rounding.core.block > 0) rounding.least_normal[input] = type.smallest_normal;
  }
}

}  // namespace

std::vector<std::string> as_statements(const formula::Precision& words) {
  std::vector<std::string> statements;
  if (!words.compute.empty()) statements.push_back("compute " + words.compute);
  if (!words.operands.empty()) statements.push_back("operands " + words.operands);
  if (!words.accumulate.empty()) statements.push_back("accumulate " + words.accumulate);
  return statements;
}

formula::Precision precision_of(const Specification& specification, const Signature& signature) {
  formula::Precision all = stated_in(specification, signature);
  const NumberType& format = type_of(working_element(specification.format));
  all.compute = name_of(signature.compute);
  if (all.operands.empty() && format.floating) all.operands = format.name;
  if (all.accumulate.empty()) {
    const bool may_use_cores = specification.is_on_gpu && signature.formula.has_matrix_product();
    all.accumulate = may_use_cores && !all.operands.empty() ? accumulator_on_a_gpu(signature, all.operands)
                                                            : plain_accumulator(signature);
  }
  return all;
}

std::vector<std::string> statements_of(const Specification& specification, const Signature& signature) {
  const formula::Precision stated = stated_in(specification, signature);
  formula::Precision words = precision_of(specification, signature);
  if (stated.compute.empty()) words.compute.clear();
  if (stated.operands.empty()) words.operands.clear();
  if (words.accumulate == plain_accumulator(signature)) words.accumulate.clear();
  return as_statements(words);
}

double unit_of(const Signature& signature) {
  const auto has_floating = [](const std::vector<ArraySpec>& arrays) {
    return std::ranges::any_of(arrays, is_floating, &ArraySpec::element);
  };
  return has_floating(signature.inputs) || has_floating(signature.outputs) ? epsilon(signature.compute) / 2
                                                                           : 0;
}

formula::Rounding rounding_of(const Specification& specification, const Signature& signature) {
  if (signature.formula.measure() == formula::Measure::ulps || unit_of(signature) == 0) return {};
  const formula::Precision precision = precision_of(specification, signature);
  const formula::Accumulator& accumulator = accumulator_named(precision.accumulate);
  const Element stored = working_element(specification.format);
  const bool flushes = specification.flushes_subnormals;
  formula::Rounding rounding{
      .unit = unit_of(signature),
      .stored = beside_compute({epsilon(stored) / 2, smallest_normal(stored) * epsilon(stored)}, signature,
                               flushes),
      .sums = grid_named(accumulator.type),
      .core = accumulator.core};
  rounding.budget = std::max(
      specification.budget >= 0 ? specification.budget : signature.formula.budget().value_or(default_budget),
      1.0);
  rounding.floor_of_inputs = flushes && is_floating(stored) ? smallest_normal(stored) : 0;
  rounding.floor = std::max(floor_of(signature), rounding.floor_of_inputs);
  if (rounding.sums.smallest_normal() <= smallest_normal(Element::f32)) rounding.sums.smallest = 0;
  if (!precision.operands.empty()) set_operands(precision.operands, signature, flushes, rounding);
  for (std::size_t i = 0; i < signature.inputs.size(); ++i)
    rounding.exact_inputs |= is_floating(signature.inputs[i].element) ? 0 : std::uint64_t{1} << i;
  return rounding;
}

Element shortest_range_of(const Specification& specification, const Signature& signature) {
  const formula::Precision stated = stated_in(specification, signature);
  std::vector elements{signature.compute};
  if (!stated.operands.empty())
    elements.push_back(element_named(stated.operands == "tf32" ? "f32" : stated.operands));
  if (!stated.accumulate.empty())
    elements.push_back(element_named(accumulator_named(stated.accumulate).type));
  return std::ranges::min(elements, {}, [](Element element) { return type_of(element).largest; });
}

}  // namespace ulpgate::derived
