// Writes every value to the last bit, and trusts no size in a file until its values bear it out.
#include <ulpgate/engine/files/case_file.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/generate/large.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/support/numbers.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Past this many values, a call whose items repeat is saved with only the first round of them.
constexpr std::size_t most_listed_values = std::size_t{1} << 18U;
// The most that a small file with a period may make the gate allocate.
constexpr double most_repeated_values = 0x1p25;

void parse_value(const ArraySpec& array, std::size_t index, const Sizes& sizes, const std::string& text,
                 const std::string& source, Column& column) {
  if (const std::optional<double> nan = parse_nan(array.element, text)) {
    column.values[index] = *nan;
    return;
  }
  char* end = nullptr;
  const long double exact = std::strtold(text.c_str(), &end);
  // A decimal stands for the nearest double. An integer must be held exactly.
  const double value = std::strtod(text.c_str(), nullptr);
  const bool is_held = is_floating(array.element)
                           ? same_value(round_to(array.element, value), value) && !text.ends_with(')')
                           : holds_integer(array.element, exact);
  if (text.empty() || end != text.c_str() + text.size() || !is_held) {
    throw InputError(source, fmt::format("{} is '{}', which is not a value of type {}",
                                         element_name(array, index, sizes), text, name_of(array.element)));
  }
  column.values[index] = value;
  if (!is_floating(array.element)) column.set_exact(array.element, index, exact);
}

// The fewest items after which the call repeats itself, or 0.
std::size_t period_of(const Operation& operation, const Call& call) {
  constexpr std::size_t longest_period = 4096;
  if (!operation.splits_items() || values_in(operation, call.sizes) <= most_listed_values) return 0;
  for (std::size_t period = 1; period < std::min(call.count(), longest_period); ++period) {
    std::size_t item = period;
    while (item < call.count() &&
           same_bits(operation, Role::input, Item(call, item), Item(call, item - period)))
      ++item;
    if (item == call.count()) return period;
  }
  return 0;
}

Sizes saved_sizes(const Operation& operation, const SavedCase& saved, const std::string& source) {
  Sizes sizes{saved.n};
  for (const SizeSpec& size : std::span(operation.sizes).subspan(1)) {
    const auto given = std::ranges::find(saved.sizes, size.name, &NamedNumber::name);
    if (given == saved.sizes.end() || given->value < 0)
      throw InputError(source, "the size " + size.name + " is missing");
    sizes.push_back(static_cast<std::size_t>(given->value));
  }
  return sizes;
}

// "x" for a step on the first axis, and otherwise as in "x:1" and "x:bytes".
std::string stride_name(const Operation& operation, const Stride& stride) {
  const ArraySpec& array = operation[stride.array];
  if (stride.axis == array.axes.size()) return array.name + ":bytes";
  return stride.axis == 0 && stride.step != 0 ? array.name : fmt::format("{}:{}", array.name, stride.axis);
}

std::vector<Stride> saved_strides(const Operation& operation, const SavedCase& saved,
                                  const std::string& source) {
  constexpr std::int64_t most_record_bytes = 64;
  std::vector<Stride> strides;
  for (const NamedNumber& stride : saved.strides) {
    const std::string& name = stride.name;
    const std::int64_t step = stride.value;
    const ArrayId id{index_of(operation.arrays, name.substr(0, name.find(':')), &ArraySpec::name)};
    const bool is_strided =
        static_cast<std::size_t>(id) < operation.arrays.size() && operation[id].stride_type;
    const auto is_named = [&](std::size_t axis) {
      const ArraySpec& array = operation[id];
      const bool is_field =
          array.may_be_a_field && axis == array.axes.size() && step > 0 && step <= most_record_bytes;
      const bool is_step = axis < array.strided_axes && (step != 0 || array.may_broadcast);
      return (is_field || is_step) && stride_name(operation, {id, axis, step}) == name;
    };
    if (is_strided && step == 0 && name == operation[id].name) continue;
    const std::vector<std::size_t> axes = places_below(is_strided ? operation[id].axes.size() + 1 : 0);
    const auto axis = std::ranges::find_if(axes, is_named);
    if (axis == axes.end())
      throw InputError(source,
                       fmt::format("it has a stride for {}, and {} takes none", name, operation.name));
    std::erase_if(strides,
                  [&](const Stride& earlier) { return earlier.array == id && earlier.axis == *axis; });
    strides.push_back({id, *axis, std::max(step, -INT64_MAX)});
  }
  std::ranges::sort(strides);
  return strides;
}

std::string exact_text(Element element, const Column& column, std::size_t index) {
  const double value = column.values[index];
  if (!is_floating(element)) return fmt::format("{:.0f}", column.exact(index));
  return std::isnan(value) ? nan_text(element, value) : fmt::format("{:a}", value);
}

// One round of the values if they repeat, and equal neighbours once.
void save_briefly(const Column& column, SavedArray& array) {
  const auto is_same = [&](std::size_t a, std::size_t b) {
    return std::bit_cast<std::uint64_t>(column.values[a]) == std::bit_cast<std::uint64_t>(column.values[b]) &&
           (column.remainders.empty() || column.remainders[a] == column.remainders[b]);
  };
  std::size_t round = std::min(column.values.size(), values_of_a_round);
  for (std::size_t i = round; i < column.values.size(); ++i) {
    if (!is_same(i, i - values_of_a_round)) round = column.values.size();
  }
  for (std::size_t i = 0; i < round; ++i) {
    if (i == 0 || !is_same(i, i - 1)) {
      array.values.push_back(exact_text(array.element, column, i));
      array.runs.push_back(0);
    }
    ++array.runs.back();
  }
  if (array.runs.size() == round) array.runs.clear();
}

Call parse_large_case(const Operation& operation, const SavedCase& saved, const Sizes& whole,
                      const std::string& source) {
  constexpr double most_listed = 0x1p26;
  constexpr double most_whole = 0x1p40;
  const Sizes listed =
      mapped(saved.listed, [](const NamedNumber& size) { return static_cast<std::size_t>(size.value); });
  const auto fits = [&](std::size_t size) {
    return listed[size] == whole[size] ||
           (operation.may_repeat(size) && 0 < listed[size] && listed[size] < whole[size]);
  };
  if (listed.size() != whole.size() || !std::ranges::all_of(places_below(whole.size()), fits))
    throw InputError(source, "its listed sizes do not fit its sizes");
  // A program that only reads the inputs declares no more than the arrays.
  const bool has_reference = operation.bounded_reference || !operation.references.empty();
  const auto is_too_long = [&](ArrayId id) { return operation[id].values(listed) > most_listed; };
  if (static_cast<double>(std::ranges::max(whole)) > most_whole || values_in(operation, whole) > most_whole ||
      std::ranges::any_of(operation.arrays_of(Role::input), is_too_long) ||
      (has_reference && !listing_for(operation, listed)))
    throw InputError(source, "its sizes are larger than those of any call that the gate makes");
  Call call = blank_call(operation, listed);
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    const auto array = std::ranges::find(saved.inputs, operation[id].name, &SavedArray::name);
    Column& column = call.column(id);
    if (array == saved.inputs.end() || (array->values.empty() && !column.values.empty()) ||
        (!array->runs.empty() &&
         (array->runs.size() != array->values.size() || std::ranges::count(array->runs, 0) > 0)))
      throw InputError(source,
                       "the input " + operation[id].name + " is missing, or its runs do not fit its values");
    Column round{std::vector<double>(array->values.size())};
    for (std::size_t i = 0; i < round.values.size(); ++i)
      parse_value(operation[id], i, listed, array->values[i], source, round);
    if (!round.remainders.empty()) column.remainders.resize(column.values.size());
    for (std::size_t i = 0, next = 0; i < column.values.size(); next = (next + 1) % round.values.size()) {
      const std::size_t run =
          std::min<std::size_t>(array->runs.empty() ? 1 : array->runs[next], column.values.size() - i);
      std::fill_n(&column.values[i], run, round.values[next]);
      if (!round.remainders.empty()) std::fill_n(&column.remainders[i], run, round.remainders[next]);
      i += run;
    }
  }
  enlarge(operation, call, whole);
  for (const auto& [name, index] : saved.watched) {
    const ArrayId id{index_of(operation.arrays, name, &ArraySpec::name)};
    if (static_cast<std::size_t>(id) == operation.arrays.size() || index < 0 ||
        std::cmp_greater_equal(index, operation[id].seen_length(listed)))
      throw InputError(source, "it watches a value that no output has");
    watch(call, {id, static_cast<std::size_t>(index)});
  }
  return call;
}

}  // namespace

SavedCase save_case(const Operation& operation, const Call& given) {
  const Call call = written_out(operation, given);
  SavedCase saved{.operation = operation.name,
                  .number_format = operation.format,
                  .n = call.whole_sizes()[0],
                  .period = call.large ? 0 : period_of(operation, call),
                  .formula = operation.formula};
  const Sizes& sizes = call.whole_sizes();
  for (std::size_t i = 0; i < sizes.size() && call.large; ++i)
    saved.listed.push_back({operation.sizes[i].name, static_cast<std::int64_t>(call.sizes[i])});
  if (const auto place = call.large ? call.large->watched : std::nullopt)
    saved.watched = {{operation[place->array].name, static_cast<std::int64_t>(place->index)}};
  for (std::size_t i = 0; i < sizes.size() && (sizes.size() > 1 || operation.sizes[0].name != "n"); ++i)
    saved.sizes.push_back({operation.sizes[i].name, static_cast<std::int64_t>(sizes[i])});
  for (const Stride& stride : call.strides)
    saved.strides.push_back({stride_name(operation, stride), stride.step});
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    const ArraySpec& spec = operation[id];
    SavedArray& array = saved.inputs.emplace_back(SavedArray{spec.name, spec.element});
    const std::size_t listed =
        saved.period > 0 && spec.has_items ? saved.period * spec.size(sizes) : call[id].size();
    if (call.large) {
      save_briefly(call.column(id), array);
    } else {
      for (std::size_t i = 0; i < listed; ++i)
        array.values.push_back(exact_text(spec.element, call.column(id), i));
    }
  }
  return saved;
}

void attach_case(const Operation& operation, const std::string& backend, const Call& call, Finding& finding) {
  finding.n = call.whole_sizes()[0];
  finding.input = describe_inputs(operation, written_out(operation, call));
  finding.saved = save_case(operation, call);
  finding.saved.backend = backend;
  finding.saved.kind = finding.kind;
  finding.saved.region = finding.region;
  finding.saved.recurrence = finding.recurrence;
  finding.sizes = finding.saved.sizes;
}

void attach_earlier_call(const Operation& operation, const Call& call, std::size_t times, Finding& finding) {
  constexpr std::size_t most_shown = 3;
  SavedCase& saved = finding.saved.earlier_calls.emplace_back(save_case(operation, call));
  saved.formula.clear();
  saved.times = times;
  const std::size_t calls = finding.saved.earlier_calls.size();
  if (calls == most_shown + 1)
    finding.input.emplace_back("and after further calls, which the case file lists");
  if (calls > most_shown) return;
  finding.input.push_back(fmt::format("after {} with {}:", times == 1 ? "a call" : counted(times, "call"),
                                      sizes_text(operation, call)));
  for (const std::string& line : describe_inputs(operation, written_out(operation, call)))
    finding.input.push_back("  " + line);
}

Call parse_case(const Operation& operation, const SavedCase& saved, const std::string& source) {
  const Sizes sizes = saved_sizes(operation, saved, source);
  if (!saved.listed.empty()) return parse_large_case(operation, saved, sizes, source);
  const Sizes listed = saved.period > 0 ? operation.listed_sizes(sizes, saved.period) : sizes;
  std::vector<const SavedArray*> arrays;
  double values = 0;
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    const ArraySpec& spec = operation[id];
    const auto array = std::ranges::find(saved.inputs, spec.name, &SavedArray::name);
    if (array == saved.inputs.end()) throw InputError(source, "the input " + spec.name + " is missing");
    // In floating point, so that a huge size cannot wrap around.
    double needed = 1;
    for (const std::size_t extent : spec.extents(listed)) needed *= static_cast<double>(extent);
    if (static_cast<double>(array->values.size()) != needed) {
      throw InputError(source,
                       fmt::format("{} has {} values, which does not fit {}", spec.name, array->values.size(),
                                   sizes_of(Finding{.n = saved.n, .sizes = saved.sizes})));
    }
    values += needed;
    arrays.push_back(&*array);
  }
  const auto largest_size = static_cast<double>(std::ranges::max(sizes));
  if (std::max(values_in(operation, sizes), largest_size) > most_repeated_values + 16 * values)
    throw InputError(source, "its sizes are far larger than its inputs");
  Call call = blank_call(operation, listed);
  for (std::size_t array = 0; array < arrays.size(); ++array) {
    for (std::size_t i = 0; i < call[ArrayId{array}].size(); ++i)
      parse_value(operation.arrays[array], i, sizes, arrays[array]->values[i], source, call.columns[array]);
  }
  if (listed != sizes) call = repeat_items(operation, call, saved.n);
  call.strides = saved_strides(operation, saved, source);
  return call;
}

Call load_case(const Operation& operation, const SavedCase& saved, const std::string& source) {
  Call call = parse_case(operation, saved, source);
  require_domain(operation, call, source);
  return call;
}

void require_domain(const Operation& operation, const Call& call, const std::string& source) {
  if (!sizes_are_valid(operation, call.whole_sizes())) {
    throw InputError(source, fmt::format("the sizes ({}) are outside those of {}; see `describe`",
                                         fmt::join(call.whole_sizes(), ", "), operation.name));
  }
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    const auto stray =
        std::ranges::find_if_not(call[id], [&](double value) { return is_admitted(operation[id], value); });
    if (stray == call[id].end()) continue;
    throw InputError(
        source, fmt::format("{} is {}, which is not finite, and so outside the domain of {}",
                            element_name(operation[id], static_cast<std::size_t>(stray - call[id].begin()),
                                         call.sizes),
                            std::isnan(*stray) ? "NaN" : fmt::to_string(*stray), operation.name));
  }
  for (std::size_t i = 0; i < operation.views(call.listed_sizes()); ++i) {
    if (in_domain(operation, Item(call, i))) continue;
    const std::string subject = operation.splits_items() ? fmt::format("item {}", i) : "the input";
    throw InputError(source, fmt::format("{} is outside the domain of {}: {}", subject, operation.name,
                                         operation.domain.meaning));
  }
}

}  // namespace ulpgate
