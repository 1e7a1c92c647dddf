// Writes every value to the last bit, and trusts no size in a file until its values bear it out.
#include <ulpgate/engine/files/case_file.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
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

std::vector<Stride> saved_strides(const Operation& operation, const SavedCase& saved,
                                  const std::string& source) {
  std::vector<Stride> strides;
  for (const NamedNumber& stride : saved.strides) {
    const auto array = std::ranges::find(operation.arrays, stride.name, &ArraySpec::name);
    if (array == operation.arrays.end() || !array->stride_type)
      throw InputError(source,
                       fmt::format("it has a stride for {}, and {} takes none", stride.name, operation.name));
    const ArrayId id{static_cast<std::size_t>(array - operation.arrays.begin())};
    std::erase_if(strides, [&](const Stride& earlier) { return earlier.array == id; });
    if (stride.value != 0) strides.push_back({id, 0, std::max(stride.value, -INT64_MAX)});
  }
  std::ranges::sort(strides);
  return strides;
}

}  // namespace

SavedCase save_case(const Operation& operation, const Call& given) {
  const Call call = written_out(operation, given);
  SavedCase saved{.operation = operation.name,
                  .number_format = operation.format,
                  .n = call.count(),
                  .period = period_of(operation, call),
                  .formula = operation.formula};
  const Sizes& sizes = call.sizes;
  for (std::size_t i = 0; i < sizes.size() && (sizes.size() > 1 || operation.sizes[0].name != "n"); ++i)
    saved.sizes.push_back({operation.sizes[i].name, static_cast<std::int64_t>(sizes[i])});
  for (const Stride& stride : call.strides)
    saved.strides.push_back({operation[stride.array].name, stride.step});
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    const ArraySpec& spec = operation[id];
    SavedArray& array = saved.inputs.emplace_back(SavedArray{spec.name, spec.element});
    const std::size_t listed =
        saved.period > 0 && spec.has_items ? saved.period * spec.size(sizes) : call[id].size();
    for (std::size_t i = 0; i < listed; ++i)
      array.values.push_back(!is_floating(array.element) ? fmt::format("{:.0f}", call.column(id).exact(i))
                             : std::isnan(call[id][i])   ? nan_text(array.element, call[id][i])
                                                         : fmt::format("{:a}", call[id][i]));
  }
  return saved;
}

void attach_case(const Operation& operation, const std::string& backend, const Call& call, Finding& finding) {
  finding.n = call.count();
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
  if (!sizes_are_valid(operation, call.sizes)) {
    throw InputError(source, fmt::format("the sizes ({}) are outside those of {}; see `describe`",
                                         fmt::join(call.sizes, ", "), operation.name));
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
