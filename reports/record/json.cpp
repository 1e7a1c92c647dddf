// Parses within limits on depth and keys, and spells the numbers that JSON lacks.
#include <ulpgate/reports/record/json.hpp>

#include <fmt/format.h>

#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

// Copying a value recurses, so deep nesting would overflow the stack.
constexpr std::size_t most_depth = 64;
// An ordered object searches all its keys to add one.
constexpr std::size_t most_keys = 1024;

// The parser's own callback could do this, but makes a list of objects take quadratic time.
void check_limits(std::string_view text, const std::string& source) {
  std::vector<std::size_t> keys_at_depth;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++at;
    } else if (c == '[' || c == '{') {
      keys_at_depth.push_back(0);
      if (keys_at_depth.size() > most_depth)
        throw InputError(source, fmt::format("the JSON is nested more than {} deep", most_depth));
    } else if (keys_at_depth.empty()) {
      continue;
    } else if (c == ']' || c == '}') {
      keys_at_depth.pop_back();
    } else if (c == ':' && ++keys_at_depth.back() > most_keys) {
      throw InputError(source, fmt::format("an object has more than the limit of {} keys", most_keys));
    }
  }
}

}  // namespace

Json encode_number(double value) {
  if (std::isfinite(value)) return value;
  if (std::isnan(value)) return "nan";
  return value > 0 ? "inf" : "-inf";
}

double decode_number(const Json& json) {
  if (json == "nan") return NAN;
  if (json == "inf") return HUGE_VAL;
  if (json == "-inf") return -HUGE_VAL;
  return json.get<double>();
}

std::vector<std::string> split_field_names(std::string_view names) {
  std::vector<std::string> split(1);
  for (const char c : names) {
    if (c == ',') {
      split.emplace_back();
    } else if (c != ' ') {
      split.back() += c;
    }
  }
  for (std::string& name : split) {
    if (name.ends_with('_')) name.pop_back();
  }
  return split;
}

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string valid_utf8(std::string_view text) { return parse_json(to_text(text), "text").get<std::string>(); }

Json parse_json(const std::string& text, const std::string& source) {
  check_limits(text, source);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    throw InputError(source, "not valid JSON:" + message.substr(message.find(']') + 1));
  }
}

Json read_record(const std::filesystem::path& path, const char* marker, const std::string& what) {
  Json json = parse_json(read_file(path, size_limit::json), path);
  if (!json.is_object() || !json.contains(marker) || !json.contains("format")) {
    throw InputError(path, fmt::format(R"(not {}: it needs the keys "format" and "{}")", what, marker));
  }
  if (json["format"] != record_format) {
    throw InputError(path, fmt::format("written in format {}, and this ulpgate reads format {}",
                                       to_text(json["format"]), record_format));
  }
  return json;
}

}  // namespace ulpgate
