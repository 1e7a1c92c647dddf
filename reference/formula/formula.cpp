// Takes a formula from its text through the checker and the passes, and answers the simple questions about
// it.
#include <ulpgate/reference/formula/formula.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/evaluate/level.hpp>
#include <ulpgate/reference/formula/language/checker.hpp>
#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

Program compile(Source source) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (source.text.size() > limits::text_bytes) {
    throw InputError(source.name, fmt::format("a formula may have at most {} bytes", limits::text_bytes));
  }
  if (source.text.starts_with(byte_order_mark)) source.text.erase(0, byte_order_mark.size());
  Program program{std::move(source)};
  Checker(program).check(parse(program.source));
  for (const auto pass : {lower, mark_idioms, describe_inputs, find_uses, find_items, find_windows, open_sums,
                          find_matrix_products, part_sums, schedule})
    pass(program);
  return program;
}

}  // namespace

Formula::Formula(std::string_view text, std::string source_name)
    : program_(std::make_shared<const Program>(compile({std::move(source_name), std::string(text)}))) {}

const std::string& Formula::text() const { return program_->source.text; }
const std::vector<std::string>& Formula::sizes() const { return program_->sizes; }
const std::vector<Array>& Formula::arrays() const { return program_->arrays; }
const std::vector<std::size_t>& Formula::inputs() const { return program_->inputs; }
const std::vector<std::size_t>& Formula::outputs() const { return program_->outputs; }
const std::vector<std::size_t>& Formula::components() const { return program_->components; }
Measure Formula::measure() const { return program_->measure; }
std::optional<double> Formula::budget() const { return program_->budget; }
std::optional<double> Formula::floor() const { return program_->floor; }
const Precision& Formula::precision() const { return program_->precision; }
bool Formula::elementwise() const { return program_->elementwise; }
std::optional<std::size_t> Formula::item_size() const { return program_->item_size; }
bool Formula::may_repeat(std::size_t size) const { return program_->repeating[size]; }
bool Formula::admits_nan() const { return program_->admits_nan; }
bool Formula::has_general_requirement() const { return !program_->conditions.empty(); }

bool Formula::has_reduction() const { return std::ranges::any_of(program_->steps, is_reduction, &Step::op); }

bool Formula::has_sum() const { return std::ranges::count(program_->steps, Op::sum, &Step::op) > 0; }

bool Formula::has_matrix_product() const {
  return std::ranges::any_of(program_->nodes, &Node::is_matrix_product);
}

std::vector<std::size_t> Formula::operand_inputs() const {
  InputSet inputs;
  for (const Node& node : program_->nodes) {
    for (const int factor : node.multiplies_operands ? node.operands : std::vector<int>()) {
      const Step& step = program_->value_of(program_->nodes[factor].step);
      if (step.op == Op::input) inputs.set(step.target);
    }
  }
  return places_in(inputs);
}

bool Formula::calls(std::string_view function) const {
  return std::ranges::any_of(program_->steps, [&](const Step& step) {
    return step.op == Op::function && facts_of(step.function).name == function;
  });
}

bool Formula::exponentiates() const { return calls("exp") || calls("exp2"); }

bool Formula::seeks_extremes() const {
  const auto is_extreme = [](Op op) { return op == Op::largest || op == Op::smallest || op == Op::ranking; };
  return std::ranges::any_of(program_->steps, is_extreme, &Step::op) || (exponentiates() && has_reduction());
}

double Formula::work(Sizes sizes, std::span<const std::vector<std::size_t>> counts) const {
  check_sizes(*program_, sizes);
  return estimate_work(*program_, sizes, counts);
}

// CMake turns the files in reference/formulas/ into this table.
std::span<const Builtin> builtins() {
  static constexpr Builtin all[] = {
#include "builtin_formulas.inc"
  };
  return all;
}

}  // namespace ulpgate::formula
