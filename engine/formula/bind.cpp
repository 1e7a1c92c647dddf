// Takes the formats, strides and constants from a prototype's parameters, and refuses those that do not fit.
#include <ulpgate/engine/formula/bind.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/formula/signature.hpp>
#include <ulpgate/reference/formula/formula.hpp>

namespace ulpgate::derived {
namespace {

using Of = BoundValue::Of;

// One of ours, whose types and family the user did not choose.
bool is_built_in(const NamedFormula& named) {
  return std::ranges::count(formula::builtins(), named.name, &formula::Builtin::name) > 0;
}

// It says nothing of what the bits mean.
bool holds_bits(const CType& type) {
  return !type.element || type.element == Element::u16 || type.element == Element::u8;
}
bool can_hold(const CType& type, Element element) {
  return type.element == element ||
         (holds_bits(type) && (!type.element || size_of(*type.element) == size_of(element)));
}

// Arrays say more than single numbers do, since a kernel on f16 often takes its factors as floats.
Format format_from(const Prototype& prototype, std::vector<Match> matches, const NamedFormula& named) {
  if (const std::optional<Format> declared = declared_format(named)) return *declared;
  std::erase_if(matches,
                [](const Match& match) { return !match.carries_array() || !match.array->type.empty(); });
  std::ranges::stable_sort(matches, {}, [](const Match& match) {
    return std::pair(match.array->axes.empty(), match.array->role == formula::Role::out);
  });
  const CType& type = matches[0].declarator->type;
  if (!holds_bits(type)) return format_named_for(*type.element);
  std::string floating;
  for (const NumberType& other : number_types) {
    if (type.element && other.floating && other.bytes == size_of(*type.element))
      floating += fmt::format("{}{}", floating.empty() ? "" : ", ", other.name);
  }
  const std::string choices =
      type.element ? fmt::format("{} or {}", floating, name_of(*type.element)) : "f32, or another";
  prototype.source.fail(
      matches[0].declarator->span,
      fmt::format("this type does not say what '{}' holds; add --format {}", matches[0].name, choices));
}

Element element_for(const Prototype& prototype, const Match& match, const Specification& specification) {
  const CType& type = match.declarator->type;
  const bool is_declared = !match.array->type.empty();
  const Element wanted =
      is_declared ? element_named(match.array->type) : working_element(specification.format);
  if (type.is_complex && !match.array->is_complex)
    prototype.source.fail(
        match.declarator->span,
        fmt::format("this is complex, and '{}' is not; declare it with `: complex`", match.name));
  if (match.array->is_complex && match.of == Of::number &&
      (!type.is_complex || is_narrow(*type.element) || match.declarator->constant))
    prototype.source.fail(
        match.declarator->span,
        fmt::format("'{}' is complex, and needs a pointer, or a complex float or double with no constant",
                    match.name));
  if (can_hold(type, wanted)) return wanted;
  const bool is_other_index =
      is_built_in(specification.formula) && match.array->integer && !is_floating(*type.element);
  if (is_declared && !is_other_index) {
    prototype.source.fail(match.declarator->span,
                          fmt::format("the formula declares '{}' as {}, and this is {}", match.name,
                                      match.array->type, name_of(*type.element)));
  }
  if (holds_bits(type) && is_floating(wanted) && !is_declared) {
    prototype.source.fail(
        match.declarator->span,
        fmt::format("this cannot hold the bits of {}; declare the type of '{}' in the formula",
                    name_of(wanted), match.name));
  }
  return *type.element;
}

// BLAS has no negative leading dimension, and two of its functions do nothing for a negative increment.
bool needs_positive_stride(const NamedFormula& named, const formula::Array& array) {
  return is_blas(named) &&
         (array.axes.size() > 1 || named.name.ends_with("asum") || named.name.ends_with("scal"));
}

SizeChoice size_choice(const Prototype& prototype, const Match& match) {
  const double most = std::min(type_of(*match.declarator->type.element).largest,
                               static_cast<double>(formula::limits::elements));
  const std::optional<double> constant = match.declarator->constant;
  if (!constant)
    return {match.name, 0, most < INT32_MAX ? static_cast<std::size_t>(most) : SizeSpec::unlimited};
  if (!(*constant >= 0 && *constant <= most && *constant == std::floor(*constant)))
    prototype.source.fail(match.declarator->span, fmt::format("a size is a whole number from 0 to {}", most));
  return {match.name, static_cast<std::size_t>(*constant), static_cast<std::size_t>(*constant)};
}

class Binder {
 public:
  Binder(const Prototype& prototype, const Specification& specification, const Operation& operation)
      : prototype_(prototype),
        operation_(operation),
        formula_(formula_of(specification.formula)),
        matches_(match_by_name(prototype, formula_)),
        keeps_blas_rule_(is_blas(specification.formula)),
        binding_{.operation = operation.key(),
                 .symbol = prototype.function.name,
                 .prototype = prototype.source.text} {}

  Binding run() {
    const auto passes_one_item = [&](const Match& match) {
      return match.of == Of::number && array_of(match).has_items;
    };
    const bool takes_size = std::ranges::count(matches_, Of::size, &Match::of) > 0;
    binding_.loops =
        !takes_size && (formula_.sizes().empty() || std::ranges::any_of(matches_, passes_one_item));
    if (!takes_size && !binding_.loops && operation_.sizes.size() == 1 &&
        operation_.sizes[0].least != operation_.sizes[0].most)
      prototype_.source.fail(prototype_.end,
                             fmt::format("no parameter is named '{}', so the function cannot know the size",
                                         operation_.sizes[0].name));
    for (const Match& match : matches_) binding_.parameters.push_back(value_of(match));
    binding_.result = binding_.parameters.back();
    binding_.parameters.pop_back();
    add_lengths_of_strings();
    check_vectors();
    return binding_;
  }

 private:
  [[noreturn]] void fail(const Match& match, const std::string& cause) const {
    prototype_.source.fail(match.declarator->span, cause);
  }
  const ArraySpec& array_of(const Match& match) const {
    return operation_.arrays[index_of(operation_.arrays, match.name, &ArraySpec::name)];
  }

  BoundValue value_of(const Match& match) const {
    const Declarator& declared = *match.declarator;
    BoundValue value{.of = match.of,
                     .element = declared.type.element.value_or(Element::u64),
                     .as_bits = declared.type.is_wrapped,
                     .by_address = declared.is_pointer && match.of != Of::pointer && match.of != Of::stream,
                     .constant = declared.constant.value_or(0),
                     .axis = match.axis};
    if (declared.text) return {.of = Of::text, .text = *declared.text};
    if (match.of == Of::constant && declared.is_pointer &&
        (!declared.type.element || (value.constant == 0 && !declared.is_const)))
      return {.of = Of::constant, .element = Element::u64};
    if (match.of == Of::size) value.index = index_of(operation_.sizes, match.name, &SizeSpec::name);
    if (match.of == Of::stride && binding_.loops) fail(match, "a function of single numbers has no stride");
    if (match.of == Of::stream && binding_.loops)
      fail(match, "a function that takes a stream needs its arrays as pointers, and their size");
    if (match.array == nullptr) return value;
    value.index = index_of(operation_.arrays, match.name, &ArraySpec::name);
    value.parts = array_of(match).parts();
    if (match.of == Of::stride) return value;

    const ArraySpec& array = array_of(match);
    const bool is_one_value = binding_.loops && array.has_items
                                  ? match.array->axes.size() <= 1
                                  : match.array->axes.empty() && !array.has_items;
    if (match.of == Of::number && !is_one_value)
      fail(match, fmt::format("'{}' is an array, and needs a pointer parameter", match.name));
    value.as_bits |= value.element != array.element;
    value.element = array.element;
    if (binding_.loops && array.has_items)
      value.item_bytes = array.size(Sizes(operation_.sizes.size(), 1)) * size_of(array.element);
    if (binding_.loops && operation_.has_sized_shapes())
      fail(match, "a function of single numbers needs a formula with one size");
    if (keeps_blas_rule_ && match.array->axes.size() == 1) {
      value.lowest_address = true;
      value.length = index_of(operation_.sizes, match.array->axes[0].extent, &SizeSpec::name);
    }
    return value;
  }

  // Fortran takes them after all other arguments. A function that does not expect them never sees them.
  void add_lengths_of_strings() {
    if (!binding_.symbol.ends_with('_') && !binding_.symbol.ends_with("_64")) return;
    for (const Declarator& parameter : prototype_.parameters) {
      if (!parameter.text) continue;
      if (binding_.parameters.size() == most_bound_parameters)
        prototype_.source.fail(
            prototype_.end,
            fmt::format("with the lengths of its strings, it has over {} parameters", most_bound_parameters));
      binding_.parameters.push_back({.of = Of::constant,
                                     .element = Element::u64,
                                     .constant = static_cast<double>(parameter.text->size())});
    }
  }

  void check_vectors() {
    const auto is_vector = [](const Match& match) {
      return match.declarator->type.vector_bytes > 0 && !match.declarator->is_pointer;
    };
    const auto first = std::ranges::find_if(matches_, is_vector);
    if (first == matches_.end()) return;
    binding_.vector_bytes = first->declarator->type.vector_bytes;
    for (const Match& match : matches_) {
      if (match.of != Of::number || !binding_.loops ||
          match.declarator->type.vector_bytes != binding_.vector_bytes ||
          size_of(array_of(match).element) != size_of(array_of(*first).element) ||
          binding_.parameters.size() > most_vector_parameters)
        fail(match,
             fmt::format(
                 "a function of vectors takes up to {} of them and returns one, all with the same lanes",
                 most_vector_parameters));
    }
  }

  const Prototype& prototype_;
  const Operation& operation_;
  formula::Formula formula_;
  std::vector<Match> matches_;
  bool keeps_blas_rule_;
  Binding binding_;
};

}  // namespace

bool is_blas(const NamedFormula& named) { return is_built_in(named) && named.name.starts_with("blas."); }

std::optional<Format> declared_format(const NamedFormula& named) {
  const formula::Formula formula = formula_of(named);
  if (std::ranges::any_of(formula.arrays(), &std::string::empty, &formula::Array::type)) return {};
  const auto floating = std::ranges::find(formula.arrays(), false, &formula::Array::integer);
  return format_named_for(
      element_named((floating != formula.arrays().end() ? *floating : formula.arrays()[0]).type));
}

void specify(const Prototype& prototype, std::optional<Format> format, Specification& specification) {
  const formula::Formula formula = formula_of(specification.formula);
  const std::vector<Match> matches = match_by_name(prototype, formula);
  specification.format = format ? *format : format_from(prototype, matches, specification.formula);
  for (const Match& match : matches) {
    if (match.of == Of::size) specification.sizes.push_back(size_choice(prototype, match));
    specification.is_on_gpu |= match.of == Of::stream;
    if (!match.carries_array()) continue;
    ArrayChoice choice{
        .name = match.name,
        .element = element_for(prototype, match, specification),
        .is_fixed = match.declarator->constant.has_value(),
        .value = match.declarator->constant.value_or(0),
        .is_column_major = (match.declarator->is_column_major || prototype.function.is_column_major) &&
                           match.array->axes.size() > 1};
    for (const Match& stride : matches) {
      if (stride.of != Of::stride || stride.array != match.array) continue;
      if (stride.axis > 0 && choice.is_column_major)
        prototype.source.fail(stride.declarator->span,
                              "an array with a step for each axis needs no column_major");
      const Element type = *stride.declarator->type.element;
      if (!choice.is_strided || type_of(type).largest < type_of(choice.stride_type).largest)
        choice.stride_type = type;
      choice.is_strided = true;
      choice.strided_axes = std::max(choice.strided_axes, stride.axis + 1);
      choice.has_positive_stride |= choice.is_column_major ||
                                    needs_positive_stride(specification.formula, *match.array) ||
                                    (stride.axis > 0 && type_of(type).lowest == 0);
    }
    specification.arrays.push_back(choice);
  }
  if (std::ranges::count(specification.arrays, working_element(specification.format),
                         &ArrayChoice::element) == 0)
    prototype.source.fail(prototype.function.span,
                          fmt::format("the format is {}, and nothing in this prototype holds it",
                                      name_of(specification.format)));
  // So that prototypes which differ only in their order or in an int for a size_t share one sweep.
  std::erase_if(specification.sizes, [](const SizeChoice& size) { return size.most == SizeSpec::unlimited; });
  std::ranges::sort(specification.arrays, {}, &ArrayChoice::name);
}

Binding bind(const Prototype& prototype, const Specification& specification, const Operation& operation) {
  return Binder(prototype, specification, operation).run();
}

}  // namespace ulpgate::derived
