// Lays out an operation's prototype, arrays, domain and regions as text.
#include <ulpgate/engine/files/describe.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/execute/worker/plugin.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {

std::string wrapped(const std::string& text, const std::string& indent) {
  constexpr std::size_t columns = 100;
  std::string lines;
  std::string line = text;
  while (line.size() > columns) {
    std::size_t blank = line.rfind(", ", columns);
    blank = blank != std::string::npos && blank > columns - 30 ? blank + 1 : line.rfind(' ', columns);
    if (blank == std::string::npos || blank <= indent.size()) break;
    lines += line.substr(0, blank) + '\n';
    line.replace(0, blank + 1, indent);
  }
  return lines + line + '\n';
}

std::vector<std::string> axes_of(const Operation& operation, const ArraySpec& array) {
  std::vector<std::string> axes(array.has_items ? 1 : 0, operation.sizes[0].name);
  for (const Extent& axis : array.item_axes()) axes.push_back(axis.text());
  return axes;
}

std::string name_with_axes(const Operation& operation, const ArraySpec& array) {
  const std::vector<std::string> axes = axes_of(operation, array);
  return fmt::format("{}[{}]", array.name, axes.empty() ? "1" : fmt::format("{}", fmt::join(axes, "][")));
}

std::string describe(const Operation& operation) {
  const std::string& count = operation.sizes[0].name;
  const std::string kind = operation.has_item_results()   ? "a map over " + count + " items"
                           : operation.sums_items()       ? "a sum over " + count + " items"
                           : operation.has_sized_shapes() ? "a function of whole arrays"
                                                          : "a function of all " + count + " items";
  std::string text = fmt::format("{} ({}): {}\n", operation.name, name_of(operation.format), kind);
  if (!operation.meaning.empty()) text += wrapped("  " + operation.meaning, "  ");
  std::istringstream formula(operation.formula);
  for (std::string line; std::getline(formula, line);)
    text += "    " + printable(line.substr(0, line.find('\r'))) + "\n";
  text += "\n" +
          wrapped(fmt::format("  int {}({});", symbol_of(operation), c_parameters(operation)), "      ") +
          "\n";

  std::vector<std::vector<std::string>> rows;
  for (const ArraySpec& array : operation.arrays) {
    rows.push_back({array.role == Role::input ? "  in" : "  out", std::string(name_of(array.element)),
                    name_with_axes(operation, array), array.meaning});
  }
  text += align_columns(rows, "llll") + "\n";

  const auto add = [&](const char* label, const std::string& body) {
    if (!body.empty()) text += wrapped(fmt::format("  {:<12}{}", label, body), std::string(14, ' '));
  };
  const auto listed = [](const auto& all, auto name) {
    return fmt::format("{}", fmt::join(mapped(all, name), "; "));
  };
  std::vector<std::string> bounds;
  for (const SizeSpec& size : operation.sizes) {
    if (size.least > 0) bounds.push_back(fmt::format("{} >= {}", size.name, size.least));
    if (size.most != SizeSpec::unlimited) bounds.push_back(fmt::format("{} <= {}", size.name, size.most));
  }
  add("sizes", fmt::format("{}", fmt::join(bounds, "; ")));
  std::string domain = operation.domain.meaning;
  for (const ArraySpec& array : operation.arrays) {
    if (!array.admitted.empty())
      domain += fmt::format("; {} may be {}", array.name, fmt::join(array.admitted, ", "));
  }
  add("domain", domain);
  const bool has_epsilon = is_floating(working_element(operation.format)) && !operation.measure.is_derived;
  add("error",
      operation.measure.meaning +
          (has_epsilon ? fmt::format(", with epsilon = 2^{}", std::logb(epsilon(operation.format))) : ""));
  const double per_item = operation.budget.per_item;
  add("budget",
      operation.budget.meaning +
          (per_item > 0
               ? fmt::format(", plus {:g} for each term that can round, unless the sum is compensated",
                             per_item)
               : ""));
  for (const Rule& rule : operation.rules) add(rule.name.c_str(), rule.meaning);
  for (const Pool& pool : operation.pools) {
    add(pool.name.c_str(), fmt::format("{} in '{}' is under {:g}", pool.meaning, pool.region, pool.budget));
  }
  for (const WeakerContract& weaker : operation.weaker_contracts)
    add("or weaker",
        fmt::format("{}, if int ulpgate_{}(void) returns {}", weaker.meaning, weaker.name, weaker.value));
  add("regions", listed(operation.regions, &Region::name));
  add("cut-offs", listed(operation.cutoffs, [](const Cutoff& cutoff) { return cutoff_name(cutoff); }));
  for (const Branch& branch : operation.branches) {
    std::string turn = branch.regions[0].empty() ? "no cut-off was found"
                       : branch.turn.empty()     ? "swept"
                                                 : "swept at " + branch.turn;
    if (branch.jump > 0)
      turn += fmt::format("; {} jumps by {:.2g} of its size", branch.jumping_output, branch.jump);
    add(&branch == operation.branches.data() ? "branches" : "",
        fmt::format("{}: {} ({})", branch.place, branch.text, turn));
  }
  add("quantities", listed(operation.quantities, &Quantity::name));
  return text;
}

}  // namespace ulpgate
