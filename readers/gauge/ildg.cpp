// The header of an ILDG or SciDAC file, from its LIME records and their XML.
#include <map>
#include <sstream>

#include <ulpgate/core/multiples.hpp>
#include <ulpgate/readers/gauge/gauge_header.hpp>
#include <ulpgate/readers/text_file.hpp>

namespace ulpgate::stout {
namespace {

constexpr std::size_t record_header_bytes = 144;
constexpr std::size_t longest_xml = 1U << 20U;

struct LimeRecord {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

// A header is a magic number, a version, flags, the length at byte 8, and the type's name at byte 16.
std::map<std::string, LimeRecord> read_records(const BinaryFile& file) {
  std::map<std::string, LimeRecord> records;
  const std::string magic = file.read(0, 4, "a LIME record");
  for (std::uint64_t offset = 0; offset < file.size();) {
    const std::string header = file.read(offset, record_header_bytes, "a LIME record's header");
    if (!header.starts_with(magic))
      file.fail("is corrupt: no LIME record begins at byte " + std::to_string(offset));
    const std::string type = header.substr(16, header.find('\0', 16) - 16);
    const LimeRecord record{offset + record_header_bytes,
                            word_at<std::uint64_t>(&header[8], std::endian::big)};
    if (record.bytes > file.size() - record.offset)
      file.fail("is truncated within the record " + in_quotes(type));
    const bool is_data = type == "ildg-binary-data" || type == "scidac-binary-data";
    if (!records.try_emplace(is_data ? "data" : type, record).second && is_data)
      file.fail("holds more than one field");
    offset = record.offset + round_up(record.bytes, 8);
  }
  return records;
}

// Found by its tag, without a parser: QIO has written records that are not well-formed XML.
std::string element_text(std::string_view xml, std::string_view name) {
  for (std::size_t open = xml.find('<'); open != std::string_view::npos; open = xml.find('<')) {
    xml.remove_prefix(open + 1);
    if (xml.starts_with("!--")) {
      xml.remove_prefix(std::min(xml.find("-->"), xml.size()));
      continue;
    }
    const std::string_view tag = xml.substr(0, xml.find_first_of("<>/ \t\r\n"));
    // After any namespace prefix.
    if (tag.substr(tag.find(':') + 1) != name) continue;
    const std::string_view content = xml.substr(0, xml.find('<'));
    std::string text(content.substr(std::min(content.find('>'), content.size() - 1) + 1));
    std::erase(text, '\r');
    return std::string(trimmed(text));
  }
  return "";
}

class XmlRecords {
 public:
  explicit XmlRecords(const BinaryFile& file) : file_(file), records_(read_records(file)) {}

  const LimeRecord* find(const std::string& type) const {
    const auto found = records_.find(type);
    return found == records_.end() ? nullptr : &found->second;
  }

  /// The text of an element of the record, or nothing.
  std::string text(const std::string& type, const char* child) const {
    const LimeRecord* record = find(type);
    if (record == nullptr) return "";
    const std::string xml =
        file_.read(record->offset, std::min<std::uint64_t>(record->bytes, longest_xml), "an XML record");
    return element_text(xml, child);
  }

 private:
  const BinaryFile& file_;
  std::map<std::string, LimeRecord> records_;
};

}  // namespace

GaugeHeader read_ildg_header(const BinaryFile& file) {
  const XmlRecords records(file);
  const LimeRecord* data = records.find("data");
  if (data == nullptr) file.fail("has no ildg-binary-data record; it may be truncated");
  GaugeHeader header{.format = GaugeFormat::ildg, .data_offset = data->offset, .data_bytes = data->bytes};

  // Some writers leave out ildg-format, and the SciDAC records then say the same.
  std::string extents = records.text("scidac-private-file-xml", "dims");
  std::string precision = records.text("scidac-private-record-xml", "precision");
  if (records.find("ildg-format") != nullptr) {
    extents.clear();
    for (const char* name : {"lx", "ly", "lz", "lt"}) extents += records.text("ildg-format", name) + " ";
    precision = records.text("ildg-format", "precision");
  }
  std::istringstream words(extents);
  for (std::size_t& extent : header.lattice.extents) words >> extent;
  if (!words && !trimmed(extents).empty())
    file.fail("has the unreadable extents " + in_quotes(trimmed(extents)));
  if (!precision.empty() && precision != "32" && precision != "F" && precision != "64" && precision != "D")
    file.fail("has the unknown precision " + in_quotes(precision));
  header.number_bytes = precision.empty() ? 0 : precision == "32" || precision == "F" ? 4 : 8;

  const std::string field = records.text("ildg-format", "field");
  if (!field.empty() && field != "su3gauge")
    file.fail("holds the field " + in_quotes(field) + ", and only su3gauge is supported");
  const std::string rows = records.text("ildg-format", "rows");
  if (!rows.empty() && rows != "2" && rows != "3")
    file.fail("stores " + in_quotes(rows) + " rows of a link, and not 2 or 3");
  header.rows = rows == "2" ? 2 : 3;

  if (records.find("scidac-checksum") != nullptr) {
    const auto a = parse_hex(records.text("scidac-checksum", "suma"));
    const auto b = parse_hex(records.text("scidac-checksum", "sumb"));
    if (!a || !b) file.fail("is corrupt: its scidac-checksum is unreadable");
    header.checksum = {{*a, *b}};
  } else if (records.find("scidac-private-record-xml") != nullptr) {
    file.fail("is truncated: a SciDAC file ends with a scidac-checksum record, and this has none");
  }
  return header;
}

}  // namespace ulpgate::stout
