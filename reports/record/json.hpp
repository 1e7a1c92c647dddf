// JSON for any record that lists its members with ULPGATE_FIELDS.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/fields.hpp>
#include <ulpgate/core/format.hpp>

namespace ulpgate {

using Json = nlohmann::ordered_json;

Json encode_number(double value);
double decode_number(const Json& json);
std::vector<std::string> split_field_names(std::string_view names);
std::string to_text(const Json& json, int indent = 1);
/// Throws InputError for text that is not JSON, or is past the limits on depth and on keys.
Json parse_json(const std::string& text, const std::string& source);

/// Reads a file that ulpgate defines. `marker` is a key that tells `what` it should be from the others.
Json read_record(const std::filesystem::path& path, const char* marker, const std::string& what);

template <class T, class Visitor>
void for_each_field(T& record, Visitor visit) {
  static const std::vector<std::string> names = split_field_names(T::field_names);
  std::size_t next = 0;
  std::apply([&](auto&... field) { (visit(names[next++], field), ...); }, record.fields());
}

template <class T>
Json encode(const T& value) {
  if constexpr (Record<T>) {
    Json object = Json::object();
    for_each_field(value, [&](const std::string& name, const auto& field) { object[name] = encode(field); });
    return object;
  } else if constexpr (List<T>) {
    Json array = Json::array();
    for (const auto& element : value) array.push_back(encode(element));
    return array;
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return encode_number(value);
  } else {
    return value;
  }
}

/// Whatever `work` throws, but for a lack of memory, becomes an InputError that begins with `source`.
template <class Work>
void blaming_input(const std::string& source, const Work& work) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(source, error.what());
  }
}

/// A missing key keeps its default, so that a record stays readable when later versions add keys.
template <class T>
void decode_into(const Json& json, T& value) {
  if constexpr (Record<T>) {
    if (!json.is_object()) throw InputError("expected an object");
    for_each_field(value, [&](const std::string& name, auto& field) {
      if (const auto found = json.find(name); found != json.end())
        blaming_input('"' + name + '"', [&] { decode_into(*found, field); });
    });
  } else if constexpr (List<T>) {
    if (!json.is_array()) throw InputError("expected a list");
    value.resize(json.size());
    for (std::size_t i = 0; i < value.size(); ++i) decode_into(json[i], value[i]);
  } else if constexpr (std::is_enum_v<T>) {
    const auto names = enum_names(value);
    const auto found = std::ranges::find(names, json.get<std::string>());
    if (found == names.end()) throw InputError("unknown value " + to_text(json));
    value = static_cast<T>(found - names.begin());
  } else if constexpr (std::is_same_v<T, double>) {
    value = decode_number(json);
  } else {
    if (std::is_integral_v<T> && json.is_number_float()) throw InputError("expected a whole number");
    value = json.get<T>();
  }
}

template <class T>
T decode(const Json& json, const std::string& source) {
  T value{};
  blaming_input(source, [&] { decode_into(json, value); });
  return value;
}

}  // namespace ulpgate
