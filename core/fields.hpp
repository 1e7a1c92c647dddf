#pragma once

#include <string_view>
#include <tuple>

/// Lists the members of a record that are stored. A trailing underscore is not part of the stored name.
#define ULPGATE_FIELDS(...)                                     \
  static constexpr std::string_view field_names = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }               \
  auto fields() const { return std::tie(__VA_ARGS__); }
