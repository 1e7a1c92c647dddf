// Reads a text file's bytes and gunzips them, and refuses a binary or oversized one early.
#include <ulpgate/readers/text_file.hpp>

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>

#include <ulpgate/core/error.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t largest_text = std::size_t{1} << 32U;
constexpr std::size_t chunk_size = std::size_t{1} << 18U;
constexpr std::string_view gzip_magic = "\x1f\x8b";

void require_size(const std::string& path, std::uintmax_t bytes, const std::string& when = "") {
  if (bytes > largest_text) throw InputError(path, "is larger than the limit of 4 GiB" + when);
}

std::string read_bytes(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw InputError(path, std::strerror(errno));
  if (std::filesystem::is_regular_file(path)) require_size(path, std::filesystem::file_size(path));
  std::string bytes;
  std::string chunk(chunk_size, '\0');
  while (const std::size_t got = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    require_size(path, bytes.size() + got);
    bytes.append(chunk, 0, got);
    if (!bytes.starts_with(gzip_magic)) require_text(path, {chunk.data(), got});
  }
  if (std::ferror(file.get()) != 0) throw InputError(path, std::strerror(errno));
  return bytes;
}

enum class Checksums { skipped, checked };

// Not gzread: whether that reports a stream without its end marker depends on zlib's version.
void inflate_members(const std::string& path, std::string_view packed, Checksums checksums,
                     const std::function<void(std::string_view)>& take) {
  constexpr int gzip_only = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, gzip_only) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> release(&stream, inflateEnd);
  inflateValidate(&stream, checksums == Checksums::checked ? 1 : 0);
  std::string chunk(chunk_size, '\0');
  while (true) {
    const auto offered = static_cast<uInt>(std::min(packed.size(), chunk_size));
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk_size;
    const int status = inflate(&stream, Z_NO_FLUSH);
    packed.remove_prefix(offered - stream.avail_in);
    if (status == Z_BUF_ERROR) throw InputError(path, "unexpected end of the gzip stream; it is truncated");
    if (status != Z_OK && status != Z_STREAM_END)
      throw InputError(path,
                       std::string("is a damaged gzip file: ") + (stream.msg ? stream.msg : zError(status)));
    take({chunk.data(), chunk_size - stream.avail_out});
    if (status != Z_STREAM_END) continue;
    if (packed.empty()) return;
    // A lone first byte of the magic number is a further member that was cut short.
    if (!gzip_magic.starts_with(packed.substr(0, gzip_magic.size())))
      throw InputError(
          path, "has trailing garbage: " + std::to_string(packed.size()) + " bytes follow the gzip stream");
    inflateReset(&stream);
  }
}

}  // namespace

void require_text(const std::string& name, std::string_view content) {
  if (content.find('\0') != std::string_view::npos) {
    throw InputError(
        name, "is not plain text: it holds zero bytes, as UTF-16 and binary files do; save it as UTF-8");
  }
}

std::string read_stored_text(const std::string& path) {
  std::string stored = read_bytes(path);
  if (!stored.starts_with(gzip_magic)) return stored;
  // A first pass keeps nothing, so that a small file cannot take gigabytes before it is refused.
  std::size_t size = 0;
  inflate_members(path, stored, Checksums::skipped, [&](std::string_view part) {
    require_text(path, part);
    size += part.size();
    require_size(path, size, " once it is gunzipped");
  });
  std::string text;
  text.reserve(size);
  inflate_members(path, stored, Checksums::checked, [&](std::string_view part) { text += part; });
  return text;
}

}  // namespace ulpgate
