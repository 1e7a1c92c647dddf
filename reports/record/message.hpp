// A record as bytes, for another process of the same version: numbers as they lie in memory, and each
// list or text after its length.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <tuple>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/fields.hpp>

namespace ulpgate {

template <class T>
void append_bytes(const T& value, std::string& bytes) {
  if constexpr (Record<T>) {
    std::apply([&](const auto&... field) { (append_bytes(field, bytes), ...); }, value.fields());
  } else if constexpr (List<T> || std::is_same_v<T, std::string>) {
    append_bytes(std::uint64_t{value.size()}, bytes);
    for (const auto& element : value) append_bytes(element, bytes);
  } else {
    static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

template <class T>
void consume_bytes(std::string_view& bytes, T& value) {
  if constexpr (Record<T>) {
    std::apply([&](auto&... field) { (consume_bytes(bytes, field), ...); }, value.fields());
  } else if constexpr (List<T> || std::is_same_v<T, std::string>) {
    std::uint64_t size = 0;
    consume_bytes(bytes, size);
    if (size > bytes.size()) throw InputError("is cut short");
    value.resize(size);
    for (auto& element : value) consume_bytes(bytes, element);
  } else {
    if (bytes.size() < sizeof value) throw InputError("is cut short");
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
  }
}

template <class T>
std::string to_message(const T& value) {
  std::string bytes;
  append_bytes(value, bytes);
  return bytes;
}

template <class T>
T from_message(std::string_view bytes) {
  T value{};
  consume_bytes(bytes, value);
  return value;
}

}  // namespace ulpgate
