// Whole files in and out, with limits on their size and errors that name them.
#pragma once

#include <unistd.h>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace ulpgate {

/// The most that is read of each kind of file. docs/reference/file-formats.md states them.
namespace size_limit {
inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;
inline constexpr std::size_t toml = mebibyte;
inline constexpr std::size_t json = 256 * mebibyte;
inline constexpr std::size_t library = 2048 * mebibyte;
inline constexpr std::size_t array = 4096 * mebibyte;
}  // namespace size_limit

/// All of a file or a pipe. Throws InputError for anything else, and for more than `most_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes = size_limit::library);

/// Up to `bytes` from the start of a regular file, to tell what it is without reading it all.
std::string read_start(const std::filesystem::path& path, std::size_t bytes);

/// Writes all of `content` or nothing, and makes the folder if need be.
void write_file(const std::filesystem::path& path, std::string_view content);

void make_folder(const std::filesystem::path& folder);

/// A new, empty folder in the system's temporary one.
std::filesystem::path make_temporary_folder();

/// All that is not a folder, at any depth and in order, dangling links included. Links to folders are
/// followed, and each folder is visited once. Throws InputError for a folder that cannot be listed.
std::vector<std::filesystem::path> files_below(const std::filesystem::path& top,
                                               const std::vector<std::string>& folders_left_out = {});

/// Closes what `open` returned, unless that failed.
class OpenFile {
 public:
  explicit OpenFile(int descriptor) : descriptor_(descriptor) {}
  ~OpenFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace ulpgate
