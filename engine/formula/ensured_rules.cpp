// Hands one result's inputs and outputs to a statement, and words the place where it fails.
#include <ulpgate/engine/formula/ensured_rules.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_set>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/formula/arithmetic.hpp>
#include <ulpgate/engine/formula/residuals.hpp>
#include <ulpgate/engine/formula/structures.hpp>
#include <ulpgate/engine/formula/tolerance.hpp>
#include <ulpgate/reference/formula/language/program.hpp>
#include <ulpgate/reports/record/number_text.hpp>

namespace ulpgate::derived {
namespace {

using formula::Ensured;
using formula::Structure;
using Operands = std::vector<std::span<const double>>;

ArrayId id_of(const Signature& signature, const Ensured::Operand& operand) {
  if (!operand.is_written) return ArrayId{index_of(signature.formula.inputs(), operand.array)};
  const std::size_t output = index_of(signature.formula.outputs(), operand.array);
  return ArrayId{signature.inputs.size() + index_of(signature.output_places, output)};
}

const ArraySpec& spec_of(const Signature& signature, ArrayId id) {
  const auto place = static_cast<std::size_t>(id);
  return place < signature.inputs.size() ? signature.inputs[place]
                                         : signature.outputs[place - signature.inputs.size()];
}

// The outputs are read as inputs that have been rounded once, to their own format.
formula::Rounding rounding_for(const Specification& specification, Signature signature,
                               const Ensured& ensured) {
  double of_outputs = 0;
  std::vector<ArraySpec> operands;
  for (const Ensured::Operand& operand : ensured.operands) {
    const Element element = operands.emplace_back(spec_of(signature, id_of(signature, operand))).element;
    if (operand.is_written && operand.is_read && is_floating(element))
      of_outputs = std::max(of_outputs, epsilon(element) / 2);
  }
  signature.formula = ensured.formula.value();
  signature.inputs = std::move(operands);
  formula::Rounding rounding = rounding_of(specification, signature);
  if (of_outputs > rounding.unit) rounding.input_unit = of_outputs;
  return rounding;
}

std::set<std::string> summed_extents_of(const formula::Formula& whole) {
  std::set<std::string> extents;
  for (const Ensured& ensured : whole.ensured()) {
    if (!ensured.formula) continue;
    for (const formula::Array& array : ensured.formula->arrays()) {
      for (const formula::Axis& axis : array.axes) {
        if (axis.reduced) extents.insert(axis.extent);
      }
    }
  }
  return extents;
}

std::string text_of(std::span<const double> parts) {
  if (parts.size() == 1) return number_text(parts[0]);
  return fmt::format("({}{}{}i)", number_text(parts[0]), std::signbit(parts[1]) ? "" : "+",
                     number_text(parts[1]));
}

std::optional<std::size_t> breach_in_rows(Structure structure, const ExactValues& values,
                                          std::size_t length) {
  std::unordered_set<long double> seen;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i % length == 0) seen.clear();
    if (structure == Structure::sorted ? i % length > 0 && values[i - 1] > values[i]
                                       : !seen.insert(values[i]).second)
      return i;
  }
  return {};
}

class Grader {
 public:
  Grader(const Specification& specification, const Signature& signature, const Ensured& ensured)
      : signature_(signature), equation_{.ensured = ensured, .floor = floor_of(signature)} {
    for (const Ensured::Operand& operand : ensured.operands) {
      ids_.push_back(id_of(signature, operand));
      equation_.elements.push_back(spec_of(signature, ids_.back()).element);
      const formula::Array& array = declared(operand);
      equation_.solves |= operand.is_read && !operand.is_written && array.is_solved_with &&
                          !array.has(Structure::lower) && !array.has(Structure::upper);
      reads_free_output_ |= operand.is_read && operand.is_written && declared(operand).is_free;
    }
    if (!ensured.is_equation) return;
    equation_.rounding = rounding_for(specification, signature, ensured);
    equation_.summed_extents = summed_extents_of(signature.formula);
  }

  Grade operator()(Item input, Item output, double budget) const {
    const std::vector<Ensured::Operand>& all = ensured().operands;
    Operands operands(2 * all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Item item = all[i].is_written ? output : input;
      operands[i] = item[ids_[i]];
      operands[all.size() + i] = item.remainders(ids_[i]);
      // Such an output has been judged already: it is the one that its definition gives, or it has failed.
      if (all[i].is_read &&
          !std::ranges::all_of(operands[i], [](double value) { return std::isfinite(value); }))
        return {};
    }
    const View view{signature_.view_sizes(input.call()), std::move(operands), output};
    Grade grade;
    try {
      grade = !ensured().formula      ? of_structure(view)
              : ensured().is_equation ? of_equation(view, budget)
                                      : of_condition(view);
    } catch (const InputError&) {
      if (!indexes_by_output()) throw;
      return broken("an output that is used as an index leaves its array");
    }
    if (!reads_free_output_) grade.zeros = Grade::Zeros::unsaid;
    return grade;
  }

 private:
  struct View {
    std::vector<std::size_t> sizes;
    Operands operands;
    Item output;
  };

  const Ensured& ensured() const { return equation_.ensured; }
  const formula::Formula& own() const { return ensured().formula.value(); }
  const formula::Array& declared(const Ensured::Operand& operand) const {
    return signature_.formula.arrays()[operand.array];
  }

  Grade broken(const std::string& what) const {
    return {.error = HUGE_VAL, .detail = fmt::format("{}, which breaks `ensure {}`", what, ensured().text)};
  }

  // A floating one may too, by way of a comparison, as a permutation matrix does.
  bool indexes_by_output() const {
    if (!ensured().formula) return false;
    const std::vector<formula::Node>& nodes = own().program().nodes;
    formula::InputSet written;
    for (std::size_t i = 0; i < ids_.size(); ++i) written[i] = ensured().operands[i].is_written;
    const auto follows_output = [&](int index) {
      return nodes[index].integer && (nodes[index].inputs & written).any();
    };
    return std::ranges::any_of(
        nodes, [&](const formula::Node& node) { return std::ranges::any_of(node.operands, follows_output); });
  }

  // The indices within the whole call.
  std::vector<std::size_t> indices_at(const View& view, const formula::Formula& formula, std::size_t array,
                                      std::size_t position) const {
    std::vector<std::size_t> indices = extents_of(formula, array, view.sizes);
    for (std::size_t axis = indices.size(); axis-- > 0;) {
      const std::optional<std::size_t> size = formula.arrays()[array].axes[axis].size;
      const std::size_t extent = std::exchange(indices[axis], position % indices[axis]);
      if (size && size == signature_.formula.item_size()) indices[axis] = view.output.index();
      position /= extent;
    }
    return indices;
  }

  static std::string subscripts(const std::vector<std::size_t>& indices) {
    return indices.empty() ? "" : fmt::format("[{}]", fmt::join(indices, "]["));
  }

  // Such as "a[2][1]", or "i=2,j=1".
  std::string name_of_place(const View& view, std::size_t position) const {
    const std::vector<std::size_t> indices = indices_at(view, own(), own().outputs()[0], position);
    if (!ensured().shown_array.empty() && own().arrays()[own().outputs()[1]].axes.size() == indices.size())
      return ensured().shown_array + subscripts(indices);
    std::vector<std::string> named;
    for (const std::string& index : ensured().indices)
      named.push_back(fmt::format("{}={}", index, indices[named.size()]));
    return indices.empty() ? "value"
           : named.empty() ? subscripts(indices)
                           : fmt::format("{}", fmt::join(named, ","));
  }

  // One value of an output that has the statement's shape or none, with both parts if it is complex.
  std::vector<double> parts_at(const View& view, formula::Evaluation& evaluation, std::size_t output,
                               std::size_t position) const {
    const std::size_t array = own().outputs()[output];
    const std::size_t positions = product_of(extents_of(own(), array, view.sizes));
    std::vector<double> parts(own().elements(array, view.sizes) / positions);
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const formula::Value value = value_within(
          evaluation, output, position % positions * parts.size() + part, std::numeric_limits<double>::max());
      parts[part] = value.kind == formula::Class::undefined || std::isinf(value.radius) ? NAN : value.high;
    }
    return parts;
  }

  Grade of_structure(const View& view) const {
    const Structure structure = ensured().structure.value();
    const std::size_t array = ensured().operands[0].array;
    const std::vector<std::size_t> extents = extents_of(signature_.formula, array, view.sizes);
    const std::span<const double> values = view.operands[0];
    if (values.empty()) return {};
    const std::size_t width = values.size() / product_of(extents);
    const std::optional<std::size_t> place =
        is_of_rows(structure) ? breach_in_rows(structure, view.output.exact(ids_[0]), extents.back())
                              : Matrices(signature_.formula.arrays()[array], extents, width == 2, 0)
                                    .breach_of(structure, values);
    if (place) {
      return broken(fmt::format("{}{} is {}", signature_.formula.arrays()[array].name,
                                subscripts(indices_at(view, signature_.formula, array, *place / width)),
                                text_of(values.subspan(*place, width))));
    }
    const bool admits_zeros = structure <= Structure::upper || structure == Structure::sorted ||
                              (is_of_rows(structure) && extents.back() == 1);
    return {.zeros = admits_zeros ? Grade::Zeros::meet_it : Grade::Zeros::break_it};
  }

  std::optional<std::size_t> first_false(formula::Evaluation& evaluation) const {
    const std::vector<formula::Value> values = evaluation.all(0);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const formula::Value value = values[i].radius == 0 ? values[i] : value_within(evaluation, 0, i, 0);
      // Two sides that no precision tells apart are equal, and may as well meet the condition.
      if (value.radius == 0 && (value.kind != formula::Class::finite || value.high == 0)) return i;
    }
    return {};
  }

  Grade of_condition(const View& view) const {
    formula::Evaluation evaluation(own(), view.sizes, view.operands, {}, HUGE_VAL);
    if (const std::optional<std::size_t> position = first_false(evaluation)) {
      const std::string place = name_of_place(view, *position);
      const bool has_place = !own().arrays()[own().outputs()[0]].axes.empty();
      const std::string where = has_place ? " at " + place : "";
      if (ensured().shown.empty()) return broken("it is false" + where);
      const std::string value = text_of(parts_at(view, evaluation, 1, *position));
      return broken(place.starts_with(ensured().shown_array + "[") && !ensured().shown_array.empty()
                        ? fmt::format("{} is {}", place, value)
                        : fmt::format("{} is {}{}", ensured().shown, value, where));
    }
    if (own().elements(own().outputs()[0], view.sizes) == 0 || !reads_free_output_) return {};
    Operands with_zeros = view.operands;
    std::vector<std::vector<double>> zeros(ids_.size());
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      if (!ensured().operands[i].is_written || own().arrays()[i].indexes) continue;
      zeros[i].resize(with_zeros[i].size());
      with_zeros[i] = zeros[i];
    }
    formula::Evaluation other(own(), view.sizes, with_zeros, {}, HUGE_VAL);
    return {.zeros = first_false(other) ? Grade::Zeros::break_it : Grade::Zeros::meet_it};
  }

  // A pivot is a choice too.
  bool is_underdetermined(formula::Sizes sizes) const {
    const formula::Formula& whole = signature_.formula;
    double freedom = 0;
    std::vector<bool> is_counted(whole.arrays().size());
    for (const Ensured& one : whole.ensured()) {
      if (!one.is_equation) continue;
      const formula::Formula& equation = one.formula.value();
      freedom -=
          static_cast<double>(equation.elements(equation.outputs()[0], sizes)) / (one.repeats_itself ? 2 : 1);
      for (const Ensured::Operand& operand : one.operands) {
        if (!operand.is_written || !operand.is_read || !declared(operand).is_free ||
            is_counted[operand.array])
          continue;
        is_counted[operand.array] = true;
        freedom += static_cast<double>(whole.elements(operand.array, sizes));
      }
    }
    return freedom > 0;
  }

  Grade of_equation(const View& view, double budget) const {
    const Residual worst = worst_residual(equation_, view.sizes, view.operands, budget,
                                          [&] { return is_underdetermined(view.sizes); });
    Grade grade{.error = worst.error, .zeros = worst.zeros};
    if (!(worst.error > budget)) return grade;
    formula::Evaluation evaluation(own(), view.sizes, view.operands, equation_.rounding, HUGE_VAL);
    std::vector<double> right = parts_at(view, evaluation, 0, worst.position);
    const std::vector<double> left = parts_at(view, evaluation, 1, worst.position);
    for (std::size_t part = 0; part < left.size(); ++part) right[part] += left[part];
    grade.detail = fmt::format("{}: got {}, wanted {}, in `ensure {}`", name_of_place(view, worst.position),
                               text_of(right), text_of(left), ensured().text);
    if (worst.is_of_cancelling_outputs) grade.detail += ", with outputs so large that they cancel";
    if (std::isfinite(worst.error))
      grade.detail +=
          fmt::format(" (error {}, budget {})", number_text(worst.error, 3), number_text(budget, 6));
    return grade;
  }

  Signature signature_;
  Equation equation_;
  /// For each operand.
  std::vector<ArrayId> ids_;
  bool reads_free_output_ = false;
};

}  // namespace

void add_ensured_rules(const Specification& specification, const Signature& signature, Operation& operation) {
  for (const Ensured& ensured : signature.formula.ensured()) {
    const auto grader = std::make_shared<const Grader>(specification, signature, ensured);
    operation.rules.push_back({.name = fmt::format("ensure-{}", operation.rules.size() + 1),
                               .meaning = ensured.text,
                               .grade = [grader](Item input, Item output, double budget) {
                                 return (*grader)(input, output, budget);
                               }});
  }
}

}  // namespace ulpgate::derived
