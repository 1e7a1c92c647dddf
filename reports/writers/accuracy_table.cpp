// Lists one row for each backend, region and output, and spells the rows in HTML, CSV and LaTeX.
#include <ulpgate/reports/writers/accuracy_table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <ulpgate/reports/record/text.hpp>

namespace ulpgate {
namespace {

constexpr const char* all_regions = "all";
// The tops of a page's histogram, in ulps.
constexpr std::array<double, 8> bar_tops{0.5, 1, 2, 4, 16, 256, 65536, HUGE_VAL};
// So many fit on a page of an article.
constexpr std::size_t rows_a_tabular = 32;

struct AccuracyRow {
  const Result* result = nullptr;
  std::string region;
  std::uint64_t cases = 0;
  /// It has no values if the report is from before there were statistics.
  UlpErrors errors;

  /// The worst error, the root mean square, the percentile and the bias, or nothing where one is not known.
  template <class Spell>
  std::array<std::string, 4> figures(Spell spell) const {
    if (errors.values == 0) return {};
    // Only the inputs that came near their budget are measured there, and they are no fair sample.
    if (region == enumerated_region) return {spell(errors.max_ulps)};
    return {spell(errors.max_ulps), spell(errors.rms_ulps), spell(errors.p99_ulps), spell(errors.bias_ulps)};
  }
  bool is_measured() const { return !errors.output.empty(); }
};

std::vector<AccuracyRow> rows_of(const Result& result) {
  std::vector<AccuracyRow> rows;
  const auto add = [&](const std::string& region, std::uint64_t cases, const std::vector<UlpErrors>& list) {
    for (const UlpErrors& errors : list) rows.push_back({&result, region, cases, errors});
    if (list.empty() && cases > 0) rows.push_back({&result, region, cases});
  };
  add(all_regions, result.cases, result.errors);
  for (const bool is_realistic : {true, false}) {
    for (const RegionResult& region : result.regions) {
      if ((region.name == result.realistic_region) == is_realistic)
        add(region.name, region.cases, region.errors);
    }
  }
  return rows;
}

// A bar for each class, on a scale that still shows a single value.
std::string bars_of(const UlpErrors& errors) {
  constexpr std::array heights{"▁", "▂", "▃", "▅", "▇"};
  std::string bars;
  std::uint64_t below = 0;
  for (const double top : bar_tops) {
    const std::uint64_t count = errors.count_up_to(top) - below;
    below += count;
    const double decades = std::log10(static_cast<double>(count) / static_cast<double>(errors.values));
    bars +=
        count == 0 ? "·" : heights[static_cast<std::size_t>(std::clamp(std::round(4 + decades), 0.0, 4.0))];
  }
  return bars;
}

// A spreadsheet would run a cell that begins like a formula.
std::string csv_text(const std::string& text) {
  std::string cell = printable(text);
  const std::size_t first = cell.find_first_not_of(' ');
  if (first != std::string::npos && std::string_view("=+-@").find(cell[first]) != std::string_view::npos)
    cell.insert(0, "'");
  if (cell.find_first_of("\",;") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string tex_text(const std::string& text) {
  std::string escaped;
  for (const char c : printable(text)) {
    switch (c) {
      case '\\': escaped += "\\textbackslash{}"; break;
      case '^': escaped += "\\textasciicircum{}"; break;
      case '~': escaped += "\\textasciitilde{}"; break;
      case '<': escaped += "\\textless{}"; break;
      case '>': escaped += "\\textgreater{}"; break;
      case '|': escaped += "\\textbar{}"; break;
      default:
        if (std::string_view("{}$&#_%").find(c) != std::string_view::npos) {
          escaped += {'\\', c};
        } else if (std::string_view("[*-`'").find(c) != std::string_view::npos) {
          // These would join a ligature, or the end of the row before.
          escaped += {'{', c, '}'};
        } else {
          escaped += c;
        }
    }
  }
  return escaped;
}

std::string tex_number(double value) {
  const std::string text = short_number(value);
  const std::size_t mark = text.find('e');
  if (mark == std::string::npos) return "$" + text + "$";
  return fmt::format("${} \\times 10^{{{}}}$", text.substr(0, mark), text.substr(mark + 1));
}

std::string tabular_of(std::span<const AccuracyRow> rows, bool names_outputs) {
  std::string text = fmt::format(
      "\\par\\medskip\\noindent{{\\footnotesize\\begin{{tabular}}{{p{{0.27\\linewidth}}rrrrr}}\n"
      "\\multicolumn{{6}}{{l}}{{{}}} \\\\\n\\hline\n"
      "Region & Cases & Max.\\ ulps & RMS ulps & 99\\,\\% ulps & Not finite \\\\\n\\hline\n",
      tex_text(title_of(*rows[0].result)));
  for (const AccuracyRow& row : rows) {
    const std::array figures = row.figures(tex_number);
    text += fmt::format("\\raggedright {}{} & {} & {} & {} & {} & {} \\\\\n", tex_text(row.region),
                        names_outputs && row.is_measured() ? " (" + tex_text(row.errors.output) + ")" : "",
                        grouped(row.cases), figures[0], figures[1], figures[2],
                        row.is_measured() ? grouped(row.errors.not_finite) : "");
  }
  return text + "\\hline\n\\end{tabular}}\n\n";
}

}  // namespace

std::size_t add_accuracy_table(const Rivals& results, bool is_brief, Tag parent) {
  std::vector<AccuracyRow> rows;
  for (const Result* result : results) {
    std::ranges::copy_if(rows_of(*result), std::back_inserter(rows), [&](const AccuracyRow& row) {
      return row.is_measured() &&
             (!is_brief || row.region == all_regions || row.region == result->realistic_region);
    });
  }
  if (rows.empty()) return 0;
  const Tag box = parent.add("details");
  box.add_text("summary", is_brief ? "Errors in ulps" : "Errors in ulps, by region");
  box.add_text(
      "p",
      "A positive bias is away from zero. The bars are the shares of values within 0.5, 1, 2, 4, 16, 256 and "
      "65,536 ulps, and beyond. Each step down is a tenth as many.",
      {{"class", "faint"}});
  const Tag table = box.add_table(
      {"region", "backend", "output", "values", "worst", "RMS", "99 %", "bias", "not finite", "histogram"},
      "ulps");
  for (const AccuracyRow& row : rows) {
    const Tag line = table.add("tr");
    for (const std::string& cell :
         {row.region, row.result->backend, row.errors.output, grouped(row.errors.values)})
      line.add_text("td", cell);
    const std::array figures = row.figures(short_number);
    for (const std::string& cell : figures) line.add_text("td", cell);
    line.add_text("td", grouped(row.errors.not_finite));
    line.add_text("td", figures[1].empty() ? "" : bars_of(row.errors));
  }
  return rows.size();
}

std::string accuracy_csv(const std::vector<Rivals>& operations) {
  std::string text =
      "operation,format,backend,region,cases,max_ulps,rms_ulps,p99_ulps,not_finite,output,values,bias_ulps\n";
  for (const Rivals& results : operations) {
    for (const Result* result : results) {
      for (const AccuracyRow& row : rows_of(*result)) {
        const std::array figures = row.figures([](double value) { return fmt::format("{:.6g}", value); });
        const auto count = [&](std::uint64_t number) {
          return row.is_measured() ? fmt::to_string(number) : "";
        };
        text += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", csv_text(result->operation),
                            name_of(result->number_format), csv_text(result->backend), csv_text(row.region),
                            row.cases, figures[0], figures[1], figures[2], count(row.errors.not_finite),
                            csv_text(row.errors.output), count(row.errors.values), figures[3]);
      }
    }
  }
  return text;
}

std::string accuracy_tex(const std::vector<Rivals>& operations) {
  std::string text = "% Errors in ulps, from ulpgate.\n\n";
  for (const Rivals& results : operations) {
    for (const Result* result : results) {
      const std::vector<AccuracyRow> rows = rows_of(*result);
      for (std::size_t first = 0; first < rows.size(); first += rows_a_tabular)
        text += tabular_of(std::span(rows).subspan(first, std::min(rows_a_tabular, rows.size() - first)),
                           result->errors.size() > 1);
    }
  }
  return text;
}

}  // namespace ulpgate
