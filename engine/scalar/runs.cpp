// No loop of a reference is known ahead, so each run gets a number of steps that grows with its arrays.
#include <ulpgate/engine/scalar/runs.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>

namespace ulpgate {
namespace {

constexpr double steps_for_any_item = 0x1p24;
constexpr double steps_for_each_value = 0x1p13;
constexpr std::uint64_t share_of_an_attempt = 8;
constexpr std::size_t most_shown_values = 16;

}  // namespace

ScalarRuns::ScalarRuns(std::shared_ptr<ScalarCode> scalar_code, const Operation& operation)
    : code(std::move(scalar_code)),
      arrays(operation.arrays),
      outputs(operation.measured_outputs()),
      size_names_(mapped(operation.sizes, &SizeSpec::name)) {
  if (operation.splits_items()) size_names_[0].clear();
}

std::uint64_t ScalarRuns::most_steps(const Call& call) const {
  double steps = steps_for_any_item;
  for (const ArraySpec& array : arrays)
    steps += steps_for_each_value * static_cast<double>(array.seen_length(call.sizes));
  return static_cast<std::uint64_t>(steps);
}

std::string ScalarRuns::text_of(Item item) const {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < size_names_.size(); ++i) {
    if (!size_names_[i].empty())
      parts.push_back(fmt::format("{} = {}", size_names_[i], item.call().sizes[i]));
  }
  for (std::size_t i = 0; i < arrays.size() && arrays[i].role == Role::input; ++i) {
    const std::span<const double> values = item[ArrayId{i}];
    const std::string list =
        fmt::format("{}{}", fmt::join(values.first(std::min(values.size(), most_shown_values)), ", "),
                    values.size() > most_shown_values ? ", ..." : "");
    parts.push_back(arrays[i].name + " = " + (values.size() == 1 ? list : "[" + list + "]"));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

void ScalarRuns::run(scalar::Metered& machine, Item item, const ScalarCode::Visitor& visit) const {
  machine.start(most_steps(item.call()));
  std::string fault = code->run(machine, item, visit);
  if (machine.is_exhausted()) fault = fmt::format("had not ended after {} steps", machine.steps - 1);
  if (!fault.empty())
    throw InputError(
        fmt::format("the reference {} {} for {}. That is no fault of the kernel: mend the reference, or "
                    "take this input out of the domain",
                    code->name, fault, text_of(item)));
}

bool ScalarRuns::attempt(scalar::Metered& machine, Item item, const ScalarCode::Visitor& visit) const {
  machine.start(most_steps(item.call()) / share_of_an_attempt);
  return code->run(machine, item, visit).empty() && !machine.is_exhausted();
}

std::vector<std::size_t> ScalarRuns::starts(const Call& call) const {
  std::vector<std::size_t> all{0};
  for (const ArrayId id : outputs)
    all.push_back(all.back() + arrays[static_cast<std::size_t>(id)].seen_length(call.sizes));
  return all;
}

scalar::Terms terms_for(Element compute, bool flushes_subnormals) {
  return {{epsilon(compute) / 2, smallest_normal(compute) * (flushes_subnormals ? 2 : epsilon(compute))},
          type_of(compute).largest};
}

std::vector<formula::Value> settled_values(const ScalarRuns& runs, Item item, const scalar::Terms& terms,
                                           const scalar::TieBreak& takes_other_side) {
  for (int level = 0; level <= formula::top_level; ++level) {
    scalar::Tracker tracker(terms, level);
    // Each level starts anew, even if the function keeps a count.
    tracker.takes_other_side = takes_other_side;
    std::vector<formula::Value> values;
    if (!runs.attempt(tracker, item,
                      [&](const scalar::Real& x) { values.push_back(tracker.value_of(x, false)); }))
      break;
    if (!tracker.is_undecided() && std::ranges::all_of(values, &formula::Value::settled)) return values;
  }
  return {};
}

}  // namespace ulpgate
