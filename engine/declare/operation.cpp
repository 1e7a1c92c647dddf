#include <ulpgate/engine/declare/operation.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ulpgate {
namespace {

Extent extent_of(const std::vector<SizeSpec>& sizes, std::size_t index) {
  return {sizes[index].name, [index](const Sizes& values) { return values.at(index); }};
}

ArrayId append(Operation& operation, ArraySpec array, const ArrayShape& shape) {
  if (std::ranges::all_of(shape.extents, [](const Extent& extent) { return extent.fixed().has_value(); })) {
    for (const Extent& extent : shape.extents) array.shape.push_back(extent.of({}));
  } else {
    array.extents = shape.extents;
    array.whole = operation.kind == Kind::whole_array;
  }
  operation.arrays.push_back(std::move(array));
  return ArrayId{operation.arrays.size() - 1};
}

}  // namespace

Budget at_most(double error) {
  return {fmt::format("{:g}", error), [error](Item) { return error; }};
}

Operation::Operation(std::string operation_name, Format number_format, Kind operation_kind)
    : name(std::move(operation_name)), format(number_format), kind(operation_kind) {}

Extent Operation::items() const { return extent_of(sizes, 0); }

Extent Operation::items(std::string size, std::size_t least, std::size_t most) {
  sizes[0] = {std::move(size), least, most};
  return items();
}

Extent Operation::size(std::string size, std::size_t least, std::size_t most) {
  sizes.push_back({std::move(size), least, most});
  return extent_of(sizes, sizes.size() - 1);
}

ArrayId Operation::input(std::string array, const ArrayShape& shape, std::optional<Element> element) {
  return append(*this, {.name = std::move(array), .element = element.value_or(working_element(format))},
                shape);
}

ArrayId Operation::shared(std::string array, const ArrayShape& shape, std::optional<Element> element) {
  const ArrayId id = input(std::move(array), shape, element);
  arrays.back().scope = Scope::call;
  return id;
}

ArrayId Operation::output(std::string array, const ArrayShape& shape, std::optional<Element> element) {
  const ArrayId id = input(std::move(array), shape, element);
  arrays.back().scope = kind == Kind::map ? Scope::item : Scope::call;
  arrays.back().role = Role::output;
  return id;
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
  const ArrayId id = output(std::move(array), {}, element);
  arrays.back().scope = Scope::call;
  return id;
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

std::vector<ArrayId> Operation::measured_outputs() const {
  std::vector<ArrayId> ids = arrays_of(Role::output);
  std::erase_if(ids, [&](ArrayId id) { return kind == Kind::map && (*this)[id].scope == Scope::call; });
  return ids;
}

const Quantity* Operation::find_quantity(std::string_view quantity) const {
  const auto found = std::ranges::find(quantities, quantity, &Quantity::name);
  return found == quantities.end() ? nullptr : &*found;
}

std::size_t Operation::result_size(const Sizes& call_sizes) const {
  std::size_t values = 0;
  for (const ArrayId id : measured_outputs())
    values += kind == Kind::map ? (*this)[id].size(call_sizes) : (*this)[id].length(call_sizes);
  return values;
}

std::size_t Operation::result_size() const { return result_size(Sizes(sizes.size(), 1)); }

bool Operation::has_sized_shapes() const {
  return sizes.size() > 1 ||
         std::ranges::any_of(arrays, [](const ArraySpec& array) { return !array.extents.empty(); });
}

// An f64, f32 or q16 operation counts all of its f64 and f32 arrays in its own epsilon, so that a total kept
// in f64 need be no better than the f32 terms in it. Any other floating array has its own format.
Format Operation::array_format(ArrayId array) const {
  const Element own = (*this)[array].element;
  const Element working = working_element(format);
  const bool both_are_wide = !is_narrow(own) && is_floating(working) && !is_narrow(working);
  return !is_floating(own) || (both_are_wide && !measure.strict && !bounded_reference)
             ? format
             : format_named_for(own);
}

}  // namespace ulpgate
