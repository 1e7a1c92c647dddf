// Reads each [[operation]] and [[kernel]], with one reader for each type that a contract's key may have.
#include <ulpgate/engine/files/config.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include <ulpgate/engine/files/config_entry.hpp>
#include <ulpgate/reference/formula/precision.hpp>

namespace ulpgate {
namespace {

void read_term(const ConfigEntry& entry, const std::string& key, bool& flag) {
  if (!entry.table()[key].is_boolean()) entry.fail(key, "'" + key + "' must be true or false");
  flag = entry.table()[key].value_or(false);
}

void read_term(const ConfigEntry& entry, const std::string& key, std::size_t& count) {
  const std::int64_t value = entry.table()[key].value_exact<std::int64_t>().value_or(0);
  if (value < 1) entry.fail(key, "'" + key + "' must be a whole number of 1 or more");
  count = static_cast<std::size_t>(value);
}

void read_term(const ConfigEntry& entry, const std::string& key, double& number) {
  const toml::node_view node = entry.table()[key];
  number = node == "nan" || std::isnan(node.value_or(0.0)) ? NAN : entry.number(key);
}

void read_term(const ConfigEntry& entry, const std::string& key, std::vector<InPlace>& pairs) {
  const toml::table* table = entry.table()[key].as_table();
  if (table == nullptr || !(table->empty() || table->is_homogeneous(toml::node_type::string)))
    entry.fail(key, "'" + key + "' names the input that each output may be, as in {y = \"x\"}");
  for (const auto& [output, input] : *table) pairs.push_back({std::string(output.str()), input.value_or("")});
}

void read_term(const ConfigEntry& entry, const std::string& key, std::string& word) {
  const std::vector<std::string> choices = formula::choices_for(key);
  word = entry.text(key);
  if (std::ranges::count(choices, word) == 0)
    entry.fail(key, fmt::format("'{}' takes one of {}, and got '{}'", key, fmt::join(choices, ", "), word));
}

Terms terms_of(const ConfigEntry& entry) {
  Terms terms;
  for (const ContractKey& key : contract_keys()) {
    if (!entry.table().contains(key.name)) continue;
    std::visit([&](auto member) { read_term(entry, key.name, terms.*member); }, key.member);
    terms.stated.emplace_back(key.name);
  }
  if (terms.states("budget") && !(terms.budget >= 0 && std::isfinite(terms.budget)))
    entry.fail("budget", "a budget is a finite number of 0 or more");
  return terms;
}

std::string filter_of(const ConfigEntry& entry) {
  const std::string operation = entry.text("operation", true);
  const std::string format = entry.text("format");
  return format.empty() || operation.ends_with("/" + format) ? operation : operation + "/" + format;
}

std::vector<NamedShape> shapes_of(const ConfigEntry& entry) {
  const auto require = [&](bool holds) {
    if (!holds) entry.fail("at", "'at' lists shapes by their sizes, as in [{m = 4096, n = 4096}]");
  };
  std::vector<NamedShape> shapes;
  if (!entry.table().contains("at")) return shapes;
  require(entry.table()["at"].is_array_of_tables());
  for (const toml::node& table : *entry.table()["at"].as_array()) {
    NamedShape& shape = shapes.emplace_back();
    for (const auto& [name, value] : *table.as_table()) {
      shape.push_back({std::string(name.str()), value.value_exact<std::int64_t>().value_or(-1)});
      require(shape.back().value >= 0);
    }
  }
  return shapes;
}

KernelEntry kernel_of(const ConfigEntry& entry) {
  std::vector<std::string> keys = contract_key_names();
  keys.insert(keys.end(), {"name", "operation", "format", "plugin", "function", "at"});
  entry.allow_only(keys);
  KernelEntry kernel{.name = entry.text("name"),
                     .library = entry.text("plugin", true),
                     .operations = {filter_of(entry)},
                     .function = entry.text("function"),
                     .source = entry.place("function") + ": function",
                     .terms = terms_of(entry),
                     .at = shapes_of(entry)};
  if (const std::string clash = clash_in(kernel.terms); !clash.empty()) entry.fail("padding_value", clash);
  return kernel;
}

}  // namespace

ConfiguredKernels read_kernels(const std::string& text, const std::string& file) {
  const toml::table root = parse_config(text, file);
  ConfiguredKernels configured;
  for (const auto& [key, node] : root) {
    for (const toml::node& table : *node.as_array()) {
      const ConfigEntry entry(*table.as_table(), file);
      if (key == "kernel") {
        configured.kernels.push_back(kernel_of(entry));
      } else if (key == "operation") {
        entry.allow_only({"name", "formula", "reference", "cflags"});
        const std::string reference = entry.text("reference");
        if (reference.empty() && entry.table().contains("cflags"))
          entry.fail("cflags", "'cflags' needs a 'reference'");
        configured.operations.push_back({entry.text("name", true), entry.text("formula", reference.empty()),
                                         entry.place("formula") + ": formula", reference,
                                         entry.text("cflags")});
      } else if (entry.table().contains("operation")) {
        configured.mentioned.push_back(filter_of(entry));
      }
    }
  }
  return configured;
}

Terms read_terms(const std::string& text, const std::string& source) {
  const toml::table table = parse_toml(text, source);
  const ConfigEntry entry(table, source);
  entry.allow_only(contract_key_names());
  return terms_of(entry);
}

std::string clash_in(const Terms& terms) {
  const bool is_unpadded = terms.states("padding_value") && terms.padding == 1;
  return is_unpadded ? "'padding_value' needs a 'padding' of 2 or more" : "";
}

}  // namespace ulpgate
