// The folder that --out names, from the start of a run to its end. Throughout:
// - no other run writes there, and no page of an earlier run can pass for this one's;
// - only files that ulpgate wrote are moved or removed, and never the case that the run replays;
// - a baseline that lies there is replaced only by a run that passed.
#pragma once

#include <filesystem>

#include <ulpgate/reports/verdict/merge.hpp>
#include <ulpgate/reports/writers/ownership.hpp>

namespace ulpgate {

class OutputFolder {
 public:
  /// What the run reads, which may lie in the folder. Either may be empty.
  struct Inputs {
    std::filesystem::path baseline;
    std::filesystem::path replayed_case;
  };

  /// Moves the last run to previous/. Throws InputError if a file of the user's is in the way.
  explicit OutputFolder(std::filesystem::path folder, Inputs inputs = {});

  /// Where a run with this verdict goes: the folder itself, or rejected/ if it would replace its baseline.
  std::filesystem::path place_for(Status verdict) const;
  /// Names the cases and writes the run. `program` starts the stored replay commands.
  void write(Run& run, const std::string& program) const;

 private:
  bool holds_baseline(const std::filesystem::path& place) const;
  std::vector<std::filesystem::path> files_of_run(const std::filesystem::path& place) const;
  void remove_run(const std::filesystem::path& place) const;
  void retire_run() const;

  std::filesystem::path folder_;
  Inputs inputs_;
  FolderLock lock_;
  bool keeps_baseline_ = false;
};

/// Where `hunt` keeps the worst case of a result, counted from 0.
std::filesystem::path worst_case_file(const std::filesystem::path& folder, std::size_t result);

}  // namespace ulpgate
