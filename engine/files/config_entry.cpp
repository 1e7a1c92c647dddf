// Parses with toml++, within limits that spare its stack, and never takes a wrong type for an absent key.
#include <ulpgate/engine/files/config_entry.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/spelling.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t most_key_parts = 8;
constexpr std::size_t most_word_bytes = 8192;

// Of the string that `text` starts with, quotes included.
std::size_t string_length(std::string_view text) {
  const char quote = text[0];
  const std::string triple(3, quote);
  const std::string_view closing = text.substr(0, text.starts_with(triple) ? triple.size() : 1);
  std::size_t at = closing.size();
  while (at < text.size() && !text.substr(at).starts_with(closing))
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  // A string in triple quotes may end in quotes of its own.
  return std::min(closing == triple ? text.find_first_not_of(quote, at) : at + 1, text.size());
}

// The parser recurses once for each dotted part of a key, so this must come before it.
void check_config_limits(std::string_view text, const std::string& file) {
  // A word is a key or a value: all that lies between two of these.
  constexpr std::string_view separators = "=,[]{}\n";
  std::size_t parts = 1;
  std::size_t word_bytes = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto refuse = [&](const std::string& cause) {
      throw InputError(file, 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')),
                       cause);
    };
    const char c = text[at];
    if (c == '#') {
      at = text.find('\n', at);
      continue;
    }
    const std::size_t length = c == '"' || c == '\'' ? string_length(text.substr(at)) : 1;
    word_bytes += length;
    if (c == '.') ++parts;
    if (separators.find(c) != std::string_view::npos) {
      parts = 1;
      word_bytes = 0;
    }
    if (parts > most_key_parts)
      refuse(fmt::format("a key has more than the limit of {} dotted parts", most_key_parts));
    if (word_bytes > most_word_bytes)
      refuse(fmt::format("a key or value is unclosed, or past the limit of {} bytes", most_word_bytes));
    at += length;
  }
}

}  // namespace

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
  const std::size_t line = (node != nullptr ? node->source() : table_.source()).begin.line;
  return line == 0 ? file_ : fmt::format("{}:{}", file_, line);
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

}  // namespace ulpgate
