// Takes a formula from its text through the checker and the passes, and answers the simple questions about
// it.
#include <ulpgate/reference/formula/formula.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/evaluate/level.hpp>
#include <ulpgate/reference/formula/language/checker.hpp>
#include <ulpgate/reference/formula/language/ensuring.hpp>
#include <ulpgate/reference/formula/language/given.hpp>
#include <ulpgate/reference/formula/passes/passes.hpp>

namespace ulpgate::formula {
namespace {

Program checked(Program program, const std::vector<Statement>& statements) {
  Checker(program).check(statements);
  for (const auto pass : {lower, mark_idioms, describe_inputs, find_uses, find_items, join_matrices,
                          find_windows, open_sums, find_matrix_products, part_sums, schedule})
    pass(program);
  return program;
}

bool any_ensured(const Program& program, bool (Formula::*holds)() const) {
  return std::ranges::any_of(program.ensured,
                             [&](const Ensured& one) { return one.formula && (*one.formula.*holds)(); });
}

Program compile(Source source, std::vector<std::string> column_major, Outputs outputs) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (source.text.size() > limits::text_bytes) {
    throw InputError(source.name, fmt::format("a formula may have at most {} bytes", limits::text_bytes));
  }
  if (source.text.starts_with(byte_order_mark)) source.text.erase(0, byte_order_mark.size());
  Program blank{std::move(source)};
  blank.transposed = std::move(column_major);
  const std::vector<Statement> statements = parse(blank.source);
  if (outputs != Outputs::defined) return compile_declarations(blank, statements, outputs, checked);
  const auto ensures = [](const Statement& statement) { return statement.keyword.text == "ensure"; };
  return std::ranges::any_of(statements, ensures) ? compile_with_ensured(blank, statements, checked)
                                                  : checked(std::move(blank), statements);
}

}  // namespace

Formula::Formula(std::string_view text, std::string source_name, std::vector<std::string> column_major,
                 Outputs outputs)
    : Formula(compile({std::move(source_name), std::string(text)}, std::move(column_major), outputs)) {}

Formula::Formula(Program&& program) : program_(std::make_shared<const Program>(std::move(program))) {}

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
const std::vector<Ensured>& Formula::ensured() const { return program_->ensured; }
bool Formula::elementwise() const { return program_->elementwise; }
std::optional<std::size_t> Formula::item_size() const { return program_->item_size; }
bool Formula::may_repeat(std::size_t size) const { return program_->repeating[size]; }
bool Formula::admits_nan() const { return program_->admits_nan; }
bool Formula::has_given_outputs() const { return program_->has_given_outputs; }
bool Formula::has_general_requirement() const { return !program_->conditions.empty(); }

bool Formula::has_reduction() const {
  return has_given_outputs() || std::ranges::any_of(program_->steps, is_reduction, &Step::op) ||
         any_ensured(*program_, &Formula::has_reduction);
}

bool Formula::has_sum() const {
  return std::ranges::count(program_->steps, Op::sum, &Step::op) > 0 ||
         any_ensured(*program_, &Formula::has_sum);
}

bool Formula::has_matrix_product() const {
  return std::ranges::any_of(program_->nodes, &Node::is_matrix_product) ||
         any_ensured(*program_, &Formula::has_matrix_product);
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
  return has_given_outputs() || std::ranges::any_of(program_->steps, [&](const Step& step) {
           return step.op == Op::function && facts_of(step.function).name == function;
         });
}

bool Formula::exponentiates() const { return calls("exp") || calls("exp2"); }

bool Formula::seeks_extremes() const {
  const auto is_extreme = [](Op op) { return op == Op::largest || op == Op::smallest || op == Op::ranking; };
  return std::ranges::any_of(program_->steps, is_extreme, &Step::op) || (exponentiates() && has_reduction());
}

double Formula::flops(Sizes sizes) const {
  check_sizes(*program_, sizes);
  return count_flops(*program_, sizes);
}

double Formula::work(Sizes sizes, std::span<const std::vector<std::size_t>> counts) const {
  check_sizes(*program_, sizes);
  double work = estimate_work(*program_, sizes, counts);
  for (const Ensured& ensured : program_->ensured) work += ensured.formula ? ensured.formula->work(sizes) : 0;
  for (const std::size_t input : inputs()) {
    const Array& array = arrays()[input];
    if (!array.is_solved_with && array.structures.empty()) continue;
    // The sweep factors such a matrix, to learn its condition.
    const std::size_t last = array.axes.size() - 1;
    double steps =
        static_cast<double>(std::min(extent(input, last, sizes), extent(input, last - 1, sizes))) / 2;
    for (std::size_t axis = 0; axis <= last; ++axis) steps *= static_cast<double>(extent(input, axis, sizes));
    work += steps;
  }
  return work;
}

// CMake turns the files in reference/formulas/ into this table.
std::span<const Builtin> builtins() {
  static constexpr Builtin all[] = {
#include "builtin_formulas.inc"
  };
  return all;
}

}  // namespace ulpgate::formula
