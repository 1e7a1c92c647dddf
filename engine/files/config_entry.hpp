// Typed values from the tables of a TOML file, with the line of each mistake.
#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <vector>

namespace ulpgate {

/// Throws InputError, with the line, for text that is no TOML or is past the limits.
toml::table parse_toml(const std::string& text, const std::string& file);
/// The same for a whole ulpgate.toml, in which every value is a known array of tables.
toml::table parse_config(const std::string& text, const std::string& file);

/// One [[table]] of the file. Refers to its arguments. Every refusal is an InputError with the key's line.
class ConfigEntry {
 public:
  ConfigEntry(const toml::table& table, const std::string& file) : table_(table), file_(file) {}

  [[noreturn]] void fail(const std::string& key, const std::string& cause) const;
  /// Such as "ulpgate.toml:7".
  std::string place(const std::string& key) const;
  void allow_only(const std::vector<std::string>& keys) const;

  /// Empty if the key is absent.
  std::string text(const std::string& key, bool required = false) const;
  double number(const std::string& key, std::optional<double> absent = {}) const;
  const toml::table& table() const { return table_; }

 private:
  const toml::table& table_;
  const std::string& file_;
};

}  // namespace ulpgate
