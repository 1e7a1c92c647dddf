// The names under which a record's members and an enumeration's values are stored and shown.
#pragma once

#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

/// Lists the members of a record that are stored. A trailing underscore is not part of the stored name.
#define ULPGATE_FIELDS(...)                                     \
  static constexpr std::string_view field_names = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }               \
  auto fields() const { return std::tie(__VA_ARGS__); }

namespace ulpgate {

/// It lists its members with ULPGATE_FIELDS.
template <class T>
concept Record = requires {
  T::field_names;
};

template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

/// For an enumeration with an overload of `enum_names`, which lists its names in order.
template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return enum_names(value)[static_cast<std::size_t>(value)];
}

}  // namespace ulpgate
