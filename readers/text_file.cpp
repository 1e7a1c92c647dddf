// Evens out line ends, and cuts text into lines and numbers.
#include <ulpgate/readers/text_file.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

template <class T, int... Base>
std::optional<T> parse_whole(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, Base...);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

}  // namespace

TextFile::TextFile(std::string file_name, std::string_view content) : name(std::move(file_name)) {
  require_text(name, content);
  if (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);
  text.reserve(content.size());
  char previous = 0;
  for (const char c : content) {
    if (c != '\n' || previous != '\r') text += c == '\r' ? '\n' : c;
    previous = c;
  }
  if (trimmed(text).empty()) throw InputError(name, "is empty");
}

TextFile TextFile::read(const std::string& path) { return {path, read_stored_text(path)}; }

std::vector<Line> filled_lines(const TextFile& file) {
  std::vector<Line> lines;
  std::string_view rest = file.text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (!trimmed(line).empty()) lines.push_back({number, line.substr(0, line.find_last_not_of(blanks) + 1)});
  }
  return lines;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 100;
  return "'" + std::string(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

std::optional<double> parse_real(std::string_view text) {
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

double rounding_of(std::string_view number) {
  const std::size_t exponent = std::min(number.find_first_of("eE"), number.size());
  const std::size_t decimals = exponent - std::min(number.find('.'), exponent - 1) - 1;
  const double power = exponent < number.size() ? parse_real(number.substr(exponent + 1)).value_or(0) : 0;
  return 0.5 * std::pow(10.0, power - static_cast<double>(decimals));
}

std::optional<std::size_t> parse_count(std::string_view text) { return parse_whole<std::size_t>(text); }

std::optional<std::uint32_t> parse_hex(std::string_view text) {
  return parse_whole<std::uint32_t, 16>(text.substr(text.starts_with("0x") ? 2 : 0));
}

}  // namespace ulpgate
