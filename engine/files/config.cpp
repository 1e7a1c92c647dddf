// Checks each entry against the operations that it names, and changes those in the catalog.
#include <ulpgate/engine/files/config.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/execute/outcome.hpp>
#include <ulpgate/engine/files/config_entry.hpp>
#include <ulpgate/engine/generate/added_regions.hpp>
#include <ulpgate/engine/generate/cutoffs.hpp>

namespace ulpgate {
namespace {

// Each budget and domain wraps those before it, so every case pays for all of them.
constexpr std::size_t most_changes = 1000;

// An entry that names operations of the catalog.
class ChangeEntry : public ConfigEntry {
 public:
  using ConfigEntry::ConfigEntry;

  std::vector<Operation*> operations(Catalog& catalog) const {
    const std::string filter = text("operation", true);
    const std::string format = text("format");
    try {
      catalog.select({filter});
    } catch (const InputError& error) {
      fail("operation", error.what());
    }
    std::vector<Operation*> selected;
    for (Operation& operation : catalog.operations) {
      if (matches(operation, filter) && (format.empty() || format == name_of(operation.format)))
        selected.push_back(&operation);
    }
    if (selected.empty()) fail("format", fmt::format("{} has no format '{}'", filter, format));
    return selected;
  }

  std::string subject() const {
    return text("format").empty() ? text("operation") : text("operation") + " " + text("format");
  }

  /// The text under `key`, if there is any, must be one of `known`.
  std::string choice(const std::string& key, const std::vector<std::string>& known) const {
    std::string name = text(key);
    if (!name.empty() && std::ranges::count(known, name) == 0)
      fail(key, fmt::format("{} has no {} '{}'{}", subject(), key, name, suggest(name, known)));
    return name;
  }

  /// Calls `change` for each operation that has the region under `key`, or for all if there is no such key.
  void for_region(const std::string& key, Catalog& catalog,
                  const std::function<void(Operation&, const Predicate&)>& change) const {
    const std::string name = text(key);
    std::vector<std::string> known;
    for (Operation* operation : operations(catalog)) {
      if (name.empty()) change(*operation, [](Item) { return true; });
      for (const Region& region : all_regions(*operation)) {
        known.push_back(region.name);
        if (region.name == name) change(*operation, region.contains);
      }
    }
    if (!name.empty() && std::ranges::count(known, name) == 0) {
      fail(key, fmt::format("{} has no region '{}'{}", subject(), name, suggest(name, known)));
    }
  }
};

std::string apply_budget(const ChangeEntry& entry, Catalog& catalog) {
  entry.allow_only({"operation", "format", "region", "output", "backend", "error"});
  const double error = entry.number("error");
  if (error < 0 || std::isinf(error)) entry.fail("error", "a budget is a finite number of 0 or more");
  std::vector<std::string> outputs;
  for (const Operation* operation : entry.operations(catalog)) {
    for (const ArrayId id : operation->measured_outputs()) outputs.push_back((*operation)[id].name);
  }
  const std::string output = entry.choice("output", outputs);
  const std::string backend = entry.text("backend");
  const std::string where = (entry.text("region").empty() ? "" : " in '" + entry.text("region") + "'") +
                            (output.empty() ? "" : " for " + output) +
                            (backend.empty() ? "" : " on " + backend);
  entry.for_region("region", catalog, [&](Operation& operation, const Predicate& inside) {
    operation.configured_budgets.push_back({error, inside, backend, output, entry.text("region").empty()});
    operation.budget.meaning += fmt::format("; configured to {:g}{}", error, where);
  });
  return fmt::format("the budget of {}{} is {:g}", entry.subject(), where, error);
}

std::string apply_domain(const ChangeEntry& entry, Catalog& catalog) {
  entry.allow_only({"operation", "format", "exclude", "quantity", "min", "max"});
  const double low = entry.number("min", -HUGE_VAL);
  const double high = entry.number("max", HUGE_VAL);
  const bool has_bound = std::isfinite(low) || std::isfinite(high);
  if (entry.text("exclude").empty() != has_bound || entry.text("quantity").empty() == has_bound ||
      low > high) {
    entry.fail("", "a [[domain]] has either 'exclude', or 'quantity' with 'min' or 'max' in that order");
  }
  if (!has_bound) {
    entry.for_region("exclude", catalog, [](Operation& operation, const Predicate& inside) {
      narrow(operation, std::not_fn(inside));
    });
    return fmt::format("the domain of {} leaves out '{}'", entry.subject(), entry.text("exclude"));
  }
  const std::string name = entry.text("quantity");
  std::vector<std::string> known;
  for (Operation* operation : entry.operations(catalog)) {
    for (const Quantity& quantity : operation->quantities) {
      known.push_back(quantity.name);
      if (quantity.name == name) narrow_to(*operation, quantity, low, high);
    }
    for (SizeSpec& size : operation->sizes) {
      known.push_back(size.name);
      if (size.name != name || operation->find_quantity(name) != nullptr) continue;
      const auto within = [&](double bound) {
        return bound <= 0 ? 0 : bound < 0x1p62 ? static_cast<std::size_t>(bound) : SizeSpec::unlimited;
      };
      size = {name, std::max(size.least, within(std::ceil(low))), std::min(size.most, within(high))};
      if (size.least > size.most || size.most == 0) entry.fail("", "it leaves no call with anything in it");
    }
  }
  entry.choice("quantity", known);
  return fmt::format("the domain of {} is narrowed to {:g} <= {} <= {:g}", entry.subject(), low, name, high);
}

Waiver read_waiver(const ChangeEntry& entry, Catalog& catalog) {
  entry.allow_only({"operation", "format", "backend", "kind", "region", "reason", "ceiling"});
  std::vector<std::string> kinds(fault_kind::all.begin(), fault_kind::all.end());
  kinds.insert(kinds.end(), {fault_kind::noise, fault_kind::bias});
  // A finding may also lie in no one region, or in the user's own inputs.
  std::vector<std::string> regions{any_region, mixed_regions, no_region};
  for (const Operation* operation : entry.operations(catalog)) {
    for (const Rule& rule : operation->rules) kinds.push_back(rule.name);
    for (const Pool& pool : operation->pools) kinds.push_back(pool.name);
    for (const Region& region : all_regions(*operation)) regions.push_back(region.name);
    for (const char* name : AddedRegions::names) regions.emplace_back(name);
  }
  Waiver waiver{entry.text("operation"),         entry.text("format"),
                entry.text("backend"),           entry.choice("kind", kinds),
                entry.choice("region", regions), entry.text("reason", true),
                entry.number("ceiling")};
  if (waiver.ceiling < 0) entry.fail("ceiling", "a ceiling is a number of 0 or more");
  return waiver;
}

}  // namespace

Configuration apply_config(const std::string& text, const std::string& file, Catalog& catalog) {
  const toml::table root = parse_config(text, file);
  Configuration configuration;
  for (const auto& [key, node] : root) {
    const std::string name(key.str());
    if (name == "operation" || name == "kernel") continue;
    for (const toml::node& table : *node.as_array()) {
      const ChangeEntry entry(*table.as_table(), file);
      if (name == "waiver") {
        configuration.waivers.push_back(read_waiver(entry, catalog));
      } else if (configuration.changes.size() == most_changes) {
        entry.fail("", fmt::format("more than the limit of {} budgets and domains", most_changes));
      } else {
        configuration.changes.push_back(name == "budget" ? apply_budget(entry, catalog)
                                                         : apply_domain(entry, catalog));
      }
    }
  }
  return configuration;
}

Operation with_config(const std::string& text, Operation operation) {
  const std::string file = "the configuration";
  const toml::table root = parse_config(text, file);
  Catalog alone;
  alone.operations.push_back(std::move(operation));
  for (const auto& [key, node] : root) {
    if (key != "budget" && key != "domain") continue;
    for (const toml::node& table : *node.as_array()) {
      try {
        (key == "budget" ? apply_budget : apply_domain)(ChangeEntry(*table.as_table(), file), alone);
      } catch (const InputError&) {
        // It names an operation, a region or an output that only others have.
        continue;
      }
    }
  }
  return std::move(alone.operations.front());
}

}  // namespace ulpgate
