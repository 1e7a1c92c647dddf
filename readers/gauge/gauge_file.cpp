// Confirms a file's checksum, reads its links in either byte order, and confirms its plaquette.
#include <ulpgate/readers/gauge/gauge_file.hpp>

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/gauge/gauge_header.hpp>
#include <ulpgate/readers/gauge/links.hpp>

namespace ulpgate::stout {
namespace {

using Checksum = std::array<std::uint32_t, 2>;

// Many writers compute the header's plaquette in single precision, or before rounding the links to it.
constexpr double plaquette_tolerance = 1e-5;

template <class Visitor>
void for_each_site(const BinaryFile& file, const GaugeHeader& header, Visitor visit) {
  constexpr std::size_t block = 4096;
  for (std::size_t first = 0; first < header.lattice.sites(); first += block) {
    const std::size_t count = std::min(block, header.lattice.sites() - first);
    const std::string bytes =
        file.read(header.data_offset + first * header.site_bytes(), count * header.site_bytes(), "the links");
    for (std::size_t i = 0; i < count; ++i) visit(first + i, &bytes[i * header.site_bytes()]);
  }
}

// NERSC adds the words. MILC rotates each word by its index, and ILDG each site's CRC by the site's index.
Checksum checksum_of(const BinaryFile& file, const GaugeHeader& header, std::endian order) {
  Checksum sums{};
  const auto rotate_in = [&](std::uint32_t word, std::size_t index) {
    sums[0] ^= std::rotl(word, static_cast<int>(index % 29));
    sums[1] ^= std::rotl(word, static_cast<int>(index % 31));
  };
  const std::size_t words = header.site_bytes() / 4;
  for_each_site(file, header, [&](std::size_t site, const char* bytes) {
    if (header.format == GaugeFormat::ildg) {
      rotate_in(
          static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes), header.site_bytes())),
          site);
      return;
    }
    for (std::size_t i = 0; i < words; ++i) {
      const auto word = word_at<std::uint32_t>(bytes + 4 * i, order);
      header.format == GaugeFormat::nersc ? void(sums[0] += word) : rotate_in(word, site * words + i);
    }
  });
  return sums;
}

std::endian confirm_checksum(const BinaryFile& file, const GaugeHeader& header) {
  const std::endian order = header.byte_order.value_or(std::endian::big);
  if (!header.checksum) return order;
  const Checksum actual = checksum_of(file, header, order);
  if (actual == header.checksum) return order;
  if (!header.byte_order && checksum_of(file, header, std::endian::little) == header.checksum)
    return std::endian::little;
  const auto text = [&](const Checksum& sums) {
    return header.format == GaugeFormat::nersc ? fmt::format("{:08x}", sums[0])
                                               : fmt::format("{:08x} {:08x}", sums[0], sums[1]);
  };
  file.fail(fmt::format("is corrupt: its checksum is {}, and its links give {}", text(*header.checksum),
                        text(actual)));
}

Field read_links(const BinaryFile& file, const GaugeHeader& header, std::endian order) {
  Field field{header.lattice, std::vector<double>(header.lattice.sites() * directions * link_size)};
  for_each_site(file, header, [&](std::size_t site, const char* bytes) {
    for (std::size_t direction = 0; direction < directions; ++direction) {
      double* link = &field.links[(site * directions + direction) * link_size];
      for (std::size_t i = 0; i < 6 * header.rows; ++i, bytes += header.number_bytes) {
        link[i] = header.number_bytes == 4 ? std::bit_cast<float>(word_at<std::uint32_t>(bytes, order))
                                           : std::bit_cast<double>(word_at<std::uint64_t>(bytes, order));
        if (!(std::abs(link[i]) <= 2))
          file.fail(fmt::format("is corrupt: a link at site {} holds {}, which no SU(3) matrix does", site,
                                link[i]));
      }
      if (header.rows == 2) complete_link(link);
    }
  });
  return field;
}

}  // namespace

void require_memory(const Lattice& lattice, const std::string& source) {
  double needed = directions * link_size * sizeof(double);
  for (const std::size_t extent : lattice.extents) needed *= static_cast<double>(extent);
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (needed > memory) {
    throw InputError(source, fmt::format("needs {:.1f} GB as doubles, and this machine has {:.1f} GB",
                                         needed / 1e9, memory / 1e9));
  }
}

GaugeFile read_gauge(std::istream& stream, const std::string& name, const std::optional<Lattice>& extents) {
  const BinaryFile file(stream, name);
  const GaugeHeader header = read_gauge_header(file, extents);
  require_memory(header.lattice, name);

  GaugeFile result{read_links(file, header, confirm_checksum(file, header))};
  constexpr std::array formats{"NERSC", "ILDG", "MILC"};
  result.description =
      fmt::format("{}, {}-bit, {}", formats[static_cast<std::size_t>(header.format)], 8 * header.number_bytes,
                  header.checksum ? "checksum confirmed" : "no checksum");
  if (header.plaquette) {
    const double plaquette = mean_plaquette(result.field);
    if (std::abs(plaquette - header.plaquette->value) > header.plaquette->rounding + plaquette_tolerance) {
      file.fail(fmt::format("the header's plaquette is {}, and the links give {:.12g}",
                            header.plaquette->value, plaquette));
    }
    result.description += ", header plaquette confirmed";
  }
  return result;
}

GaugeFile read_gauge(const std::string& path, const std::optional<Lattice>& extents) {
  if (std::filesystem::is_directory(path)) throw InputError(path, "is a folder, and a file is needed");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError(path, std::strerror(errno));
  return read_gauge(stream, path, extents);
}

}  // namespace ulpgate::stout
