// Prints the first failing results in full and the others in brief, and each remark once.
#include <ulpgate/reports/writers/writers.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>

namespace ulpgate {
namespace {

std::string painted(const std::string& text, Status status, bool colour) {
  constexpr std::array codes{"32", "1;31", "33", "2"};
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(status)], text) : text;
}

std::string table(const Report& report, bool colour) {
  std::vector<std::vector<std::string>> rows{
      {"operation", "format", "backend", "cases", "worst / budget", "status"}};
  const Result* above = nullptr;
  for (const Result& result : report.results) {
    const bool repeats = above != nullptr && above->operation == result.operation &&
                         above->number_format == result.number_format;
    const bool ran = result.status != Status::not_run;
    rows.push_back({repeats ? "" : result.operation,
                    repeats ? "" : std::string(name_of(result.number_format)), printable(result.backend),
                    ran ? grouped(result.cases) : "-", ran ? worst_error_of(result) : "-",
                    painted(status_text(result), result.status, colour)});
    above = &result;
  }
  return align_columns(rows, "lllrrl");
}

// A report of many failing results would otherwise scroll their causes off the screen.
constexpr std::size_t most_results_in_full = 2;
constexpr std::size_t most_other_regions = 3;

// Only the cut-offs that a cause names, since elsewhere a jump is the noise of an error that is large anyway.
std::string jumps_of(const Result& result, const std::string& causes) {
  std::string text;
  for (const CutoffResult& cutoff : result.cutoffs) {
    if (cutoff.pairs > 0 && causes.find("cut-off at " + cutoff.name + ":") != std::string::npos)
      text += fmt::format("{}jump across {}: {}", text.empty() ? "  " : "; ", printable(cutoff.name),
                          short_number(cutoff.jump));
  }
  return text.empty() ? "" : text + "\n";
}

std::string causes_text(const Report& report, const Result& result, bool in_full) {
  std::string text;
  for (const Cause& cause : causes_of(result)) {
    if (in_full && !cause.waived) {
      text += cause_text(cause);
    } else {
      text += fmt::format("  {}\n", printable(headline_of(cause)));
      if (!cause.waived && !cause.best_case.replay.empty())
        text += fmt::format("    replay: {}\n", printable(cause.best_case.replay));
    }
  }
  for (const Finding& finding : result.findings) {
    if (!finding.waiver.empty()) text += fmt::format("  {}\n", summary_of(finding));
  }
  text += jumps_of(result, text);
  for (const SafeRange& range : report.safe_ranges) {
    if (range.subject != title_of(result)) continue;
    text += fmt::format("  {}\n", printable(describe(range)));
    for (const std::string& line : in_full ? range.lines : std::vector<std::string>())
      text += fmt::format("    {}\n", printable(line));
  }
  return text;
}

std::string remarks(const Report& report) {
  std::vector<std::string> lines;
  std::set<std::string> seen;
  const auto add = [&](const std::string& line) {
    if (seen.insert(line).second) lines.push_back(printable(line));
  };
  for (const Result& result : report.results) {
    if (result.status == Status::not_run) {
      add(fmt::format("{} did not run: {}", result.backend, result.reason));
    } else if (!result.reason.empty()) {
      add(fmt::format("{}: {}", title_of(result), result.reason));
    }
    for (const RegionResult& region : result.regions) {
      if (region.coverage == Coverage::excluded)
        add(fmt::format("excluded: '{}' of {}", region.name, result.operation));
    }
  }
  std::map<std::string, std::vector<const Result*>> results_by_remark;
  std::vector<std::string> in_order;
  for (const Result& result : report.results) {
    for (const std::string& remark : remarks_on(result)) {
      if (results_by_remark[remark].empty()) in_order.push_back(remark);
      results_by_remark[remark].push_back(&result);
    }
  }
  for (const std::string& remark : in_order) {
    const std::vector<const Result*>& results = results_by_remark[remark];
    const std::string others = results.size() > 1 ? fmt::format(" and {} more", results.size() - 1) : "";
    add(fmt::format("{}{}: {}", title_of(*results[0]), others, remark));
  }
  const auto is_invariant = [](const Result& r) {
    return r.invariance.items > 0 && dependences_of(r.invariance).empty();
  };
  if (const auto count = std::ranges::count_if(report.results, is_invariant); count > 0)
    add(fmt::format("invariant as far as measured: {}",
                    counted(static_cast<std::uint64_t>(count), "result")));
  std::map<std::string, std::set<std::string>> backends_by_contract;
  for (const Result& result : report.results) backends_by_contract[result.contract].insert(result.backend);
  for (const auto& [contract, backends] : backends_by_contract) {
    if (!contract.empty())
      add(fmt::format("calling contract of {}: {}", fmt::join(backends, ", "), contract));
  }
  for (const std::string& change : report.configuration) add("configured: " + change);
  for (const std::string& note : report.notes) add(note);
  if (!report.baseline.empty())
    add(fmt::format("against {}: {}", report.baseline, counted(report.changes.size(), "change")));
  for (const Change& change : report.changes) {
    add(fmt::format("  {}: {}: {}", name_of(change.trend), change.subject, change.detail));
  }
  return lines.empty() ? "" : fmt::format("\n{}\n", fmt::join(lines, "\n"));
}

}  // namespace

std::string finding_text(const Finding& finding) {
  std::string text = fmt::format("    {}\n", sizes_of(finding));
  for (const std::string& line : finding.input) text += fmt::format("    {}\n", printable(line));
  text += fmt::format("    {}\n", printable(finding.detail));
  if (!finding.replay.empty()) text += fmt::format("    replay: {}\n", printable(finding.replay));
  return text;
}

std::string cause_text(const Cause& cause) {
  std::string text = fmt::format("  {}\n", printable(cause.sentence));
  if (!cause.realistic.empty()) text += fmt::format("    {}\n", printable(cause.realistic));
  for (const std::string& detail : cause.details) text += fmt::format("    {}\n", printable(detail));
  const Finding& best = cause.best_case;
  // The regions are only those that it happened to strike.
  if (best.recurrence != Recurrence::repeats) return text + finding_text(best);
  std::vector<std::string> others;
  for (const FindingName& name : cause.findings) {
    if (name.region != best.region && std::ranges::count(others, name.region) == 0)
      others.push_back(name.region);
  }
  return fmt::format("{}    {}{}\n{}", text, best.failures > 0 ? summary_of(best) : printable(title_of(best)),
                     others.empty() ? "" : printable("; also in " + listed(others, most_other_regions)),
                     finding_text(best));
}

std::string terminal_report(const Report& report, bool colour) {
  std::string text = table(report, colour);
  std::vector<const Result*> failing;
  for (const auto& [result, cause] : open_causes(report)) {
    if (std::ranges::count(failing, result) == 0) failing.push_back(result);
  }
  for (const Result& result : report.results) {
    if (!result.findings.empty() && std::ranges::count(failing, &result) == 0) failing.push_back(&result);
  }
  for (std::size_t i = 0; i < failing.size(); ++i) {
    const Result& result = *failing[i];
    text += fmt::format("{}{}\n{}", i <= most_results_in_full ? "\n" : "",
                        painted(printable(title_of(result)), result.status, colour),
                        causes_text(report, result, i < most_results_in_full));
  }
  const std::string shard = report.shards == 1 ? ""
                                               : fmt::format("; shard {}/{}, so merge decides the rest",
                                                             report.shard, report.shards);
  // Saved cases and the user's own inputs owe nothing to a seed.
  const bool was_swept = std::ranges::any_of(report.results, [](const Result& result) {
    return result.status != Status::not_run && (!result.realistic_region.empty() || result.inputs.empty());
  });
  return fmt::format(
      "{}{}\n{}: {} ({}{})\n", text, remarks(report),
      painted(std::string(name_of(report.verdict)), report.verdict, colour), status_counts(report),
      was_swept ? fmt::format("seed {}, {} effort", report.seed, name_of(report.effort)) : "no sweep", shard);
}

}  // namespace ulpgate
