// Knows ulpgate's files by how they begin, and locks a folder for one run.
#include <ulpgate/reports/writers/ownership.hpp>

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reports/record/message.hpp>
#include <ulpgate/reports/record/shortage.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t telling_bytes = 512;

// Shell patterns for a file's name, and for how every release has started such a file. The layout counts:
// a record that another tool has rewritten is the user's.
struct Telltale {
  const char* name;
  const char* start;
};
constexpr std::array<Telltale, 11> telltales{{
    {file_name::report, R"({"format":?,"verdict":"*)"},
    {file_name::junit, "<?xml version=\"1.0\"?>\n<testsuites name=\"ulpgate\" tests=*"},
    {file_name::summary, "## ulpgate: *judged with seed*"},
    {file_name::page, "<!DOCTYPE html>\n<html lang=\"en\"><head>*<title>ulpgate: [!h]*"},
    {file_name::history, "<!DOCTYPE html>\n<html lang=\"en\"><head>*<title>ulpgate: history</title>*"},
    {file_name::timings, "{\n \"format\": ?,\n \"context\": *"},
    {file_name::previous_timings, "{\n \"format\": ?,\n \"context\": *"},
    {file_name::accuracy_csv,
     "operation,format,backend,region,cases,max_ulps,rms_ulps,p99_ulps,not_finite,output,values,bias_"
     "ulps\n*"},
    {file_name::accuracy_tex, "% Errors in ulps, from ulpgate.\n*"},
    {"*.svg", R"(<svg xmlns="http://www.w3.org/2000/svg" class="ulpgate" *)"},
    {"*.case.json", "{\n \"format\": ?,\n \"operation\": *"},
}};

// They start with the length of an operation's key, and then the key, as in "stout.exp/f32".
bool starts_as_fingerprints(std::string_view start) {
  try {
    return from_message<std::string>(start).find('/') != std::string::npos;
  } catch (const InputError&) {
    return false;
  }
}

int open_folder(const fs::path& folder) {
  make_folder(folder);
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) throw_file_error(folder, errno);
  return descriptor;
}

}  // namespace

bool is_taken(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

bool is_ours(const fs::path& file) {
  if (!fs::is_regular_file(fs::symlink_status(file))) return false;
  const std::string start = read_start(file, telling_bytes);
  if (file.filename() == file_name::fingerprints) return starts_as_fingerprints(start);
  return std::ranges::any_of(telltales, [&](const Telltale& telltale) {
    return fnmatch(telltale.name, file.filename().c_str(), 0) == 0 &&
           fnmatch(telltale.start, start.c_str(), 0) == 0;
  });
}

void require_replaceable(const fs::path& file) {
  if (is_taken(file) && !is_ours(file))
    throw InputError(file, "ulpgate did not write this, and will not replace it; move it, or change --out");
}

// The lock is on the folder itself, so it leaves no file behind, and ends with the process however that ends.
FolderLock::FolderLock(const fs::path& folder) : folder_(open_folder(folder.empty() ? "." : folder)) {
  // Some network file systems have no locks, and a run must still work there.
  if (flock(folder_.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError(folder.empty() ? "." : folder, "another run is writing here; give each its own folder");
}

}  // namespace ulpgate
