// The requirements on whole matrices, and what they leave of a formula's independent sizes.
#include <fmt/format.h>

#include <ulpgate/reference/formula/language/checker.hpp>

namespace ulpgate::formula {

void check_structure(const Source& source, const Expression& call, const Array& array) {
  using enum Structure;
  const Structure structure = structure_named(call.text).value();
  const std::size_t axes = array.axes.size();
  if (call.operands.size() > 1 || axes < (is_of_rows(structure) ? 1U : 2U)) {
    source.fail(call.span, fmt::format("{} takes one array{}", call.text,
                                       is_of_rows(structure) ? "" : " of two or more axes"));
  }
  if (is_of_rows(structure) && array.is_complex) source.fail(call.span, call.text + " takes a real array");
  if (is_of_rows(structure) || structure == lower || structure == upper) return;
  if (structure != unitary && array.axes[axes - 2].extent != array.axes[axes - 1].extent) {
    source.fail(call.span, fmt::format("{} takes a square matrix, and '{}' is {} by {}", call.text,
                                       array.name, array.axes[axes - 2].extent, array.axes[axes - 1].extent));
  }
  if (array.integer && structure != symmetric && structure != hermitian)
    source.fail(call.span,
                fmt::format("{} takes a floating array, and '{}' holds integers", call.text, array.name));
}

void Checker::require_structure(const Expression& call) {
  using enum Structure;
  Array& array = input_named(call.operands[0]);
  check_structure(program_.source, call, array);
  array.structures.push_back(structure_named(call.text).value());
  if (array.has(unitary) &&
      (array.has(lower) || array.has(upper) || array.has(positive_definite) || array.has(dominant)))
    fail(call.span, "a unitary matrix cannot also be drawn as triangular, positive definite or dominant");
}

void join_last_axes(Program& program, std::size_t array, std::size_t count) {
  const std::size_t axes = program.arrays[array].axes.size();
  for (std::size_t axis = axes - count; axis < axes; ++axis)
    program.repeating &= ~program.nodes[program.extents[array][axis]].sizes;
  if (program.item_size && !program.repeating[*program.item_size]) program.item_size.reset();
}

void join_matrices(Program& program) {
  for (const std::size_t array : program.inputs) {
    if (program.arrays[array].structures.empty()) continue;
    join_last_axes(program, array, 2);
    program.elementwise = false;
  }
}

}  // namespace ulpgate::formula
