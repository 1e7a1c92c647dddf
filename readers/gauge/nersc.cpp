// The header of a NERSC file, which is lines of KEY = value.
#include <map>

#include <ulpgate/readers/gauge/gauge_header.hpp>
#include <ulpgate/readers/text_file.hpp>

namespace ulpgate::stout {
namespace {

constexpr std::size_t longest_header = 1U << 16U;

void read_number_format(const BinaryFile& file, const std::string& name, GaugeHeader& header) {
  const std::string lower = lower_case(name.empty() ? "IEEE32BIG" : name);
  const std::string order = lower.substr(std::min<std::size_t>(6, lower.size()));
  if ((!lower.starts_with("ieee32") && !lower.starts_with("ieee64")) ||
      (!order.empty() && order != "big" && order != "little")) {
    file.fail("has the unknown FLOATING_POINT " + in_quotes(name));
  }
  header.number_bytes = lower.starts_with("ieee32") ? 4 : 8;
  header.byte_order = order == "big" ? std::endian::big : std::endian::little;
  if (order.empty()) header.byte_order.reset();
  if (order.empty() && !header.checksum)
    file.fail(name + " leaves the byte order open, and there is no CHECKSUM to decide it");
}

}  // namespace

GaugeHeader read_nersc_header(const BinaryFile& file) {
  const std::string start = file.read(0, std::min<std::uint64_t>(file.size(), longest_header), "the header");
  const std::size_t end = start.find('\n', std::min(start.find("END_HEADER"), start.size()));
  if (end == std::string::npos) file.fail("is truncated or corrupt: the NERSC header has no END_HEADER");
  std::string text = start.substr(0, end);
  // Some writers end their strings with a zero byte.
  std::erase(text, '\0');
  const TextFile lines("", text);
  std::map<std::string, std::string> values;
  for (const Line& line : filled_lines(lines)) {
    const std::size_t equals = line.text.find('=');
    if (equals != std::string_view::npos)
      values[std::string(trimmed(line.text.substr(0, equals)))] = trimmed(line.text.substr(equals + 1));
  }
  const auto required = [&](const std::string& key, auto parse) {
    const auto value = parse(values[key]);
    if (!value)
      file.fail(values[key].empty() ? "the NERSC header has no " + key
                                    : "has the unreadable " + key + " " + in_quotes(values[key]));
    return *value;
  };

  GaugeHeader header{.data_offset = end + 1, .data_bytes = file.size() - end - 1};
  const bool has_extents =
      std::ranges::any_of(values, [](const auto& entry) { return entry.first.starts_with("DIMENSION_"); });
  for (std::size_t d = 0; d < directions && has_extents; ++d)
    header.lattice.extents[d] = required("DIMENSION_" + std::to_string(d + 1), parse_count);
  const std::string type = lower_case(values["DATATYPE"]);
  if (type != "4d_su3_gauge" && type != "4d_su3_gauge_3x3")
    file.fail("has the unsupported DATATYPE " + in_quotes(values["DATATYPE"]));
  header.rows = type == "4d_su3_gauge" ? 2 : 3;
  if (values.contains("CHECKSUM")) header.checksum = {{required("CHECKSUM", parse_hex), 0}};
  if (values.contains("PLAQUETTE")) header.plaquette = required("PLAQUETTE", parse_printed);
  read_number_format(file, values["FLOATING_POINT"], header);
  return header;
}

}  // namespace ulpgate::stout
