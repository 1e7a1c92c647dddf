#include <ulpgate/engine/files/config_kernels.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include <ulpgate/engine/execute/contract_keys.hpp>
#include <ulpgate/engine/files/config_entry.hpp>

namespace ulpgate {
namespace {

std::vector<std::string> term_keys() {
  std::vector<std::string> keys{"in_place", "alignment", "padding", "padding_value", "budget"};
  for (const ContractFlag& flag : contract_flags()) keys.emplace_back(flag.name);
  return keys;
}

std::vector<InPlace> in_place_of(const ConfigEntry& entry) {
  std::vector<InPlace> pairs;
  const toml::node* node = entry.table().get("in_place");
  if (node == nullptr || (node->is_table() && node->as_table()->empty())) return pairs;
  if (!node->is_table() || !node->as_table()->is_homogeneous(toml::node_type::string))
    entry.fail("in_place", "'in_place' names the input that each output may be, as in {y = \"x\"}");
  for (const auto& [output, input] : *node->as_table())
    pairs.push_back({std::string(output.str()), input.value_or("")});
  return pairs;
}

// A key is kept even with its plain value, which overrides a library's export or a standard name's default.
std::string text_of(const KernelTerms& terms, const ConfigEntry& entry) {
  const Contract& contract = terms.contract;
  std::vector<std::string> pairs;
  for (const InPlace& pair : contract.in_place)
    pairs.push_back(fmt::format("{} = \"{}\"", pair.output, pair.input));
  std::string text;
  const auto add = [&](const char* key, const auto& value) {
    if (entry.table().contains(key)) text += fmt::format("{} = {}\n", key, value);
  };
  add("in_place", fmt::format("{{{}}}", fmt::join(pairs, ", ")));
  add("alignment", contract.alignment);
  add("padding", contract.padding);
  add("padding_value", contract.padding_value);
  for (const ContractFlag& flag : contract_flags()) add(flag.name, contract.*flag.member);
  add("budget", terms.budget.value_or(0));
  return text;
}

KernelTerms terms_of(const ConfigEntry& entry) {
  KernelTerms terms;
  Contract& contract = terms.contract;
  contract.alignment = entry.count("alignment", contract.alignment);
  contract.padding = entry.count("padding", contract.padding);
  const toml::node_view padding = entry.table()["padding_value"];
  const bool is_nan = padding == "nan" || std::isnan(padding.value_or(0.0));
  contract.padding_value = is_nan ? NAN : entry.number("padding_value", 0);
  if (padding && contract.padding == 1)
    entry.fail("padding_value", "'padding_value' needs a 'padding' of 2 or more");
  for (const ContractFlag& flag : contract_flags()) contract.*flag.member = entry.flag(flag.name);
  contract.in_place = in_place_of(entry);
  if (entry.table().contains("budget")) terms.budget = entry.number("budget");
  if (terms.budget && (*terms.budget < 0 || std::isinf(*terms.budget)))
    entry.fail("budget", "a budget is a finite number of 0 or more");
  terms.text = text_of(terms, entry);
  return terms;
}

std::string filter_of(const ConfigEntry& entry) {
  const std::string operation = entry.text("operation", true);
  const std::string format = entry.text("format");
  return format.empty() || operation.ends_with("/" + format) ? operation : operation + "/" + format;
}

KernelEntry kernel_of(const ConfigEntry& entry) {
  std::vector<std::string> keys = term_keys();
  keys.insert(keys.end(), {"name", "operation", "format", "plugin", "function"});
  entry.allow_only(keys);
  KernelEntry kernel;
  kernel.name = entry.text("name");
  kernel.library = entry.text("plugin", true);
  kernel.operations = {filter_of(entry)};
  kernel.function = entry.text("function");
  kernel.source = entry.place("function") + ": function";
  kernel.terms = terms_of(entry);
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
        entry.allow_only({"name", "formula"});
        OperationEntry& operation = configured.operations.emplace_back();
        operation.name = entry.text("name", true);
        operation.formula = entry.text("formula", true);
        operation.source = entry.place("formula") + ": formula";
      } else if (entry.table().contains("operation")) {
        configured.mentioned.push_back(filter_of(entry));
      }
    }
  }
  return configured;
}

KernelTerms read_terms(const std::string& text, const std::string& later, const std::string& source) {
  toml::table table = parse_toml(later, source);
  for (auto&& [key, value] : parse_toml(text, source)) table.insert(key, std::move(value));
  const ConfigEntry entry(table, source);
  entry.allow_only(term_keys());
  return terms_of(entry);
}

}  // namespace ulpgate
