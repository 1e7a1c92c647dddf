// Shortens long, constant and sparse arrays to a line that can be read.
#include <ulpgate/engine/declare/wording.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/support/numbers.hpp>
#include <ulpgate/reports/record/number_text.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t most_shown = 32;
// A shorter array reads better in full, zeros and all.
constexpr std::ptrdiff_t shortest_sparse = 9;

}  // namespace

std::string value_text(Element element, double value, double remainder) {
  if (!is_floating(element)) return fmt::format("{:.0f}", value + static_cast<long double>(remainder));
  if (std::isnan(value)) return nan_text(element, value);
  return element == Element::f64 ? number_text(value) : number_text(static_cast<float>(value));
}

std::string result_value_name(const Operation& operation, std::size_t value) {
  for (const ArrayId id : operation.measured_outputs()) {
    const ArraySpec& array = operation[id];
    if (value < array.size()) return element_name(array.name, array.seen_extents({1}), value);
    value -= array.size();
  }
  return "";
}

std::string sizes_text(const Operation& operation, const Call& call) {
  std::vector<std::string> sizes;
  for (std::size_t i = 0; i < operation.sizes.size(); ++i)
    sizes.push_back(fmt::format("{} = {}", operation.sizes[i].name, call.whole_sizes()[i]));
  return fmt::format("{}", fmt::join(sizes, ", "));
}

std::string describe_values(const ArraySpec& array, std::span<const double> values, const Sizes& sizes,
                            std::span<const double> remainders) {
  const auto text_at = [&](std::size_t i) {
    return value_text(array.element, values[i], remainders.empty() ? 0 : remainders[i]);
  };
  const auto size = std::ssize(values);
  if (array.is_complex) {
    std::vector<std::string> pairs;
    for (std::size_t i = 0; i < std::min(values.size(), most_shown); i += 2)
      pairs.push_back(
          fmt::format("{}{}{}i", text_at(i), text_at(i + 1).starts_with('-') ? "" : "+", text_at(i + 1)));
    if (values.size() > most_shown) pairs.push_back(fmt::format("... ({} values)", values.size() / 2));
    return fmt::format("{} = {}", array.name, fmt::join(pairs, " "));
  }
  if (size > 2 && std::ranges::all_of(values, [&](double value) { return same_value(value, values[0]); }) &&
      std::ranges::adjacent_find(remainders, std::not_equal_to<>()) == remainders.end())
    return array.name + " = all " + text_at(0);
  const bool sparse = size >= shortest_sparse && 4 * std::ranges::count(values, 0.0) >= 3 * size;
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < values.size() && shown.size() <= most_shown; ++i) {
    if (sparse && values[i] == 0) continue;
    const std::string place = sparse ? element_name(array, i, sizes).substr(array.name.size()) + "=" : "";
    shown.push_back(place + text_at(i));
  }
  if (shown.size() > most_shown) shown.back() = fmt::format("... ({} values)", values.size());
  return fmt::format("{} = {}{}", array.name, sparse ? "0 but " : "", fmt::join(shown, " "));
}

std::vector<std::string> describe_inputs(const Operation& operation, const Call& call) {
  std::vector<std::string> lines;
  for (const ArrayId id : operation.arrays_of(Role::input)) {
    if (!call[id].empty())
      lines.push_back(describe_values(operation[id], call[id], call.sizes, call.column(id).remainders));
  }
  for (std::size_t i = 0; i < call.sizes.size(); ++i) {
    if (call.sizes[i] < call.whole_sizes()[i])
      lines.push_back(fmt::format("these repeat along {} after {}", operation.sizes[i].name, call.sizes[i]));
  }
  for (const auto& [array, axis, step] : call.strides) {
    const std::string& name = operation[array].name;
    lines.push_back(axis == operation[array].axes.size()
                        ? fmt::format("{} is a field of records of {} bytes", name, step)
                        : fmt::format("{}_stride{} = {}", name, axis > 0 ? fmt::to_string(axis) : "", step));
  }
  for (const Quantity& quantity : operation.quantities) {
    const bool is_shown = std::ranges::count(operation.arrays, quantity.name, &ArraySpec::name) > 0 ||
                          std::ranges::count(operation.sizes, quantity.name, &SizeSpec::name) > 0;
    if (call.count() != 1 || is_shown) continue;
    lines.push_back(fmt::format("so {} = {}", quantity.name, number_text(quantity.of(Item(call, 0)), 6)));
  }
  return lines;
}

}  // namespace ulpgate
