// Reads without waiting on a pipe or a device that never ends, and writes through a rename.
#include <ulpgate/reports/record/files.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <set>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reports/record/shortage.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t chunk_bytes = 65'536;
constexpr int milliseconds_for_a_writer = 1000;

class InputFile {
 public:
  // Without O_NONBLOCK, opening a named pipe waits for a writer that may never come.
  explicit InputFile(const fs::path& path)
      : path_(path), file_(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (file_.descriptor() < 0 || fstat(file_.descriptor(), &facts_) != 0) throw_file_error(path, errno);
    if (S_ISDIR(facts_.st_mode)) throw InputError(path, "is a folder, and a file is needed");
  }

  bool is_regular() const { return S_ISREG(facts_.st_mode); }
  bool is_pipe() const { return S_ISFIFO(facts_.st_mode); }
  bool is_null_device() const {
    struct stat null {};
    return S_ISCHR(facts_.st_mode) && stat("/dev/null", &null) == 0 && null.st_rdev == facts_.st_rdev;
  }
  std::size_t size() const { return static_cast<std::size_t>(facts_.st_size); }

  // After this, a read waits for a pipe's writer if there is one, and otherwise finds the end.
  void await_writer() const {
    pollfd link{file_.descriptor(), POLLIN, 0};
    poll(&link, 1, milliseconds_for_a_writer);
    fcntl(file_.descriptor(), F_SETFL, O_RDONLY);
  }

  std::string read_up_to(std::size_t bytes) const {
    try {
      std::string content;
      content.reserve(std::min(bytes, size()));
      std::array<char, chunk_bytes> chunk;
      while (content.size() < bytes) {
        const std::size_t wanted = std::min(chunk.size(), bytes - content.size());
        const ssize_t got = TEMP_FAILURE_RETRY(read(file_.descriptor(), chunk.data(), wanted));
        if (got < 0) throw_file_error(path_, errno);
        if (got == 0) break;
        content.append(chunk.data(), static_cast<std::size_t>(got));
      }
      return content;
    } catch (const std::bad_alloc&) {
      throw_file_error(path_, ENOMEM);
    }
  }

 private:
  const fs::path& path_;
  OpenFile file_;
  struct stat facts_ {};
};

}  // namespace

std::string read_file(const fs::path& path, std::size_t most_bytes) {
  const auto check_size = [&](std::size_t bytes) {
    if (bytes <= most_bytes) return;
    throw InputError(path, fmt::format("is larger than the limit of {} MiB for such a file",
                                       most_bytes / size_limit::mebibyte));
  };
  const InputFile file(path);
  if (file.is_null_device()) return "";
  if (!file.is_regular() && !file.is_pipe()) throw InputError(path, "is a device, and a file is needed");
  check_size(file.size());
  if (file.is_pipe()) file.await_writer();
  std::string content = file.read_up_to(most_bytes + 1);
  check_size(content.size());
  // An empty configuration is valid, so a writer that failed would go unnoticed.
  if (file.is_pipe() && content.empty()) throw InputError(path, "is a pipe, and nothing was written to it");
  return content;
}

std::string read_start(const fs::path& path, std::size_t bytes) {
  const InputFile file(path);
  if (!file.is_regular()) throw InputError(path, "is a pipe or a device, and a file is needed");
  return file.read_up_to(bytes);
}

void write_file(const fs::path& path, std::string_view content) {
  if (path.has_parent_path()) make_folder(path.parent_path());
  const std::string subject = path.string() + ": cannot write";

  // Mode x refuses a name that is taken, whether by the user or by another run.
  std::string partial;
  std::FILE* stream = nullptr;
  for (int attempt = 1; stream == nullptr; ++attempt) {
    partial = fmt::format("{}.partial-{}", path.string(), attempt);
    stream = std::fopen(partial.c_str(), "wxe");
    if (stream == nullptr && errno != EEXIST) throw_file_error(subject, errno);
  }
  const bool is_whole = content.empty() || std::fwrite(content.data(), content.size(), 1, stream) == 1;
  if (std::fclose(stream) == 0 && is_whole && std::rename(partial.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  std::remove(partial.c_str());
  throw_file_error(subject, cause);
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw_file_error(folder.string() + ": cannot make the folder", error.value());
}

fs::path make_temporary_folder() {
  std::error_code error;
  std::string path = fs::temp_directory_path(error) / "ulpgate-XXXXXX";
  if (error) throw_file_error("the temporary folder that TMPDIR names", error.value());
  if (mkdtemp(path.data()) == nullptr) throw_file_error(path, errno);
  return path;
}

std::vector<fs::path> files_below(const fs::path& top, const std::vector<std::string>& folders_left_out) {
  std::vector<fs::path> files;
  std::set<fs::path> visited;
  // The least path is taken first, so a folder with two names gets the same one on every run.
  for (std::set<fs::path> waiting{top}; !waiting.empty();) {
    const fs::path folder = waiting.extract(waiting.begin()).value();
    std::error_code error;
    const fs::directory_iterator entries(folder, error);
    if (error) throw_file_error(folder.string() + ": cannot list the folder", error.value());
    if (!visited.insert(fs::canonical(folder)).second) continue;
    for (const fs::directory_entry& entry : entries) {
      if (!entry.is_directory(error)) {
        files.push_back(entry.path());
      } else if (std::ranges::count(folders_left_out, entry.path().filename().string()) == 0) {
        waiting.insert(entry.path());
      }
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace ulpgate
