// summary.md: the verdict and a few lines of each kind, with the user's text in code spans.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {
namespace {

constexpr std::size_t most_lines = 12;
constexpr std::size_t most_span_bytes = 300;

// Only a code span also stops links, mentions and emoji. In a table, a bar still needs its backslash.
std::string code(std::string_view text, bool in_table = false) {
  std::string content;
  std::size_t longest_run = 0;
  std::size_t run = 0;
  for (const char c : printable(text.substr(0, most_span_bytes))) {
    run = c == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
    content += c == '|' && in_table ? std::string("\\|") : std::string(1, c);
  }
  return fmt::format("{0}{1}{2}{1}{0}", std::string(longest_run + 1, '`'),
                     longest_run > 0 || content.ends_with('\\') ? " " : "", content);
}

std::string section(const std::string& heading, std::vector<std::string> lines) {
  if (lines.empty()) return "";
  const std::size_t more = lines.size() - std::min(lines.size(), most_lines);
  lines.resize(lines.size() - more);
  return fmt::format("\n{}\n{}\n{}", heading, fmt::join(lines, "\n"),
                     more > 0 ? fmt::format("\nAnd {} more in index.html.\n", more) : "");
}

std::string row_of(const Result& result) {
  const std::vector<Cause> causes = causes_of(result);
  std::string cause = causes.empty() ? result.reason : causes[0].sentence;
  if (causes.size() > 1) cause += fmt::format(", and {} more", causes.size() - 1);
  return fmt::format("| {} | {} | {} | {} |", code(title_of(result), true), status_text(result),
                     worst_error_of(result), code(cause, true));
}

}  // namespace

std::string markdown_summary(const Report& report) {
  std::uint64_t cases = 0;
  std::vector<std::string> rows;
  std::set<std::string> not_run;
  std::vector<std::string> sweeps;
  for (const Result& result : report.results) {
    cases += result.cases;
    for (const std::string& remark : remarks_on(result))
      sweeps.push_back(fmt::format("- {}: {}", code(title_of(result)), code(remark)));
    if (result.status == Status::not_run) {
      not_run.insert(fmt::format("- {}: {}", code(result.backend), code(result.reason)));
    } else if (result.status != Status::pass || !result.findings.empty()) {
      rows.push_back(row_of(result));
    }
  }
  std::vector<std::string> causes;
  for (const auto& [result, cause] : open_causes(report))
    causes.push_back(fmt::format("- {}: {}", code(title_of(*result)), code(headline_of(cause))));
  std::vector<std::string> ranges;
  for (const SafeRange& range : report.safe_ranges)
    ranges.push_back(fmt::format("- {}: {}", code(range.subject), code(describe(range))));
  std::vector<std::string> changes;
  for (const Change& change : report.changes) {
    changes.push_back(
        fmt::format("- {}: {} {}", name_of(change.trend), code(change.subject), code(change.detail)));
  }
  std::vector<std::string> remarks;
  for (const std::string& note : report.notes) remarks.push_back("- " + code(note));
  for (const std::string& change : report.configuration) remarks.push_back("- " + code(change));
  for (const Waiver& waiver : report.waivers) remarks.push_back("- waived: " + code(describe(waiver)));
  if (!report.baseline.empty() && changes.empty()) changes.emplace_back("- nothing changed");

  return fmt::format("## ulpgate: {}\n\n{}. {} judged with seed {} at {} effort.\n", name_of(report.verdict),
                     status_counts(report), counted(cases, "case"), report.seed, name_of(report.effort)) +
         section(fmt::format("**Against** {}\n", code(report.baseline)), changes) +
         section("**Causes**\n", causes) + section("**Safe ranges**\n", ranges) +
         section("| Result | Status | Worst / budget | Cause |\n|---|---|--:|---|", rows) +
         section("**Did not run**\n", {not_run.begin(), not_run.end()}) + section("**Remarks**\n", sweeps) +
         section("**Notes and configuration**\n", remarks);
}

}  // namespace ulpgate
