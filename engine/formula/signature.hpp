// A formula's sizes and arrays, and their places in its operation.
#pragma once

#include <ulpgate/engine/formula/specification.hpp>
#include <ulpgate/engine/scalar/runs.hpp>
#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::derived {

struct Signature {
  /// Declares the sizes and arrays of `operation`.
  /// A reference in code gets whole calls, unless `by_item`.
  Signature(const Specification& specification, Operation& operation, bool by_item = false);

  /// In the formula's order.
  std::vector<std::size_t> formula_sizes(const Sizes& sizes) const;
  /// The sizes of what one `Item` sees: one item of a map, or else the whole call.
  std::vector<std::size_t> view_sizes(const Call& call) const;
  std::vector<std::span<const double>> view_inputs(Item item) const;
  /// The same for all items.
  std::vector<std::span<const double>> call_inputs(const Call& call) const;
  std::vector<std::size_t> inputs_in(Scope scope) const;
  /// The scope whose regions can see all of these inputs: the items', if any of them has it.
  Scope scope_of(const std::vector<std::size_t>& places) const;
  const formula::Array& declared(std::size_t input) const {
    return formula.arrays()[formula.inputs()[input]];
  }
  const formula::Array& declared_output(std::size_t part) const {
    return formula.arrays()[formula.outputs()[output_places[part]]];
  }
  /// Whether each result depends on one value of each input.
  bool is_pointwise() const;

  /// These take a place in Formula::components(), which is an input or one part of a complex one.
  const ArraySpec& input_of(std::size_t component) const { return inputs[formula.components()[component]]; }
  std::size_t part_of(std::size_t component) const { return component < inputs.size() ? 0 : 1; }
  std::string component_name(std::size_t component) const;
  double first_of(Item item, std::size_t component) const;
  void fill(Draft item, std::size_t component, double value) const;
  bool has_complex_input() const { return formula.components().size() > inputs.size(); }

  formula::Formula formula;
  /// Whether one size only chooses slices of the arrays, or there is none.
  bool has_items;
  /// For each of the formula's sizes, its place among the operation's. A formula with none gets a count of
  /// items.
  std::vector<std::size_t> size_places;
  /// The operation's inputs are the formula's, in its order.
  std::vector<ArraySpec> inputs;
  /// For each of the operation's outputs, its place among the formula's.
  std::vector<std::size_t> output_places;
  std::vector<ArraySpec> outputs;
  Element compute = Element::f32;
  /// For a reference in code, once it is fitted.
  SharedRuns runs;
};

formula::Formula formula_of(const NamedFormula& named, std::vector<std::string> column_major = {},
                            bool by_item = false);

/// The element of this name, such as "bf16".
Element element_named(std::string_view name);

}  // namespace ulpgate::derived
