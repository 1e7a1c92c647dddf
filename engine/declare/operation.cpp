// Turns what a declaration says into its sizes and arrays.
#include <ulpgate/engine/declare/operation.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ulpgate {
namespace {

Extent extent_of(const std::vector<SizeSpec>& sizes, std::size_t index) {
  return {sizes[index].name, [index](const Sizes& values) { return values.at(index); }};
}

// Where the reference sees a whole call, a shape that names a size is the whole array's.
ArrayId append(Operation& operation, ArraySpec array, const ArrayShape& shape,
               std::optional<Element> element) {
  array.element = element.value_or(working_element(operation.format));
  array.axes = shape.extents;
  array.has_items = array.scope == Scope::item && (operation.splits_items() || !array.is_sized());
  array.is_split = array.has_items && operation.splits_items();
  if (array.has_items) array.axes.insert(array.axes.begin(), operation.items());
  operation.arrays.push_back(std::move(array));
  return ArrayId{operation.arrays.size() - 1};
}

}  // namespace

Budget at_most(double error) {
  return {fmt::format("{:g}", error), [error](Item) { return error; }};
}

Operation::Operation(std::string operation_name, Format number_format, Kind kind)
    : name(std::move(operation_name)), format(number_format) {
  measure.is_default = budget.is_default = true;
  if (kind != Kind::whole_array)
    sizes[0].coupling = kind == Kind::map ? Coupling::independent : Coupling::summed;
}

Extent Operation::items() const { return extent_of(sizes, 0); }

Extent Operation::items(std::string size, std::size_t least, std::size_t most) {
  sizes[0] = {.name = std::move(size), .least = least, .most = most, .coupling = sizes[0].coupling};
  return items();
}

Extent Operation::size(std::string size, std::size_t least, std::size_t most) {
  sizes.push_back({std::move(size), least, most});
  return extent_of(sizes, sizes.size() - 1);
}

ArrayId Operation::input(std::string array, const ArrayShape& shape, std::optional<Element> element) {
  return append(*this, {.name = std::move(array)}, shape, element);
}

ArrayId Operation::shared(std::string array, const ArrayShape& shape, std::optional<Element> element) {
  return append(*this, {.name = std::move(array), .scope = Scope::call}, shape, element);
}

ArrayId Operation::output(std::string array, const ArrayShape& shape, std::optional<Element> element) {
  const Scope scope = has_item_results() ? Scope::item : Scope::call;
  return append(*this, {.name = std::move(array), .scope = scope, .role = Role::output}, shape, element);
}

ArrayId Operation::update(ArrayId input) {
  ArraySpec array = (*this)[input];
  array.meaning = "what the kernel leaves in " + array.name;
  array.name += "_out";
  array.role = Role::output;
  array.updates = input;
  array.stride_type.reset();
  array.admitted.clear();
  arrays.push_back(std::move(array));
  return ArrayId{arrays.size() - 1};
}

ArrayId Operation::total(std::string array, std::optional<Element> element) {
  const ArraySpec spec{
      .name = std::move(array), .scope = Scope::call, .role = Role::output, .is_total = has_item_results()};
  return append(*this, spec, {}, element);
}

void Operation::strided(ArrayId array, Element stride_type) {
  arrays.at(static_cast<std::size_t>((*this)[array].updates.value_or(array))).stride_type = stride_type;
}

std::vector<ArrayId> Operation::arrays_of(Role role) const {
  std::vector<ArrayId> ids;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].role == role) ids.push_back(ArrayId{i});
  }
  return ids;
}

std::vector<ArrayId> Operation::inputs_in(Scope scope) const {
  std::vector<ArrayId> ids = arrays_of(Role::input);
  std::erase_if(ids, [&](ArrayId id) { return (*this)[id].scope != scope; });
  return ids;
}

const Region* Operation::first_region(Scope scope) const {
  const auto found = std::ranges::find(regions, scope, &Region::scope);
  return found == regions.end() ? nullptr : &*found;
}

bool Operation::has_pool(std::string_view pool) const {
  return std::ranges::count(pools, pool, &Pool::name) > 0;
}

std::vector<ArrayId> Operation::measured_outputs() const {
  std::vector<ArrayId> ids = arrays_of(Role::output);
  std::erase_if(ids, [&](ArrayId id) { return (*this)[id].is_total; });
  return ids;
}

const Quantity* Operation::find_quantity(std::string_view quantity) const {
  const auto found = std::ranges::find(quantities, quantity, &Quantity::name);
  return found == quantities.end() ? nullptr : &*found;
}

std::size_t Operation::result_size(const Sizes& of) const {
  std::size_t values = 0;
  for (const ArrayId id : measured_outputs()) values += (*this)[id].seen_length(of);
  return values;
}

bool Operation::has_sized_shapes() const {
  return sizes.size() > 1 || std::ranges::any_of(arrays, &ArraySpec::is_sized);
}

// An f32 or q16 operation counts its f64 and f32 arrays in its own epsilon, so that a total kept in f64 need
// be no better than the f32 terms in it. Any other floating array has its own format.
Format Operation::array_format(ArrayId array) const {
  const Element own = (*this)[array].element;
  const Element working = working_element(format);
  const bool both_are_wide = !is_narrow(own) && working == Element::f32;
  return !is_floating(own) || (both_are_wide && !measure.strict && !measure.is_derived)
             ? format
             : format_named_for(own);
}

}  // namespace ulpgate
