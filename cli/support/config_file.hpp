// The ulpgate.toml of a job: the one that --config names, or else the current folder's.
#pragma once

#include <filesystem>

#include <ulpgate/cli/support/job.hpp>
#include <ulpgate/engine/files/config.hpp>

namespace ulpgate {

struct ConfigFile {
  /// Reads it only once, since it may be a pipe.
  explicit ConfigFile(const Job& job);

  /// The files that it names are relative to this.
  std::filesystem::path folder() const { return std::filesystem::path(path).parent_path(); }

  /// Empty if there is none.
  std::string path;
  std::string text;
  ConfiguredKernels listed;
  /// The options that choose the same configuration from any folder.
  std::string selector;
};

/// The same file from any folder. A link keeps its name, since a later build may point it elsewhere.
std::string from_anywhere(const std::filesystem::path& file);

}  // namespace ulpgate
