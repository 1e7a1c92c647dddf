// Moves the last run to previous/, and keeps a run that did not pass from replacing its baseline.
#include <ulpgate/reports/writers/output_folder.hpp>

#include <fmt/format.h>
#include <fnmatch.h>

#include <set>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reports/writers/folder.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

constexpr std::array pages{file_name::junit, file_name::summary, file_name::page};

// Whether `named` leads, through any links, to the entry `file`. A hard link elsewhere is a copy of its own.
bool leads_to(const fs::path& named, const fs::path& file) {
  std::error_code error;
  const fs::path target = fs::canonical(named, error);
  return !error && target.filename() == file.filename() &&
         fs::equivalent(target.parent_path(), file.parent_path(), error);
}

// A report that is missing, damaged or the user's counts as one that lists nothing and did not pass.
Report report_in(const fs::path& place) {
  try {
    return is_ours(place / file_name::report) ? read_report(place) : Report();
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

fs::path worst_case_file(const fs::path& folder, std::size_t result) {
  return folder / file_name::cases / fmt::format("worst-{}{}", result + 1, file_name::case_ending);
}

OutputFolder::OutputFolder(fs::path folder, Inputs inputs)
    : folder_(std::move(folder)), inputs_(std::move(inputs)), lock_(folder_) {
  keeps_baseline_ = holds_baseline(folder_);
  const bool baseline_was_rejected = !keeps_baseline_ && holds_baseline(folder_ / file_name::rejected);
  if (!baseline_was_rejected) remove_run(folder_ / file_name::rejected);

  if (keeps_baseline_) {
    for (const char* page : pages) {
      if (is_ours(folder_ / page)) fs::remove(folder_ / page);
    }
  } else if (holds_baseline(folder_ / file_name::previous) && report_in(folder_).verdict != Status::pass) {
    remove_run(folder_);
  } else {
    retire_run();
  }

  // Only now, so that a refusal leaves no old verdict behind either.
  if (baseline_was_rejected)
    throw InputError(inputs_.baseline, "is a run that did not pass; to accept it, copy it out of --out");
  require_replaceable(folder_ / file_name::report);
  for (const char* page : pages) require_replaceable(folder_ / page);
  if (!fs::is_directory(folder_ / file_name::cases)) require_replaceable(folder_ / file_name::cases);
}

bool OutputFolder::holds_baseline(const fs::path& place) const {
  const fs::path& named = inputs_.baseline;
  return leads_to(named, place / file_name::report) ||
         (!named.empty() && leads_to(named / file_name::report, place / file_name::report));
}

// Relative to `place`, and report.json first: once that is gone, what is left passes for no run.
std::vector<fs::path> OutputFolder::files_of_run(const fs::path& place) const {
  if (place != folder_ && !fs::is_directory(fs::symlink_status(place))) return {};
  std::vector<fs::path> files{file_name::report, file_name::fingerprints};
  files.insert(files.end(), pages.begin(), pages.end());

  // A case that the report does not list is one that the user keeps there.
  std::set<fs::path> cases;
  for (const Result& result : report_in(place).results) {
    for_each_case(result, [&](const Finding& finding) { cases.insert(finding.case_); });
  }
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(place / file_name::cases, absent)) {
    const fs::path file = file_name::cases / entry.path().filename();
    const bool is_worst_case = fnmatch("worst-*[0-9].case.json", file.filename().c_str(), 0) == 0;
    if ((cases.contains(file) || is_worst_case) && !leads_to(inputs_.replayed_case, entry.path()))
      files.push_back(file);
  }
  std::erase_if(files, [&](const fs::path& file) { return !is_ours(place / file); });
  return files;
}

void OutputFolder::remove_run(const fs::path& place) const {
  for (const fs::path& file : files_of_run(place)) fs::remove(place / file);
}

void OutputFolder::retire_run() const {
  const std::vector<fs::path> files = files_of_run(folder_);
  if (files.empty()) return;
  const fs::path previous = folder_ / file_name::previous;
  remove_run(previous);
  for (const fs::path& file : files) {
    // The old files must go even where the user's are in their way, or a full disk has no room for a folder.
    std::error_code error;
    const bool has_room = !fs::is_symlink(previous) && !is_taken(previous / file);
    if (has_room) fs::create_directories((previous / file).parent_path(), error);
    if (has_room) fs::rename(folder_ / file, previous / file, error);
    if (!has_room || error) fs::remove(folder_ / file);
  }
}

fs::path OutputFolder::place_for(Status verdict) const {
  return keeps_baseline_ && verdict != Status::pass ? folder_ / file_name::rejected : folder_;
}

void OutputFolder::write(Run& run, const std::string& program) const {
  Report& report = run.report;
  const fs::path place = place_for(report.verdict);
  const bool is_rejected = place != folder_;
  if (is_rejected) {
    report.notes.insert(report.notes.begin(),
                        "report.json is the baseline and stays as it was; this run's is in rejected/");
  } else if (keeps_baseline_) {
    retire_run();
  }
  name_cases(report, program, place);
  write_run(run, place);
  if (!is_rejected) return;
  // A CI system looks for the pages in the usual place.
  Report shown = report;
  point_replays_at(shown, program, file_name::rejected);
  write_pages(shown, folder_);
}

}  // namespace ulpgate
