// Names the case files, writes a run's files together or not at all, and reads them back.
#include <ulpgate/reports/writers/folder.hpp>

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <set>

#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/json.hpp>
#include <ulpgate/reports/record/message.hpp>
#include <ulpgate/reports/record/shortage.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/writers/figures.hpp>
#include <ulpgate/reports/writers/ownership.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

// Files that are written together. Unless all succeed, those already written are removed again.
class FileSet {
 public:
  void add(fs::path file, std::string content) { files_.emplace_back(std::move(file), std::move(content)); }

  void add_pages(const Report& report, const fs::path& folder) {
    add(folder / file_name::junit, junit_xml(report));
    add(folder / file_name::summary, markdown_summary(report));
    add(folder / file_name::page, html_report(report));
  }

  void write() const {
    for (const auto& [file, content] : files_) require_replaceable(file);
    try {
      for (const auto& [file, content] : files_) write_file(file, content);
    } catch (const std::exception&) {
      std::error_code ignored;
      for (const auto& [file, content] : files_) fs::remove(file, ignored);
      throw;
    }
  }

 private:
  std::vector<std::pair<fs::path, std::string>> files_;
};

std::string case_text(const SavedCase& saved) { return to_text(encode(saved)) + '\n'; }

bool is_whole(const Profile& profile) {
  const bool has_places = profile.signed_error.empty() || profile.signed_error.size() == Profile::places;
  return profile.worst_error.size() == Profile::bins && profile.budget.size() == Profile::bins &&
         has_places && profile.lost.size() == profile.signed_error.size() &&
         profile.signed_budget.size() == profile.signed_error.size() && profile.low > 0 &&
         profile.low < profile.high && std::isfinite(profile.high) && std::isfinite(profile.most);
}

bool are_whole(const std::vector<UlpErrors>& list) {
  constexpr int most_bins = 2048;
  const auto is_in_range = [](int number) { return number >= 0 && number < most_bins; };
  return std::ranges::all_of(list, [&](const UlpErrors& errors) {
    return errors.bins.size() == errors.counts.size() && std::ranges::all_of(errors.bins, is_in_range) &&
           std::ranges::all_of(errors.sums, is_in_range, &UlpErrors::Sums::window);
  });
}

void check_shape(const Report& report, const std::string& source) {
  for (const Result& result : report.results) {
    const auto is_square = [](const ErrorMap& map) { return map.cells.size() == map.side() * map.side(); };
    if (!std::ranges::all_of(result.profiles, is_whole) || !std::ranges::all_of(result.maps, is_square))
      throw InputError(source, fmt::format("a profile of {} is damaged", title_of(result)));
    if (!are_whole(result.errors) || !std::ranges::all_of(result.regions, are_whole, &RegionResult::errors))
      throw InputError(source, fmt::format("a histogram of {} is damaged", title_of(result)));
  }
}

// A cause's best case is most often a copy of one of its findings, and then shares that one's file.
const Finding* original_of(const Finding& copy, const Result& result) {
  for (const std::vector<Finding>* list : {&result.findings, &result.clues}) {
    for (const Finding& other : *list) {
      if (&other == &copy) return nullptr;
      if (std::tie(other.kind, other.region, other.call, other.input, other.detail) ==
          std::tie(copy.kind, copy.region, copy.call, copy.input, copy.detail))
        return &other;
    }
  }
  return nullptr;
}

// Release 0.1.0 split a finding's failures by the version of the sweep that had added their calls.
void join_shares(Json& finding, const std::string& source) {
  constexpr int version_of_found_cutoffs = 3;
  Share common;
  Share at_found_cutoffs;
  for (const Json& stored : finding["shares"]) {
    const auto share = decode<Share>(stored, source);
    const bool is_found = stored.contains("since") && stored["since"] == version_of_found_cutoffs;
    merge_into(is_found ? at_found_cutoffs : common, share);
  }
  finding["common"] = encode(common);
  finding["at_found_cutoffs"] = encode(at_found_cutoffs);
}

// Gives a stored report the keys that this release reads. `source` names it in messages.
Json migrated_report(Json report, const std::string& source) {
  for (Json& result : report["results"]) {
    if (!result.contains("findings")) continue;
    for (Json& finding : result["findings"]) {
      if (finding.contains("shares")) join_shares(finding, source);
    }
  }
  return report;
}

}  // namespace

void name_cases(Report& report, const std::string& program, const fs::path& folder) {
  std::set<std::string> taken;
  for (Result& result : report.results) {
    for_each_case(result, [&](Finding& finding) {
      if (finding.saved.operation.empty()) return;
      if (const Finding* original = original_of(finding, result)) {
        finding.case_ = original->case_;
        return;
      }
      const std::string stem = fmt::format("{}/{}-{}-{}-{}-{}", file_name::cases, slug(result.operation),
                                           name_of(result.number_format), slug(result.backend),
                                           slug(finding.kind), slug(finding.region));
      finding.case_ = stem + file_name::case_ending;
      for (int copy = 2; is_taken(folder / finding.case_) || !taken.insert(finding.case_).second; ++copy)
        finding.case_ = fmt::format("{}-{}{}", stem, copy, file_name::case_ending);
    });
  }
  point_replays_at(report, program, "");
}

void point_replays_at(Report& report, const std::string& program, const fs::path& folder) {
  for (Result& result : report.results) {
    for_each_case(result, [&](Finding& finding) {
      if (finding.case_.empty() || program.empty()) return;
      finding.replay = fmt::format("{} replay {} {}", shell_word(program),
                                   shell_word((folder / finding.case_).string()), result.selector);
    });
  }
}

void write_case(const SavedCase& saved, const fs::path& file) {
  require_replaceable(file);
  write_file(file, case_text(saved));
}

void write_pages(const Report& report, const fs::path& folder) {
  FileSet files;
  files.add_pages(report, folder);
  files.write();
}

std::size_t write_figures(const std::vector<Report>& reports, const std::vector<std::string>& origins,
                          const fs::path& folder) {
  make_folder(folder / file_name::figures);
  FileSet files;
  std::size_t plots = 0;
  for (FigureFile& file : figure_files(reports, origins)) {
    plots += file.path.ends_with(".svg") ? 1 : 0;
    files.add(folder / file.path, std::move(file.content));
  }
  files.write();
  return plots;
}

void write_run(const Run& run, const fs::path& folder) {
  make_folder(folder / file_name::cases);
  FileSet files;
  std::set<std::string> cases{""};
  for (const Result& result : run.report.results) {
    for_each_case(result, [&](const Finding& finding) {
      if (cases.insert(finding.case_).second) files.add(folder / finding.case_, case_text(finding.saved));
    });
  }
  if (run.report.shards > 1) {
    std::string bytes;
    for (const auto& [key, fingerprints] : run.fingerprints)
      bytes += to_message(key) + to_message(fingerprints);
    files.add(folder / file_name::fingerprints, std::move(bytes));
  }
  files.add_pages(run.report, folder);
  files.add(folder / file_name::report, to_text(encode(run.report), -1) + '\n');
  files.write();
}

std::optional<fs::path> write_run_aside(Run& run, const std::string& program) {
  try {
    const fs::path folder = make_temporary_folder();
    name_cases(run.report, program, folder);
    write_run(run, folder);
    return folder;
  } catch (const std::runtime_error& error) {
    for (Result& result : run.report.results) {
      for_each_case(result, [](Finding& finding) { finding.case_ = finding.replay = ""; });
    }
    run.report.notes.push_back("the cases were not saved: " + message_of(error));
    return {};
  }
}

Report read_report(const fs::path& path) {
  const fs::path file = fs::is_directory(path) ? path / file_name::report : path;
  auto report =
      decode<Report>(migrated_report(read_record(file, "results", "a report.json of ulpgate"), file), file);
  check_shape(report, file);
  return report;
}

SavedCase read_case(const fs::path& path) {
  return decode<SavedCase>(read_record(path, "inputs", "a case file"), path);
}

Run read_shard(const fs::path& folder) {
  if (!fs::is_directory(folder)) throw InputError(folder, "is not a folder; give each shard's --out folder");
  Run run{read_report(folder)};
  if (run.report.shards == 1) throw InputError(folder, "holds a whole run, and not a shard");
  const std::string content = read_file(folder / file_name::fingerprints);
  blaming_input(folder / file_name::fingerprints, [&] {
    for (std::string_view bytes = content; !bytes.empty();) {
      std::string key;
      consume_bytes(bytes, key);
      consume_bytes(bytes, run.fingerprints[key]);
    }
  });
  for (Result& result : run.report.results) {
    for_each_case(result, [&](Finding& finding) { finding.saved = read_case(folder / finding.case_); });
  }
  return run;
}

}  // namespace ulpgate
