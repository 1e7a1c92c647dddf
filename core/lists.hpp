// Making one list of another, and finding a place in one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

namespace ulpgate {

/// What `function`, which may be a member, gives for each element in turn.
template <class List, class Function>
auto mapped(const List& list, Function function) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(function, *list.begin()))>> values;
  values.reserve(list.size());
  for (const auto& element : list) values.push_back(std::invoke(function, element));
  return values;
}

/// The place of the first element whose `key` is `value`, or else the list's size.
template <class List, class Value, class Key = std::identity>
std::size_t index_of(const List& list, const Value& value, Key key = {}) {
  return static_cast<std::size_t>(std::ranges::find(list, value, key) - list.begin());
}

}  // namespace ulpgate
