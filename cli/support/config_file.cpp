// Finds and reads the file, and words the options with which a replay finds it again.
#include <ulpgate/cli/support/config_file.hpp>

#include <fmt/format.h>

#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/writers/ownership.hpp>

namespace ulpgate {

ConfigFile::ConfigFile(const Job& job) : path(job.config) {
  // A dangling link counts, so that reading it fails and says so.
  if (path.empty() && is_taken("ulpgate.toml")) path = "ulpgate.toml";
  if (!path.empty()) text = read_file(path, size_limit::toml);
  listed = read_kernels(text, path);
  // With no file, the folder that the command is run in must not lend its own.
  selector = "--config " + shell_word(path.empty() ? "/dev/null" : from_anywhere(path));
  if (job.budget) selector += fmt::format(" --budget {}", *job.budget);
  // A case file names no code to run, so the command must.
  if (!job.reference.empty())
    selector += " --reference " + shell_word(std::filesystem::absolute(job.reference).string());
  if (!job.cflags.empty()) selector += " --cflags=" + shell_word(job.cflags);
}

std::string from_anywhere(const std::filesystem::path& file) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(file).parent_path()) / file.filename();
}

}  // namespace ulpgate
