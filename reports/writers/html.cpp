// index.html: the verdict, a matrix of operations and backends, and each one's causes, plots and regions.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <ulpgate/reports/record/text.hpp>
#include <ulpgate/reports/verdict/verdict.hpp>
#include <ulpgate/reports/writers/accuracy_table.hpp>
#include <ulpgate/reports/writers/error_plots.hpp>
#include <ulpgate/reports/writers/writers.hpp>

namespace ulpgate {
namespace {

// What keeps the page small when very much fails. report.json has everything.
constexpr std::size_t most_detailed_findings = 600;
constexpr std::size_t most_rows_of_errors = 4000;

// The results of one operation in one format.
struct Group {
  std::string title;
  std::string anchor;
  std::vector<const Result*> results;
  std::vector<const Result*> ran;
};

std::string status_class(Status status) { return std::string(name_of(status)); }

class ReportPage {
 public:
  explicit ReportPage(const Report& report)
      : report_(report), page_("ulpgate: " + status_class(report.verdict)) {
    for (const Result& result : report.results) {
      if (std::ranges::count(backends_, result.backend) == 0) backends_.push_back(result.backend);
      const std::string title = fmt::format("{} {}", result.operation, name_of(result.number_format));
      auto group = std::ranges::find(groups_, title, &Group::title);
      if (group == groups_.end())
        group = groups_.insert(group, {title, fmt::format("operation-{}", groups_.size())});
      group->results.push_back(&result);
      if (result.status != Status::not_run) group->ran.push_back(&result);
    }
    // What needs attention comes first.
    std::stable_partition(groups_.begin(), groups_.end(), [](const Group& group) {
      return std::ranges::any_of(group.ran,
                                 [](const Result* result) { return result->status != Status::pass; });
    });
  }

  std::string text() {
    add_verdict();
    add_matrix();
    for (const Group& group : groups_) {
      page_.body().add_text("h2", group.title, {{"id", group.anchor}});
      for (const Result* result : group.results) add_findings(*result);
      add_remarks(group);
      add_plots(group);
      add_regions(group);
      rows_of_errors_ += add_accuracy_table(group.ran, rows_of_errors_ > most_rows_of_errors, page_.body());
    }
    add_provenance();
    return page_.text();
  }

 private:
  void add_list(const std::string& heading, const std::vector<std::string>& lines,
                const std::string& style = "") const {
    if (lines.empty()) return;
    page_.body().add_text("h3", heading);
    const Tag list = page_.body().add("ul", {{"class", style}});
    for (const std::string& line : lines) list.add_text("li", line);
  }

  void add_causes_in_brief() const {
    constexpr std::size_t most_lines = 12;
    std::vector<std::string> lines;
    for (const auto& [result, cause] : open_causes(report_))
      lines.push_back(fmt::format("{}: {}", title_of(*result), headline_of(cause)));
    if (lines.size() > most_lines) {
      const std::size_t more = lines.size() - most_lines;
      lines.resize(most_lines);
      lines.push_back(fmt::format("and {} more below", more));
    }
    add_list("Causes", lines);
  }

  void add_verdict() const {
    const Tag header = page_.body().add("header", {{"class", status_class(report_.verdict)}});
    header.add_text("h1", "ulpgate: " + status_class(report_.verdict));
    header.add_text(
        "p",
        fmt::format(
            "{}. Seed {}, {} effort{}.{}", status_counts(report_), report_.seed, name_of(report_.effort),
            report_.shards > 1 ? fmt::format(", shard {} of {}", report_.shard, report_.shards) : "",
            report_.baseline.empty() ? ""
                                     : " The verdict is on what changed since " + report_.baseline + "."));
    add_causes_in_brief();
    std::set<std::string> not_run;
    for (const Result& result : report_.results) {
      if (result.status == Status::not_run) not_run.insert(result.backend + ": " + result.reason);
    }
    add_list("Did not run", {not_run.begin(), not_run.end()}, "not-run");
    for (const auto& [trend, heading, style] :
         {std::tuple(Trend::worse, "Worse than the baseline", "fail"),
          std::tuple(Trend::wider_sweep, "Not in the baseline, which is from another sweep", "inconclusive"),
          std::tuple(Trend::better, "Better than the baseline", "pass")}) {
      std::vector<std::string> lines;
      for (const Change& change : report_.changes) {
        if (change.trend == trend) lines.push_back(change.subject + ": " + change.detail);
      }
      add_list(heading, lines, style);
    }
    add_list("Notes", report_.notes, "not-run");
    std::vector<std::string> configured = report_.configuration;
    for (const Waiver& waiver : report_.waivers) configured.push_back("waived: " + describe(waiver));
    add_list("Configuration", configured);
  }

  void add_matrix() const {
    page_.body().add_text(
        "p", "Each cell gives the worst error and its budget, in epsilons of the operation's scale.",
        {{"class", "faint"}});
    std::vector<std::string> headings{"operation and format", "cases"};
    headings.insert(headings.end(), backends_.begin(), backends_.end());
    const Tag table = page_.body().add_table(headings, "matrix");
    for (const Group& group : groups_) {
      const Tag row = table.add("tr");
      row.add("td").add_text("a", group.title, {{"href", "#" + group.anchor}});
      row.add_text("td", grouped((*std::ranges::max_element(group.results, {}, &Result::cases))->cases));
      for (const std::string& backend : backends_) {
        const auto found = std::ranges::find(group.results, backend, &Result::backend);
        if (found == group.results.end()) {
          row.add("td", {{"title", "it has no such kernel"}});
          continue;
        }
        const Result& result = **found;
        const Tag cell = row.add("td", {{"class", status_class(result.status)}, {"title", result.reason}});
        if (result.status != Status::not_run) {
          // The count of infinite errors may go on a line of its own.
          const std::string worst = worst_error_of(result);
          const std::size_t end = std::min(worst.find(" and "), worst.size());
          cell.add_text("span", worst.substr(0, end));
          cell.text(worst.substr(end) + " ");
        }
        cell.add_text("b", status_text(result));
        // The figure alone does not explain a failure within the budget.
        const auto cause = std::ranges::find(result.findings, "", &Finding::waiver);
        if (cause != result.findings.end() && result.worst_error <= result.budget)
          cell.add_text("small", cause->kind);
      }
    }
  }

  void add_remarks(const Group& group) const {
    std::map<std::string, std::string> backends_by_remark;
    for (const Result* result : group.ran) {
      for (const std::string& remark : remarks_on(*result)) {
        std::string& backends = backends_by_remark[remark];
        backends += (backends.empty() ? "" : ", ") + result->backend;
      }
    }
    for (const auto& [remark, backends] : backends_by_remark)
      page_.body().add_text("p", fmt::format("{}: {}", backends, remark), {{"class", "faint"}});
  }

  void add_plots(const Group& group) const {
    if (group.ran.empty()) return;
    draw_error_plots(group.ran, backends_, page_.body().add("div", {{"class", "plots"}}));
  }

  static void add_case(Tag box, const Finding& finding, bool in_full) {
    if (in_full) {
      box.add_text("p", finding.detail);
      box.add_text("code", sizes_of(finding));
      for (const std::string& line : finding.input) box.add_text("code", line);
    }
    if (!finding.replay.empty())
      box.add_text("p", "To replay it, in this report's folder:", {{"class", "faint"}})
          .add_text("code", finding.replay);
  }

  void add_cause(const Cause& cause, const Result& result) {
    const Tag box = page_.body().add("div", {{"class", cause.waived ? "cause waived" : "cause"}});
    box.add_text("h4", cause.sentence);
    const Tag facts = box.add("ul");
    if (!cause.realistic.empty()) facts.add_text("li", cause.realistic);
    for (const std::string& detail : cause.details) facts.add_text("li", detail);
    add_case(box, cause.best_case, true);
    const Tag folded = box.add("details");
    folded.add_text("summary", counted(cause.findings.size(), "finding"));
    for (const Finding& finding : result.findings) {
      if (!is_part_of(finding, cause)) continue;
      const Tag own =
          folded.add("details", {{"class", finding.waiver.empty() ? "finding" : "finding waived"}});
      own.add_text("summary", summary_of(finding));
      add_case(own, finding, ++findings_ <= most_detailed_findings);
    }
  }

  void add_findings(const Result& result) {
    if (result.findings.empty() && result.reason.empty()) return;
    page_.body()
        .add_text("h3", result.backend + ": ")
        .add_text("span", status_text(result), {{"class", status_class(result.status)}});
    if (!result.reason.empty()) page_.body().add_text("p", result.reason);
    for (const Cause& cause : causes_of(result)) add_cause(cause, result);
    for (const SafeRange& range : report_.safe_ranges) {
      if (range.subject != title_of(result)) continue;
      const Tag offer = page_.body().add_text("p", describe(range));
      for (const std::string& line : range.lines) offer.add_text("code", line);
    }
  }

  void add_regions(const Group& group) const {
    if (group.ran.empty()) return;
    const Result& first = **std::ranges::max_element(group.ran, {}, &Result::cases);
    const Tag box = page_.body().add("details");
    box.add_text("summary", first.cutoffs.empty()
                                ? "Cases and worst error by region"
                                : "Cases and worst error by region, and the jump at each cut-off");
    std::vector<std::string> headings{"region", "cases"};
    for (const Result* result : group.ran) headings.push_back(result->backend);
    const Tag table = box.add_table(headings);
    // Adds a row whose cells come from each result's entry of the same name.
    const auto add_row = [&](const std::string& title, const std::string& count, const std::string& name,
                             auto list, auto cell) {
      const Tag row = table.add("tr");
      row.add_text("td", title);
      row.add_text("td", count);
      for (const Result* result : group.ran) {
        const auto entry =
            std::ranges::find_if(result->*list, [&](const auto& one) { return one.name == name; });
        const auto [content, style] =
            entry == (result->*list).end() ? std::pair<std::string, std::string>() : cell(*entry);
        style.empty() ? row.add_text("td", content) : row.add_text("td", content, {{"class", style}});
      }
    };
    using Cell = std::pair<std::string, std::string>;
    for (const RegionResult& region : first.regions) {
      if (region.cases == 0 && region.coverage == Coverage::optional) continue;
      add_row(region.name, grouped(region.cases), region.name, &Result::regions,
              [](const RegionResult& own) -> Cell {
                if (own.cases == 0) return {std::string(name_of(own.coverage)), "not-run"};
                // Its small error says nothing, and must not read as a pass.
                if (own.coverage == Coverage::untested && own.worst_error <= own.budget)
                  return {std::string(name_of(own.coverage)), "not-run"};
                return {error_against_budget(own.worst_error, own.budget),
                        own.worst_error > own.budget ? "fail" : ""};
              });
    }
    for (const CutoffResult& cutoff : first.cutoffs) {
      if (cutoff.pairs == 0) continue;
      add_row("jump across " + cutoff.name, counted(cutoff.pairs, "pair"), cutoff.name, &Result::cutoffs,
              [](const CutoffResult& own) -> Cell {
                return {short_number(own.jump), ""};
              });
    }
    for (const PoolResult& pool : first.pools) {
      add_row(pool.name, counted(pool.samples, "value"), pool.name, &Result::pools,
              [](const PoolResult& own) -> Cell {
                return {error_against_budget(own.mean, own.budget),
                        std::abs(own.mean) > own.budget ? "fail" : ""};
              });
    }
  }

  void add_provenance() const {
    page_.body().add_text("h2", "How this was made");
    const Provenance& made = report_.provenance;
    std::vector<std::pair<std::string, std::string>> facts{{"ulpgate", made.version + " " + made.commit},
                                                           {"compiler", made.compiler},
                                                           {"flags", made.flags},
                                                           {"processor", made.processor},
                                                           {"GPU", made.gpu.empty() ? "none used" : made.gpu},
                                                           {"date", made.date},
                                                           {"label", made.label},
                                                           {"machine", made.machine}};
    for (const std::string& backend : backends_) {
      facts.emplace_back("contract of " + backend,
                         std::ranges::find(report_.results, backend, &Result::backend)->contract);
    }
    const Tag table = page_.body().add_table({}, "prose");
    for (const auto& [name, value] : facts) {
      if (value.empty()) continue;
      const Tag row = table.add("tr");
      row.add_text("td", name);
      row.add_text("td", value);
    }
  }

  const Report& report_;
  Page page_;
  std::vector<std::string> backends_;
  std::vector<Group> groups_;
  std::size_t findings_ = 0;
  std::size_t rows_of_errors_ = 0;
};

}  // namespace

std::string html_report(const Report& report) { return ReportPage(report).text(); }

}  // namespace ulpgate
