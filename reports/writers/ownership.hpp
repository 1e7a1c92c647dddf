// Which files ulpgate may replace, and when. An output folder may hold the user's own files too.
#pragma once

#include <filesystem>

#include <ulpgate/reports/record/files.hpp>

namespace ulpgate {

namespace file_name {
inline constexpr const char* report = "report.json";
inline constexpr const char* junit = "junit.xml";
inline constexpr const char* summary = "summary.md";
inline constexpr const char* page = "index.html";
inline constexpr const char* fingerprints = "fingerprints.bin";
inline constexpr const char* history = "history.html";
inline constexpr const char* accuracy_csv = "accuracy.csv";
inline constexpr const char* accuracy_tex = "accuracy.tex";
inline constexpr const char* figures = "figures";
inline constexpr const char* timings = "bench.json";
inline constexpr const char* previous_timings = "bench.json.previous";
inline constexpr const char* case_ending = ".case.json";
inline constexpr const char* cases = "cases";
inline constexpr const char* previous = "previous";
inline constexpr const char* rejected = "rejected";
}  // namespace file_name

/// Whether anything has this name, a dangling link included.
bool is_taken(const std::filesystem::path& path);

/// Whether it is a plain file that starts as ulpgate starts a file of that name. A link never is.
bool is_ours(const std::filesystem::path& file);

/// Throws InputError if the name is taken by something that is not ours.
void require_replaceable(const std::filesystem::path& file);

/// Keeps other runs out of a folder, which it makes if need be. Throws InputError if one is there already.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);

 private:
  OpenFile folder_;
};

}  // namespace ulpgate
