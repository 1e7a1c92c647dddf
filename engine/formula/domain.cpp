// Turns requirements into ranges of each input's own type, and checks and repairs items against them.
#include <ulpgate/engine/formula/domain.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/formula/arithmetic.hpp>
#include <ulpgate/engine/formula/codes.hpp>
#include <ulpgate/engine/formula/complex_domain.hpp>
#include <ulpgate/engine/formula/distinct.hpp>
#include <ulpgate/reference/formula/language/program.hpp>
#include <ulpgate/reference/scalar/sketch.hpp>

namespace ulpgate::derived {
namespace {

// Sums of products of such values stay far from both ends of f32.
constexpr Magnitudes summed_magnitudes{0x1p-30, 0x1p15};
constexpr double largest_gaussian = 8;
// Gaussian integers would nearly all be 0 or 1.
constexpr double integer_deviation = 16;
// A range that spans more than this factor, as an epsilon's does, is filled evenly in the logarithm.
constexpr double widest_linear_range = 1e3;

// The first value of the element that is at `bound` or past it, on the way up (1) or down (-1).
double first_from(Element element, double bound, bool is_strict, int way) {
  const NumberType& type = type_of(element);
  const double start = way > 0 ? type.lowest : type.largest;
  const double end = way > 0 ? type.largest : type.lowest;
  if (way * bound < way * start) return start;
  if (way * bound > way * end || (is_strict && bound == end)) return way * HUGE_VAL;
  const double nearest = round_to(element, bound);
  const bool is_reached = way * nearest > way * bound || (nearest == bound && !is_strict);
  return is_reached ? nearest : from_ordinal(element, to_ordinal(element, nearest) + way);
}

// `require` and `typical` override the default where they name a magnitude, and where they leave no room for
// it.
Magnitudes swept_magnitudes(const Range& range, const formula::Bounds& bounds,
                            const std::vector<double>& typical) {
  const double nearest = range.nearest();
  const double farthest = range.farthest();
  Magnitudes swept{std::min(summed_magnitudes.smallest, farthest / summed_magnitudes.largest),
                   summed_magnitudes.largest * std::max(nearest, 1.0)};
  for (const double bound : {bounds.lower, bounds.upper}) {
    if (std::isfinite(bound)) swept.largest = std::max(swept.largest, std::abs(bound));
  }
  if (const double size = typical.empty() ? 0 : std::max(-typical.front(), typical.back()); size > 0)
    swept = {std::min(swept.smallest, size / summed_magnitudes.largest), std::max(swept.largest, 2 * size)};
  if (std::max({bounds.lower, -bounds.upper, bounds.least_magnitude}) > 0) swept.smallest = nearest;
  return {swept.smallest, std::min(swept.largest, farthest)};
}

// One side of each `or` at a time: every combination if there are few, and else enough to have each side.
std::vector<std::vector<std::size_t>> choices_of_sides(const formula::Formula& formula) {
  constexpr std::size_t most_combinations = 16;
  std::map<std::size_t, std::vector<std::size_t>> sides;
  for (std::size_t i = 0; i < formula.conditions().size(); ++i) {
    if (const auto whole = formula.conditions()[i].side_of) sides[*whole].push_back(i);
  }
  std::size_t combinations = sides.empty() ? 0 : 1;
  std::size_t most_sides = 0;
  for (const auto& [whole, own] : sides) {
    combinations = std::min(combinations * own.size(), most_combinations + 1);
    most_sides = std::max(most_sides, own.size());
  }
  const bool takes_all = combinations <= most_combinations;
  std::vector<std::vector<std::size_t>> choices(takes_all ? combinations : most_sides + most_combinations);
  Random random(0);
  for (std::size_t choice = 0; choice < choices.size(); ++choice) {
    std::size_t digits = choice;
    for (const auto& [whole, own] : sides) {
      choices[choice].push_back(
          own[takes_all || choice < most_sides ? digits % own.size() : random.below(own.size())]);
      if (takes_all) digits /= own.size();
    }
  }
  return choices;
}

// Large enough that a bound such as `label < cols` leaves room.
Call any_call(const Signature& signature) {
  constexpr std::size_t large_size = 1024;
  return {Sizes(signature.size_places.size() + 1, large_size)};
}

std::vector<SharedDomain> parts_of(const Specification& specification, const Signature& signature) {
  std::vector<SharedDomain> parts;
  for (std::vector<std::size_t>& choice : choices_of_sides(signature.formula)) {
    auto part = std::make_shared<const FormulaDomain>(specification, signature, std::move(choice));
    // A side may have no value of the input's type, or contradict another requirement.
    if (std::ranges::none_of(part->ranges(any_call(signature)), &Range::is_empty))
      parts.push_back(std::move(part));
  }
  std::ranges::stable_sort(parts, {}, [&](const SharedDomain& part) {
    return std::ranges::count_if(part->ranges(any_call(signature)),
                                 [](const Range& one) { return one.lower == one.upper; });
  });
  return parts;
}

bool divides_by_a_code(const formula::Program& program) {
  formula::InputSet codes;
  for (std::size_t i = 0; i < program.inputs.size(); ++i)
    codes[i] = program.arrays[program.inputs[i]].code.has_value();
  return std::ranges::any_of(program.steps, [&](const formula::Step& step) {
    return step.op == formula::Op::divide && (program.steps[step.operands[1]].inputs & codes).any();
  });
}

void set_codes(const Signature& signature, const formula::Array& array, Range& range) {
  range.holds_bits = array.holds_bits;
  if (!(range.code = array.code)) return;
  const int bits = range.code->bits();
  range.is_one_code = array.is_one_code && std::cmp_less_equal(bits, 8 * size_of(range.element));
  // A kernel may look a code up in a table, so the bits beside it are 0.
  if (range.is_one_code && std::cmp_less(bits, 8 * size_of(range.element))) {
    range.lower = std::max(range.lower, 0.0);
    range.upper = std::min(range.upper, std::ldexp(1.0, bits) - 1);
  }
  range.takes_every_code = signature.is_pointwise();
  range.takes_least_scale =
      range.code->kind == formula::Code::Kind::scale && !divides_by_a_code(signature.formula.program());
  // One code times one scale has no order of steps that could overflow.
  const bool takes_every_size = range.takes_every_code || array.also.extreme ||
                                (!signature.formula.has_reduction() && signature.inputs.size() <= 2);
  range.decoded = takes_every_size ? Magnitudes{0, HUGE_VAL}
                                   : Magnitudes{summed_magnitudes.smallest, 2 * summed_magnitudes.largest};
}

double coarsest_unit_of(const Specification& specification, const Signature& signature) {
  const formula::Rounding rounding = rounding_of(specification, signature);
  return std::max({rounding.unit, rounding.sums.unit, rounding.operands.unit});
}

double count_of_values(const Range& range) {
  const auto steps = [&](double value) { return static_cast<double>(to_ordinal(range.element, value)); };
  const auto within = [&](double low, double high) { return low <= high ? steps(high) - steps(low) + 1 : 0; };
  if (range.least_magnitude == 0) return within(range.lower, range.upper);
  return within(range.lower, std::min(range.upper, -range.least_magnitude)) +
         within(std::max(range.lower, range.least_magnitude), range.upper);
}

}  // namespace

bool Range::holds_exactly(long double value) const {
  return holds_integer(element, value) && lower <= value && std::abs(value) >= least_magnitude &&
         (value <= upper || upper == type_of(element).largest);
}

int Range::side_of_swept(double value) const {
  if (!std::isfinite(value) || value == 0) return 0;
  return std::abs(value) > swept.largest ? 1 : std::abs(value) < swept.smallest ? -1 : 0;
}

double Range::nearest_to(double value) const {
  const double inside = std::min(std::max(value, lower), upper);
  if (std::abs(inside) >= least_magnitude) return round_to(element, inside);
  return holds(std::copysign(least_magnitude, inside)) ? std::copysign(least_magnitude, inside)
                                                       : -std::copysign(least_magnitude, inside);
}

double Range::fit(double value, Random& random) const {
  if (!is_floating(element)) value = std::rint(value);
  if (holds(value)) return round_to(element, value);
  if (holds(-value)) return round_to(element, -value);
  const bool is_negative = upper <= 0 || (lower < 0 && std::signbit(value) && lower <= -least_magnitude) ||
                           upper < least_magnitude;
  const double least = std::max(is_negative ? -upper : lower, least_magnitude);
  const double most = std::min(is_negative ? -lower : upper, swept.largest);
  double size = least + std::abs(random.gaussian()) * std::max(1.0, least / largest_gaussian);
  if (size > most || is_bounded()) {
    const bool is_wide = least > 0 && least >= swept.smallest && most > widest_linear_range * least;
    size = is_wide ? random.logarithmic(least, most) : random.uniform(least, most);
  }
  return round_to(element, std::clamp(is_negative ? -size : size, lower, upper));
}

double Range::realistic(Random& random) const {
  if (holds_bits) {
    std::array<double, sizeof(double)> numbers{};
    random.fill_gaussian(
        std::span(numbers).first(static_cast<std::size_t>(std::ceil(codes_in_a_word(*this)))), 1);
    double word = 0;
    encode(*this, numbers, random, {&word, 1});
    return word;
  }
  if (is_floating(element)) return fit(random.gaussian(), random);
  return fit(
      is_bounded() ? std::floor(random.uniform(lower, upper + 1)) : integer_deviation * random.gaussian(),
      random);
}

bool Range::is_realistic(double value) const {
  if (holds_bits || std::abs(value) < largest_forced) return true;
  if (is_bounded() && (nearest() > 0 || !is_floating(element))) return true;
  return std::abs(value) <= 2 * nearest() + largest_gaussian * (is_floating(element) ? 1 : integer_deviation);
}

FormulaDomain::FormulaDomain(const Specification& specification, Signature formula_signature,
                             std::vector<std::size_t> sides)
    : signature(std::move(formula_signature)),
      sides_(std::move(sides)),
      room_{epsilon(signature.compute) / 2, smallest_normal(shortest_range_of(specification, signature)),
            type_of(shortest_range_of(specification, signature)).largest,
            type_of(working_element(specification.format)).largest},
      coarsest_unit_(coarsest_unit_of(specification, signature)) {
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    const auto choice = std::ranges::find(specification.arrays, signature.inputs[i].name, &ArrayChoice::name);
    constants_.push_back(choice != specification.arrays.end() && choice->is_fixed
                             ? std::optional(choice->value)
                             : std::nullopt);
    is_pinned_.push_back(signature.formula.has_pins(signature.formula.inputs()[i]));
  }
  for (std::size_t i = 0; i < signature.inputs.size(); ++i)
    complex_ranges_.push_back(signature.inputs[i].is_complex ? std::optional(complex_range_of(i))
                                                             : std::nullopt);
  if (sides_.empty()) parts_ = parts_of(specification, signature);
  if (!signature.formula.has_sized_bounds()) fixed_ranges_ = ranges(any_call(signature));
  // An empty part is no mistake, and is left out.
  if (!sides_.empty()) return;
  for (std::size_t i = 0; i < fixed_ranges_.size(); ++i) {
    const std::optional<ComplexRange>& complex = complex_ranges_[i];
    if (!fixed_ranges_[i].is_empty() &&
        !(complex && (complex->modulus.is_empty() || std::ranges::any_of(complex->parts, &Range::is_empty))))
      continue;
    throw InputError(specification.formula.source,
                     fmt::format("no value of type {} meets what is required of {}",
                                 name_of(signature.inputs[i].element), signature.inputs[i].name));
  }
}

Range FormulaDomain::span_of_parts(std::size_t input, const std::vector<std::size_t>& sizes) const {
  Range span = parts_[0]->range_of(input, sizes);
  for (const SharedDomain& part : std::span(parts_).subspan(1)) {
    const Range own = part->range_of(input, sizes);
    if (own.is_empty()) continue;
    if (span.is_empty()) span = own;
    // Zero is swept in any case, so a side that is only zero says nothing of the smallest magnitude.
    const double smallest = own.farthest() == 0    ? span.swept.smallest
                            : span.farthest() == 0 ? own.swept.smallest
                                                   : std::min(span.swept.smallest, own.swept.smallest);
    span.lower = std::min(span.lower, own.lower);
    span.upper = std::max(span.upper, own.upper);
    span.least_magnitude = std::min(span.least_magnitude, own.least_magnitude);
    span.swept = {smallest, std::max(span.swept.largest, own.swept.largest)};
  }
  return span;
}

Range FormulaDomain::range_of(std::size_t input, const std::vector<std::size_t>& sizes,
                              formula::Aspect aspect) const {
  if (!parts_.empty() && !signature.inputs[input].is_complex) return span_of_parts(input, sizes);
  const Element element = signature.inputs[input].element;
  const formula::Bounds bounds =
      signature.formula.bounds(signature.formula.inputs()[input], sizes, sides_, aspect);
  Range range{element, first_from(element, bounds.lower, bounds.lower_strict, 1),
              first_from(element, bounds.upper, bounds.upper_strict, -1),
              first_from(element, bounds.least_magnitude, bounds.least_strict, 1)};
  set_codes(signature, signature.declared(input), range);
  // `eps == 1e-5` means the nearest value that the kernel can be given.
  const bool is_one_number =
      is_floating(element) && !bounds.lower_strict && !bounds.upper_strict &&
      (bounds.lower == bounds.upper || bounds.lower == std::nextafter(bounds.upper, HUGE_VAL));
  if (constants_[input] || is_one_number)
    range.lower = range.upper = round_to(element, constants_[input].value_or(bounds.lower));
  // Integers are added exactly, so large ones cost no sharpness, and only they show a narrow accumulator.
  const auto is_integer = [](const ArraySpec& array) { return !is_floating(array.element); };
  const bool is_exact =
      is_integer(signature.inputs[input]) && std::ranges::all_of(signature.outputs, is_integer);
  const bool takes_every_size =
      is_exact || range.holds_bits || signature.is_pointwise() || signature.declared(input).also.extreme;
  range.swept = takes_every_size ? Magnitudes{0, range.farthest()}
                : range.lower == range.upper
                    ? Magnitudes{range.farthest(), range.farthest()}
                    : swept_magnitudes(range, bounds, signature.declared(input).typical);
  if (input < complex_ranges_.size() && complex_ranges_[input])
    range.largest_forced = complex_ranges_[input]->modulus.largest_forced;
  return range;
}

ComplexRange FormulaDomain::complex_range_of(std::size_t input) const {
  const std::vector<std::size_t> sizes = signature.view_sizes(any_call(signature));
  ComplexRange range{
      {range_of(input, sizes, formula::Aspect::re), range_of(input, sizes, formula::Aspect::im)},
      range_of(input, sizes, formula::Aspect::modulus)};
  range.modulus.lower = std::max(range.modulus.lower, 0.0);
  const std::array all{range.parts.data(), &range.parts[1], &range.modulus};
  double forced = 0;
  for (const Range* one : all) {
    if (one->nearest() > 0)
      forced = std::max(forced, one->is_bounded() ? one->farthest() : 2 * one->nearest() + largest_gaussian);
  }
  for (Range* one : all) one->largest_forced = forced;
  return range;
}

std::vector<Range> FormulaDomain::component_ranges(const Call& call) const {
  std::vector<Range> all = with_ranges(call, [](const std::vector<Range>& whole) { return whole; });
  for (const std::size_t input : std::span(signature.formula.components()).subspan(signature.inputs.size())) {
    all[input] = complex_ranges_[input]->parts[0];
    all.push_back(complex_ranges_[input]->parts[1]);
  }
  return all;
}

std::vector<Range> FormulaDomain::ranges(const Call& call) const {
  const std::vector<std::size_t> sizes = signature.view_sizes(call);
  std::vector<Range> all;
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) all.push_back(range_of(i, sizes));
  return all;
}

std::vector<double> FormulaDomain::special_values(std::size_t input) const {
  const NumberType& type = type_of(signature.inputs[input].element);
  std::vector<double> values{HUGE_VAL, -HUGE_VAL, NAN, -0.0};
  std::erase_if(values, [&](double value) {
    return !signature.declared(input).also.admits(value) || constants_[input] ||
           !(std::isinf(value) ? type.has_infinity : type.floating);
  });
  return values;
}

std::size_t FormulaDomain::row_length(std::size_t input, const Call& call) const {
  const std::vector<std::size_t> axes = signature.inputs[input].extents(call.sizes);
  return axes.empty() ? 1 : axes.back();
}

Matrices FormulaDomain::matrices(std::size_t input, const Call& call) const {
  const formula::Array& array = signature.declared(input);
  const ArraySpec& spec = signature.inputs[input];
  const std::vector<std::size_t> extents = spec.extents(call.sizes);
  // Items may come before the declared axes, and the parts of a complex value after them.
  return {array, std::span(extents).first(extents.size() - (spec.is_complex ? 1 : 0)).last(array.axes.size()),
          spec.is_complex, std::max(coarsest_unit_, array.integer ? 0 : epsilon(spec.element) / 2)};
}

bool FormulaDomain::contains(Item item) const {
  const auto holds = [&](std::size_t input, const Range& range) {
    const formula::Array& array = signature.declared(input);
    const std::span<const double> values = item[ArrayId{input}];
    if (complex_ranges_[input])
      return are_within(*complex_ranges_[input], array.also, values) &&
             (array.structures.empty() || matrices(input, item.call()).meet_requirements(values));
    const std::size_t row = array.sorted ? row_length(input, item.call()) : 1;
    const std::span<const double> remainders = item.remainders(ArrayId{input});
    const auto exact = [&](std::size_t i) { return values[i] + static_cast<long double>(remainders[i]); };
    // A bound is on the values that a triangle leaves.
    std::optional<Matrices> structured;
    if (!array.structures.empty()) structured.emplace(matrices(input, item.call()));
    const auto is_cleared = [&](std::size_t i) { return structured && structured->is_cleared(i); };
    for (std::size_t i = 0; i < remainders.size(); ++i) {
      if ((!range.holds_exactly(exact(i)) && !is_cleared(i)) ||
          (array.sorted && i % row > 0 && exact(i - 1) > exact(i)))
        return false;
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!range.holds(values[i]) && !array.also.admits(values[i]) && !is_cleared(i)) return false;
      if (array.sorted && i % row > 0 && values[i - 1] > values[i]) return false;
    }
    if (structured && !(structured->meet_requirements(values) && structured->meet_requirements(remainders)))
      return false;
    const std::size_t distinct = array.distinct ? row_length(input, item.call()) : 0;
    for (std::size_t first = 0; distinct > 0 && first < values.size(); first += distinct) {
      if (!are_distinct(values.subspan(first, distinct))) return false;
    }
    return !is_pinned_[input] ||
           std::ranges::all_of(
               signature.formula.pins(signature.formula.inputs()[input], signature.view_sizes(item.call())),
               [&](const formula::Pin& pin) {
                 return values[pin.offset] == round_to(range.element, pin.value) &&
                        (remainders.empty() || remainders[pin.offset] == 0);
               });
  };
  const bool is_within = with_ranges(item.call(), [&](const std::vector<Range>& all) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!holds(i, all[i])) return false;
    }
    return true;
  });
  return is_within && (!signature.formula.has_general_requirement() ||
                       signature.formula.meets_general_requirements(signature.view_sizes(item.call()),
                                                                    signature.view_inputs(item)));
}

bool FormulaDomain::is_swept(Item item) const {
  return with_ranges(item.call(), [&](const std::vector<Range>& all) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto is_outside = [&](double value) { return all[i].side_of_swept(value) != 0; };
      if (!has_swept_codes(all[i], signature.declared(i).also, item[ArrayId{i}])) return false;
      if (!signature.declared(i).indexes && std::ranges::any_of(item[ArrayId{i}], is_outside)) return false;
    }
    return true;
  });
}

// Nothing says what a kernel computes on its way to an output with no definition. So there is room for the
// cube of each input's largest value, and no other is near underflow.
bool FormulaDomain::leaves_room_for_unknowns(Item item) const {
  constexpr double margin = 0x1p32;
  return with_ranges(item.call(), [&](const std::vector<Range>& all) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      const double largest = largest_of(item[ArrayId{i}]);
      const double cube = largest * largest * largest;
      const auto is_tiny = [&](double value) {
        return all[i].side_of_swept(value) < 0 && std::abs(value) < room_.smallest * margin;
      };
      if (signature.declared(i).indexes) continue;
      if (all[i].side_of_swept(largest) != 0 &&
          !(room_.smallest * margin <= cube && cube <= room_.largest / margin))
        return false;
      if (std::ranges::any_of(item[ArrayId{i}], is_tiny)) return false;
    }
    return true;
  });
}

// A kernel may multiply what the code divides, or square what it does not.
bool FormulaDomain::leaves_room_for_code(Item item) const {
  scalar::Sketch sketch;
  if (!signature.runs->attempt(sketch, item, ignore_value)) return false;
  bool has_tiny_input = false;
  with_ranges(item.call(), [&](const std::vector<Range>& all) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (const double value : item[ArrayId{i}]) {
        sketch.largest = std::max(sketch.largest, std::isfinite(value) ? std::abs(value) : 0);
        has_tiny_input |= all[i].side_of_swept(value) < 0;
      }
    }
  });
  return sketch.largest <= std::sqrt(room_.largest) &&
         (!has_tiny_input || sketch.smallest >= std::sqrt(room_.smallest));
}

bool FormulaDomain::leaves_margins(Item item) const {
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    if (is_structured(signature.declared(i)) && !matrices(i, item.call()).leave_margin(item[ArrayId{i}]))
      return false;
  }
  return true;
}

bool FormulaDomain::may_be_tried(Item item) const {
  if (!leaves_margins(item)) return false;
  if (signature.runs) return is_swept(item) || leaves_room_for_code(item);
  if (signature.formula.has_free_output() && !leaves_room_for_unknowns(item)) return false;
  return is_swept(item) || formula::leaves_room(signature.formula, signature.view_sizes(item.call()),
                                                signature.view_inputs(item), room_);
}

bool FormulaDomain::has_enough_values(const Sizes& sizes) const {
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    if (signature.declared(i).distinct && count_of_values(range_of(i, signature.formula_sizes(sizes))) <
                                              static_cast<double>(row_length(i, {sizes})))
      return false;
  }
  return true;
}

double FormulaDomain::size(const Operation& operation) const {
  constexpr std::size_t moderate_size = 64;
  Sizes sizes;
  for (const SizeSpec& size : operation.sizes)
    sizes.push_back(std::clamp(moderate_size, size.least, size.most));
  const std::vector<std::size_t> own_sizes = signature.formula_sizes(sizes);
  double cases = 1;
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    double in_parts = parts_.empty() ? HUGE_VAL : 0;
    for (const SharedDomain& part : parts_) in_parts += count_of_values(part->range_of(i, own_sizes));
    const double values = std::min(in_parts, count_of_values(range_of(i, own_sizes)));
    cases *= std::pow(values, static_cast<double>(signature.inputs[i].size(sizes)));
  }
  return cases;
}

void FormulaDomain::repair(Draft item, Scope scope) const {
  for (std::size_t input = 0; input < signature.inputs.size(); ++input) {
    const std::span<double> values = item[ArrayId{input}];
    if (signature.inputs[input].scope != scope || values.empty()) continue;
    if (complex_ranges_[input]) bring_within(*complex_ranges_[input], signature.declared(input).also, values);
    if (!is_floating(signature.inputs[input].element)) {
      const Range range = with_ranges(item.call(), [&](const std::vector<Range>& all) { return all[input]; });
      for (double& value : values) value = std::min(std::max(value, range.lower), range.upper);
    }
    if (signature.declared(input).distinct) {
      const Range range = with_ranges(item.call(), [&](const std::vector<Range>& all) { return all[input]; });
      const std::size_t length = row_length(input, item.call());
      for (std::size_t first = 0; first < values.size(); first += length)
        make_distinct(range, values.subspan(first, length));
    }
    const std::size_t row = signature.declared(input).sorted ? row_length(input, item.call()) : 0;
    for (std::size_t first = 0; row > 0 && first < values.size(); first += row)
      std::ranges::sort(values.subspan(first, row),
                        [](double a, double b) { return std::isnan(b) ? !std::isnan(a) : a < b; });
    if (!signature.declared(input).structures.empty()) matrices(input, item.call()).repair(values);
    if (!is_pinned_[input]) continue;
    for (const formula::Pin& pin :
         signature.formula.pins(signature.formula.inputs()[input], signature.view_sizes(item.call())))
      values[pin.offset] = pin.value;
  }
}

}  // namespace ulpgate::derived
