// `ulpgate report`: writes the pages of one stored report, or the history of many, and their figures.
#include <fmt/format.h>

#include <ulpgate/bench/compare.hpp>
#include <ulpgate/cli/support/command.hpp>
#include <ulpgate/core/error.hpp>
#include <ulpgate/reports/record/files.hpp>
#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/writers/folder.hpp>
#include <ulpgate/reports/writers/ownership.hpp>
#include <ulpgate/reports/writers/streams.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {
namespace {

namespace fs = std::filesystem;

class ReportCommand {
 public:
  std::vector<Option> options() {
    return {{"records", &paths_, "",
             "report.json and bench.json files, or folders that hold them at any depth", true},
            {"--out", &out_, "DIR",
             "Where the pages go (default: beside one report, or the current folder for a history)"},
            {"--figures", &with_figures_, "", "Also write accuracy.csv, accuracy.tex and figures/*.svg"}};
  }

  int run(Context&) {
    for (const std::string& path : paths_)
      fs::is_directory(path) ? read_folder(path) : read(path, read_file(path, size_limit::json));
    if (reports_.empty() && timings_.empty())
      throw InputError(paths_[0], "holds no report.json or bench.json");
    if (with_figures_ && reports_.empty())
      throw InputError(paths_[0], "holds no report.json, which --figures needs");
    const bool has_history = reports_.size() > 1 || !timings_.empty();
    const fs::path history = fs::path(out_) / file_name::history;
    if (has_history) require_replaceable(history);
    const fs::path folder =
        out_.empty() && reports_.size() == 1 ? report_file_.parent_path() : fs::path(out_);
    if (reports_.size() == 1) write_the_pages(folder);
    if (with_figures_) {
      const std::size_t plots = write_figures(reports_, origins_, folder);
      print_output(fmt::format("wrote {}, accuracy.tex and {} in figures/\n",
                               printable((folder / file_name::accuracy_csv).string()),
                               counted(plots, "plot")));
    }
    if (has_history) {
      write_file(history, history_page(reports_, timings_));
      print_output(fmt::format("wrote {} from {}\n", printable(history.string()),
                               counted(reports_.size() + timings_.size(), "record")));
    }
    return 0;
  }

 private:
  static bool has_key(const std::string& text, const std::string& key) {
    return text.find('"' + key + '"') != std::string::npos;
  }
  static bool looks_like_report(const std::string& text) {
    return has_key(text, "verdict") && has_key(text, "seed") && has_key(text, "results");
  }

  void write_the_pages(const fs::path& folder) const {
    const FolderLock lock(folder);
    const fs::path resident = folder / file_name::report;
    if (is_ours(resident) && read_file(resident, size_limit::json) != report_text_)
      throw InputError(resident, "is of another run, whose pages would be replaced; choose another --out");
    write_pages(reports_[0], folder);
    print_output(fmt::format("{}wrote {}, junit.xml and summary.md\n", terminal_report(reports_[0]),
                             printable((folder / file_name::page).string())));
  }

  // A folder may hold any other JSON. Only a record of ours that is damaged stops the command.
  void read_folder(const fs::path& folder) {
    for (const fs::path& file :
         files_below(folder, {file_name::previous, file_name::rejected, file_name::cases})) {
      std::error_code dangling;
      if (file.extension() != ".json" || !fs::is_regular_file(file, dangling)) continue;
      try {
        const std::string text = read_file(file, size_limit::json);
        const bool has_our_name =
            file.filename() == file_name::report || file.filename() == file_name::timings;
        if (has_our_name || has_key(text, "benchmarks") || looks_like_report(text)) read(file, text);
      } catch (const InputError& error) {
        if (is_ours(file)) throw;
        print_output(fmt::format("skipped {}\n", printable(error.what())));
      }
    }
  }

  void read(const fs::path& file, const std::string& text) {
    if (has_key(text, "benchmarks") && !looks_like_report(text)) {
      Timings timings = parse_timings(text, file);
      if (timings.all.empty() && !is_ours(file)) throw InputError(file, "holds no timing");
      timings_.push_back(std::move(timings));
    } else {
      reports_.push_back(read_report(file));
      const bool has_our_name = file.filename() == file_name::report && file.has_parent_path();
      origins_.push_back(has_our_name ? file.parent_path() : file);
      report_file_ = file;
      report_text_ = text;
    }
  }

  std::vector<std::string> paths_;
  std::string out_;
  bool with_figures_ = false;
  std::vector<Report> reports_;
  /// For each report, its folder or its file.
  std::vector<std::string> origins_;
  std::vector<Timings> timings_;
  /// Of the report that was read last.
  fs::path report_file_;
  std::string report_text_;
};

}  // namespace

Command report_command() {
  return make_command<ReportCommand>("report", "Write the pages of one record, or the history of many",
                                     "report records --out site");
}

}  // namespace ulpgate
