// Tells the formats apart, reads MILC's header, and checks the extents against the file's size.
#include <ulpgate/readers/gauge/gauge_header.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ulpgate/core/error.hpp>

namespace ulpgate::stout {
namespace {

constexpr std::uint32_t lime_magic = 0x456789ab;
constexpr std::uint32_t milc_magic = 20103;

// The magic number, four extents, a time stamp of 64 bytes, the order of the sites, and two checksums.
GaugeHeader read_milc_header(const BinaryFile& file, std::endian order) {
  constexpr std::size_t size = 96;
  const std::string bytes = file.read(0, size, "the MILC header");
  const auto word = [&](std::size_t offset) { return word_at<std::uint32_t>(&bytes[offset], order); };
  if (word(84) != 0) file.fail("is a MILC file with a site list, and only the natural order is supported");
  return {.format = GaugeFormat::milc,
          .lattice = {{word(4), word(8), word(12), word(16)}},
          .data_offset = size,
          .data_bytes = file.size() - size,
          .byte_order = order,
          .checksum = {{word(88), word(92)}}};
}

GaugeHeader read_any_header(const BinaryFile& file) {
  const std::string start = file.read(0, 16, "its first bytes");
  if (start.find("BEGIN_HEADER") != std::string::npos) return read_nersc_header(file);
  if (word_at<std::uint32_t>(start.data(), std::endian::big) == lime_magic) return read_ildg_header(file);
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    if (word_at<std::uint32_t>(start.data(), order) == milc_magic) return read_milc_header(file, order);
  }
  file.fail(start.starts_with("\x1f\x8b") ? "is gzipped; unpack it first"
                                          : "is not a NERSC, ILDG or MILC gauge file");
}

// In floating point, since a corrupt header's product can overflow any integer.
double bytes_needed(const GaugeHeader& header) {
  auto bytes = static_cast<double>(header.site_bytes());
  for (const std::size_t extent : header.lattice.extents) bytes *= static_cast<double>(extent);
  return bytes;
}

void settle_extents(const BinaryFile& file, const std::optional<Lattice>& given, GaugeHeader& header) {
  const bool is_stated = header.lattice.extents != Lattice().extents;
  if (!is_stated && !given) file.fail("does not state its four extents; give them with --lattice X,Y,Z,T");
  if (!given) return;
  if (is_stated && header.lattice.extents != given->extents) {
    file.fail(fmt::format("states the extents {}, and --lattice gives {}",
                          fmt::join(header.lattice.extents, " x "), fmt::join(given->extents, " x ")));
  }
  header.lattice = *given;
}

// The four layouts have four different sizes, so the size tells which it is.
void settle_layout(GaugeHeader& header) {
  if (header.number_bytes != 0) return;
  for (const std::size_t rows : {2, 3}) {
    for (const std::size_t bytes : {4, 8}) {
      header.rows = rows;
      header.number_bytes = bytes;
      if (bytes_needed(header) == static_cast<double>(header.data_bytes)) return;
    }
  }
}

}  // namespace

BinaryFile::BinaryFile(std::istream& stream, std::string name) : stream_(stream), name_(std::move(name)) {
  const std::streamoff end = stream.seekg(0, std::ios::end).tellg();
  if (end < 0) fail("is not a regular file");
  size_ = static_cast<std::uint64_t>(end);
}

void BinaryFile::fail(const std::string& cause) const { throw InputError(name_, cause); }

std::string BinaryFile::read(std::uint64_t offset, std::size_t bytes, const char* what) const {
  if (offset > size_ || bytes > size_ - offset) fail(fmt::format("is truncated within {}", what));
  std::string content(bytes, '\0');
  if (!stream_.seekg(static_cast<std::streamoff>(offset))
           .read(content.data(), static_cast<std::streamsize>(bytes))) {
    fail(fmt::format("cannot read {}", what));
  }
  return content;
}

GaugeHeader read_gauge_header(const BinaryFile& file, const std::optional<Lattice>& given) {
  GaugeHeader header = read_any_header(file);
  settle_extents(file, given, header);
  settle_layout(header);
  const double needed = bytes_needed(header);
  if (needed == 0 || needed != static_cast<double>(header.data_bytes)) {
    file.fail(fmt::format("the {} {} need {:.0f} bytes of links, and the file has {}{}",
                          given ? "extents of --lattice" : "header's extents",
                          fmt::join(header.lattice.extents, " x "), needed, header.data_bytes,
                          needed > static_cast<double>(header.data_bytes) ? "; it may be truncated" : ""));
  }
  return header;
}

}  // namespace ulpgate::stout
