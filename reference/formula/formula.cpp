#include <ulpgate/reference/formula/formula.hpp>

#include <algorithm>

#include <ulpgate/reference/formula/evaluate/level.hpp>

namespace ulpgate::formula {

Formula::Formula(std::string_view text, std::string source_name)
    : program_(std::make_shared<const Program>(compile({std::move(source_name), std::string(text)}))) {}

const std::string& Formula::text() const { return program_->source.text; }
const std::vector<std::string>& Formula::sizes() const { return program_->sizes; }
const std::vector<Array>& Formula::arrays() const { return program_->arrays; }
const std::vector<std::size_t>& Formula::inputs() const { return program_->inputs; }
const std::vector<std::size_t>& Formula::outputs() const { return program_->outputs; }
Measure Formula::measure() const { return program_->measure; }
std::optional<double> Formula::budget() const { return program_->budget; }
std::optional<double> Formula::floor() const { return program_->floor; }
const std::string& Formula::compute() const { return program_->compute; }
bool Formula::elementwise() const { return program_->elementwise; }
std::optional<std::size_t> Formula::item_size() const { return program_->item_size; }
bool Formula::admits_nan() const { return program_->admits_nan; }
bool Formula::has_general_requirement() const { return program_->general_requirement; }

bool Formula::has_reduction() const { return std::ranges::any_of(program_->nodes, is_reduction, &Node::op); }
bool Formula::seeks_extremes() const {
  return std::ranges::any_of(
      program_->nodes, [](const Node& node) { return node.op == Op::largest || node.op == Op::smallest; });
}

bool Formula::uses_stored() const { return std::ranges::count(program_->nodes, Op::stored, &Node::op) > 0; }

bool Formula::calls(std::string_view function) const {
  return std::ranges::any_of(program_->nodes, [&](const Node& node) {
    return node.op == Op::function && facts_of(node.function).name == function;
  });
}

double Formula::work(Sizes sizes) const {
  check_sizes(*program_, sizes);
  return estimate_work(*program_, sizes);
}

}  // namespace ulpgate::formula
