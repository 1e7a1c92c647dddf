#include <ulpgate/engine/files/config_entry.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/spelling.hpp>
#include <ulpgate/engine/files/config_limits.hpp>

namespace ulpgate {

toml::table parse_toml(const std::string& text, const std::string& file) {
  check_config_limits(text, file);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(file, error.source().begin.line, std::string(error.description()));
  }
}

toml::table parse_config(const std::string& text, const std::string& file) {
  toml::table root = parse_toml(text, file);
  const ConfigEntry top(root, file);
  top.allow_only({"operation", "kernel", "budget", "domain", "waiver"});
  for (const auto& [key, node] : root) {
    const std::string name(key.str());
    if (!node.is_array_of_tables())
      top.fail(name, fmt::format("write [[{}]], with two brackets, above each entry", name));
  }
  return root;
}

std::string ConfigEntry::place(const std::string& key) const {
  const toml::node* node = table_.get(key);
  return fmt::format("{}:{}", file_, (node != nullptr ? node->source() : table_.source()).begin.line);
}

void ConfigEntry::fail(const std::string& key, const std::string& cause) const {
  throw InputError(place(key), cause);
}

void ConfigEntry::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : table_) {
    const std::string name(key.str());
    if (std::ranges::count(keys, name) == 0)
      fail(name, fmt::format("unknown key '{}'{}", name, suggest(name, keys)));
  }
}

std::string ConfigEntry::text(const std::string& key, bool required) const {
  if (table_.contains(key) && !table_[key].is_string()) fail(key, "'" + key + "' must be text in quotes");
  std::string value = table_[key].value_or("");
  if (required && !table_.contains(key)) fail(key, "this entry needs '" + key + "'");
  // An absent key means "any", which an empty one must not come to mean by mistake.
  if (table_.contains(key) && value.find_first_not_of(" \t\n") == std::string::npos)
    fail(key, "'" + key + "' is empty");
  return value;
}

double ConfigEntry::number(const std::string& key, std::optional<double> absent) const {
  if (!table_.contains(key) && absent) return *absent;
  const double value = table_[key].is_number() ? table_[key].value_or<double>(NAN) : NAN;
  if (std::isnan(value)) fail(key, "this entry needs a number for '" + key + "'");
  return value;
}

std::size_t ConfigEntry::count(const std::string& key, std::size_t absent) const {
  if (!table_.contains(key)) return absent;
  const std::int64_t value = table_[key].is_integer() ? table_[key].value_or<std::int64_t>(0) : 0;
  if (value < 1) fail(key, "'" + key + "' must be a whole number of 1 or more");
  return static_cast<std::size_t>(value);
}

bool ConfigEntry::flag(const std::string& key) const {
  if (table_.contains(key) && !table_[key].is_boolean()) fail(key, "'" + key + "' must be true or false");
  return table_[key].value_or(false);
}

}  // namespace ulpgate
