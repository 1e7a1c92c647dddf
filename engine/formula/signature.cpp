// Declares a formula's sizes and arrays in an operation, with the size of its items first.
#include <ulpgate/engine/formula/signature.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/inputs.hpp>

namespace ulpgate::derived {
namespace {

std::vector<std::size_t> reordered(const Sizes& sizes, const std::vector<std::size_t>& places) {
  return mapped(places, [&](std::size_t place) { return sizes[place]; });
}

std::vector<std::string> column_major_in(const Specification& specification) {
  std::vector<std::string> names;
  for (const ArrayChoice& array : specification.arrays) {
    if (array.is_column_major) names.push_back(array.name);
  }
  return names;
}

void declare_sizes(const Specification& specification, Signature& signature, Operation& operation) {
  const formula::Formula& formula = signature.formula;
  std::vector<std::size_t> order = places_below(formula.sizes().size());
  std::stable_partition(order.begin(), order.end(),
                        [&](std::size_t size) { return size == formula.item_size(); });
  signature.size_places.resize(order.size());
  operation.sizes.resize(std::max<std::size_t>(order.size(), 1));
  for (std::size_t place = 0; place < order.size(); ++place) {
    const auto [least, most] = formula.size_range(order[place]);
    signature.size_places[order[place]] = place;
    operation.sizes[place] = {formula.sizes()[order[place]], least,
                              most == formula::limits::elements ? SizeSpec::unlimited : most,
                              formula.size_landmarks(order[place])};
    operation.sizes[place].repeats = formula.may_repeat(order[place]);
    if (!operation.sizes[place].landmarks.empty())
      operation.sizes[place].fits = [formula, size = order[place]](std::size_t value) {
        return formula.admits_size(size, value);
      };
  }
  operation.sizes[0].coupling = signature.has_items ? Coupling::independent : Coupling::joint;
  for (SizeSpec& size : operation.sizes) {
    const auto choice = std::ranges::find(specification.sizes, size.name, &SizeChoice::name);
    if (choice == specification.sizes.end()) continue;
    size.least = std::max(size.least, choice->least);
    size.most = std::min(size.most, choice->most);
    size.is_named = choice->is_named;
  }
  operation.sizes_fit = [formula, places = signature.size_places](const Sizes& sizes) {
    return formula.admits(reordered(sizes, places));
  };
}

Extent extent_of(const Signature& signature, std::size_t array, std::size_t index) {
  const formula::Axis& axis = signature.formula.arrays()[array].axes[index];
  if (axis.size)
    return {axis.extent,
            [place = signature.size_places[*axis.size]](const Sizes& sizes) { return sizes[place]; }};
  const auto of = [=, formula = signature.formula, places = signature.size_places](const Sizes& sizes) {
    return formula.extent(array, index, reordered(sizes, places));
  };
  const bool is_constant = axis.extent.find_first_not_of("0123456789+-*/%^()<>&|") == std::string::npos;
  return is_constant ? Extent(of(Sizes(signature.size_places.size() + 1))) : Extent(axis.extent, of);
}

ArrayId declare_array(const Specification& specification, const Signature& signature, std::size_t place,
                      Role role, Operation& operation) {
  const formula::Formula& formula = signature.formula;
  const formula::Array& array = formula.arrays()[place];
  const bool has_item_axis =
      formula.item_size() && !array.axes.empty() && array.axes[0].size == formula.item_size();
  std::vector<Extent> extents;
  for (std::size_t axis = has_item_axis ? 1 : 0; axis < array.axes.size(); ++axis)
    extents.push_back(extent_of(signature, place, axis));

  const auto choice = std::ranges::find(specification.arrays, array.name, &ArrayChoice::name);
  const bool is_chosen = choice != specification.arrays.end();
  const Element element = is_chosen            ? choice->element
                          : array.type.empty() ? working_element(specification.format)
                                               : element_named(array.type);
  if (array.is_complex && !is_floating(element))
    throw InputError(specification.formula.source,
                     fmt::format("'{}' is complex, so its parts cannot be {}", array.name, name_of(element)));
  if (array.is_complex) extents.emplace_back(2);
  const bool is_shared = !has_item_axis && !formula.sizes().empty();
  const ArrayId id = role == Role::output ? operation.output(array.name, extents, element)
                     : is_shared          ? operation.shared(array.name, extents, element)
                                          : operation.input(array.name, extents, element);
  ArraySpec& spec = operation.arrays.back();
  spec.is_complex = array.is_complex;
  if (array.is_complex) spec.meaning = "complex numbers, each as its real and its imaginary part";
  if (array.is_transposed)
    spec.meaning +=
        std::string(array.is_complex ? "; " : "") + "column-major, so its last two axes are swapped";
  // Without items, a case is the whole call, and the regions of items fill it all.
  if (role == Role::input && !signature.has_items) spec.scope = Scope::item;
  if (is_chosen && choice->is_strided) {
    spec.stride_type = choice->stride_type;
    spec.has_positive_stride = choice->has_positive_stride;
    spec.strided_axes = choice->strided_axes;
    spec.may_broadcast = choice->may_broadcast;
    spec.may_be_a_field = choice->may_be_a_field && !array.is_complex;
  }
  return id;
}

// A double such as epsilon, passed beside arrays of floats, does not say that the kernel computes in double.
Element compute_element(const Signature& signature) {
  if (const std::string& stated = signature.formula.precision().compute; !stated.empty())
    return element_named(stated);
  bool is_wide = std::ranges::count(signature.outputs, Element::f64, &ArraySpec::element) > 0;
  for (std::size_t i = 0; i < signature.inputs.size(); ++i)
    is_wide |= signature.inputs[i].element == Element::f64 &&
               (signature.size_places.empty() || !signature.declared(i).axes.empty());
  return is_wide ? Element::f64 : Element::f32;
}

}  // namespace

Element element_named(std::string_view name) {
  return static_cast<Element>(index_of(number_types, name, &NumberType::name));
}

formula::Formula formula_of(const NamedFormula& named, std::vector<std::string> column_major, bool by_item) {
  using enum formula::Outputs;
  return formula::Formula(named.text, named.source, std::move(column_major),
                          named.reference.empty() ? defined
                          : by_item               ? given_by_item
                                                  : given);
}

Signature::Signature(const Specification& specification, Operation& operation, bool by_item)
    : formula(formula_of(specification.formula, column_major_in(specification), by_item)),
      has_items(formula.item_size() || formula.sizes().empty()) {
  declare_sizes(specification, *this, operation);
  for (const std::size_t place : formula.inputs())
    inputs.push_back(operation[declare_array(specification, *this, place, Role::input, operation)]);
  for (const formula::Role role : {formula::Role::out, formula::Role::inout}) {
    for (std::size_t output = 0; output < formula.outputs().size(); ++output) {
      const std::size_t place = formula.outputs()[output];
      if (formula.arrays()[place].role != role) continue;
      const std::size_t input = index_of(formula.inputs(), place);
      outputs.push_back(operation[role == formula::Role::inout
                                      ? operation.update(ArrayId{input})
                                      : declare_array(specification, *this, place, Role::output, operation)]);
      output_places.push_back(output);
    }
  }
  compute = specification.compute.empty() ? compute_element(*this) : element_named(specification.compute);
}

std::vector<std::size_t> Signature::formula_sizes(const Sizes& sizes) const {
  return reordered(sizes, size_places);
}

std::vector<std::size_t> Signature::view_sizes(const Call& call) const {
  return formula_sizes(has_items ? with_count(call.sizes, 1) : call.sizes);
}

std::vector<std::span<const double>> Signature::view_inputs(Item item) const {
  std::vector<std::span<const double>> values;
  values.reserve(2 * inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) values.emplace_back(item[ArrayId{i}]);
  for (std::size_t i = 0; i < inputs.size(); ++i) values.emplace_back(item.remainders(ArrayId{i}));
  return values;
}

std::vector<std::span<const double>> Signature::call_inputs(const Call& call) const {
  std::vector<std::span<const double>> values;
  for (const auto part : {&Column::values, &Column::remainders}) {
    for (std::size_t i = 0; i < inputs.size(); ++i) values.emplace_back(call.columns[i].*part);
  }
  return values;
}

std::vector<std::size_t> Signature::inputs_in(Scope scope) const {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].scope == scope) places.push_back(i);
  }
  return places;
}

Scope Signature::scope_of(const std::vector<std::size_t>& places) const {
  const auto is_shared = [&](std::size_t i) { return inputs[i].scope == Scope::call; };
  return std::ranges::all_of(places, is_shared) ? Scope::call : Scope::item;
}

std::string Signature::component_name(std::size_t component) const {
  const ArraySpec& array = input_of(component);
  return array.is_complex ? fmt::format("{}({})", component < inputs.size() ? "re" : "im", array.name)
                          : array.name;
}

double Signature::first_of(Item item, std::size_t component) const {
  const std::span<const double> values = item[ArrayId{formula.components()[component]}];
  return values.empty() ? 0 : values[part_of(component)];
}

void Signature::fill(Draft item, std::size_t component, double value) const {
  const std::span<double> values = item[ArrayId{formula.components()[component]}];
  for (std::size_t i = part_of(component); i < values.size(); i += input_of(component).parts())
    values[i] = value;
}

bool Signature::is_pointwise() const {
  if (formula.has_given_outputs())
    return has_items && std::ranges::all_of(inputs, [](const ArraySpec& input) {
             return input.rank() == (input.has_items ? 1 : 0);
           });
  const auto is_number = [](const formula::Array& array) { return array.axes.empty(); };
  return has_items && !formula.has_free_output() &&
         (formula.elementwise() || std::ranges::all_of(formula.arrays(), is_number));
}

}  // namespace ulpgate::derived
