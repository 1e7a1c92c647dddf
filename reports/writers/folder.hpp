// A run as files. None of these functions replaces a file that ulpgate did not write.
#pragma once

#include <filesystem>
#include <optional>

#include <ulpgate/reports/verdict/merge.hpp>

namespace ulpgate {

/// Gives each finding's case a name that is free in `folder`, and words its replay command as if run there.
void name_cases(Report& report, const std::string& program, const std::filesystem::path& folder);
/// Makes the replay commands look for their cases in `folder`. With no `program` there are none.
void point_replays_at(Report& report, const std::string& program, const std::filesystem::path& folder);
void write_case(const SavedCase& saved, const std::filesystem::path& file);

/// For a run that was given no folder: writes it to a new temporary one, and returns that. If that cannot be
/// done, a note says why, and no finding names a case.
std::optional<std::filesystem::path> write_run_aside(Run& run, const std::string& program);

/// Writes all of a run's files, report.json last. If one cannot be written, none is left.
void write_run(const Run& run, const std::filesystem::path& folder);
/// Writes junit.xml, summary.md and index.html, or none of them.
void write_pages(const Report& report, const std::filesystem::path& folder);
/// Writes all of `figure_files`, or none. Returns how many are plots.
std::size_t write_figures(const std::vector<Report>& reports, const std::vector<std::string>& origins,
                          const std::filesystem::path& folder);

/// `path` is a report.json, or a folder that has one.
Report read_report(const std::filesystem::path& path);
/// With its cases and fingerprints.
Run read_shard(const std::filesystem::path& folder);
SavedCase read_case(const std::filesystem::path& path);

}  // namespace ulpgate
