// Numbers, counts, findings and tables in words, and text made safe for a terminal or a shell.
#include <ulpgate/reports/record/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include <ulpgate/reports/record/number_text.hpp>

namespace ulpgate {

std::string short_number(double value) {
  const double size = std::abs(value);
  if (size >= 1e5 || (size < 1e-3 && size > 0)) return number_text(value, 2);
  return size >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

double rounded_to_digits(double value, int digits) {
  return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

double rounded_toward(double value, double toward, int digits) {
  const double near = rounded_to_digits(value, digits);
  if (near == value || !std::isfinite(value) || (near > value) == (toward > value)) return near;
  const double step = std::pow(10.0, std::floor(std::log10(std::abs(value))) + 1 - digits);
  return rounded_to_digits(toward > value ? near + step : near - step, digits);
}

std::string grouped(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  std::string clean;
  for (const char c : valid_utf8(text)) {
    if (c == '\n' || c == '\t' || c == '\r') {
      clean += ' ';
    } else if (std::iscntrl(static_cast<unsigned char>(c)) != 0) {
      clean += "\uFFFD";
    } else {
      clean += c;
    }
  }
  // XML forbids these two as well.
  for (const char* forbidden : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = 0; (at = clean.find(forbidden, at)) != std::string::npos;)
      clean.replace(at, 3, "\uFFFD");
  }
  return clean;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=/.,:@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string slug(std::string_view text) {
  // Four parts of this length still make a name that every file system takes.
  constexpr std::size_t most_slug_bytes = 48;
  std::string plain;
  for (const char c : text.substr(0, most_slug_bytes)) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '_') {
      plain += c;
    } else if (c == '<' || c == '=' || c == '>') {
      plain += c == '<' ? "below" : c == '=' ? "at" : "above";
    } else if (!plain.empty() && !plain.ends_with('-')) {
      plain += '-';
    }
  }
  return plain.substr(0, most_slug_bytes);
}

std::string describe(const Waiver& waiver) {
  std::string text = waiver.operation;
  for (const std::string& part : {waiver.number_format, waiver.backend, waiver.kind}) {
    if (!part.empty()) text += " " + part;
  }
  if (!waiver.region.empty()) text += " in '" + waiver.region + "'";
  return fmt::format("{}, up to {}: {}", text, short_number(waiver.ceiling), waiver.reason);
}

std::string describe(const SafeRange& range) {
  const std::string share = range.realistic_share == 1 ? ""
                                                       : fmt::format(", which holds {} of realistic inputs",
                                                                     percentage(range.realistic_share));
  return fmt::format("safe for {}{} (checked on {})", range.text, share,
                     counted(range.fresh_cases, "fresh case"));
}

std::string headline_of(const Cause& cause) {
  return cause.realistic.empty() ? cause.sentence : cause.sentence + "; " + cause.realistic;
}

std::string error_against_budget(double error, double budget) {
  if (budget == 0) return error == 0 ? "exact" : "not exact";
  return short_number(error) + " / " + short_number(budget);
}

std::string worst_error_of(const Result& result) {
  const auto& [error, budget, other_cases] = result.finite_worst;
  if (std::isfinite(result.worst_error) || result.budget == 0 || other_cases == 0)
    return error_against_budget(result.worst_error, result.budget);
  // A zero of the wrong sign, or a value that had to be exact, is infinitely wrong too.
  const bool has_finite_ones = std::ranges::none_of(result.errors, &UlpErrors::not_finite);
  const std::string others = grouped(other_cases) + (has_finite_ones ? " off the scale" : " not finite");
  return error == Profile::empty ? others : error_against_budget(error, budget) + ", and " + others;
}

std::string title_of(const Finding& finding) {
  return fmt::format("{} in '{}'", finding.kind, finding.region);
}

std::string summary_of(const Finding& finding) {
  std::string text = fmt::format("{}: {}", title_of(finding), counted(finding.failures, "failure"));
  if (std::isfinite(finding.error)) text += ", worst " + error_against_budget(finding.error, finding.budget);
  return printable(finding.waiver.empty() ? text : text + "; waived: " + finding.waiver);
}

std::string symptom_of(const std::string& kind) {
  constexpr std::pair<std::string_view, const char*> symptoms[] = {
      {"accuracy", "wrong"},
      {"sign", "the wrong sign"},
      {"not-finite", "NaN or infinite"},
      {"unwritten", "an output is not written"},
      {"unrepeatable", "the same call gives other results"},
      {"out-of-bounds", "it goes out of bounds"},
      {"input-changed", "it changes an input"},
      {"floating-point-state", "it changes the floating-point state"},
      {"stream", "it does not keep to the stream that it is given"},
      {"status", "it returns an error"},
      {"crash", "it crashes"},
      {"hang", "it hangs"},
      {"invariance", "it is not invariant"}};
  for (const auto& [name, symptom] : symptoms) {
    if (name == kind) return symptom;
  }
  if (kind.starts_with("ensure-")) return "it breaks what is ensured";
  return fmt::format("it fails the check '{}'", kind);
}

std::string listed(const std::vector<std::string>& names, std::size_t most) {
  std::vector<std::string> parts;
  for (const std::string& name : names) {
    if (parts.size() < most) parts.push_back("'" + name + "'");
  }
  if (names.size() > most) parts.push_back(fmt::format("{} more", names.size() - most));
  if (parts.size() < 2) return parts.empty() ? "" : parts[0];
  return fmt::format("{} and {}", fmt::join(parts.begin(), parts.end() - 1, ", "), parts.back());
}

std::string percentage(double share) {
  const double percent = 100 * share;
  if (percent > 99 && percent < 100) return "over 99 %";
  return percent < 1 ? fmt::format("{:.1g} %", percent) : fmt::format("{:.0f} %", percent);
}

std::string sizes_of(const Finding& finding) {
  std::vector<std::string> sizes;
  for (const NamedNumber& size : finding.sizes)
    sizes.push_back(fmt::format("{} = {}", printable(size.name), size.value));
  return sizes.empty() ? fmt::format("n = {}", finding.n) : fmt::format("{}", fmt::join(sizes, ", "));
}

std::string dependences_of(const Invariance& invariance) {
  std::vector<std::string_view> causes;
  if (invariance.place) causes.emplace_back("its place");
  if (invariance.neighbours) causes.emplace_back("its neighbours");
  if (invariance.size) causes.emplace_back("the call's size");
  return fmt::format("{}", fmt::join(causes, " and "));
}

std::string regions_that_are(Coverage coverage, const Result& result) {
  std::string names;
  for (const RegionResult& region : result.regions) {
    if (region.coverage == coverage) names += (names.empty() ? "'" : ", '") + region.name + "'";
  }
  return names;
}

std::string status_counts(const Report& report) {
  constexpr std::array<std::string_view, 4> words{"passed", "failed", "inconclusive", "not run"};
  std::vector<std::string> parts;
  for (std::size_t status = 0; status < words.size(); ++status) {
    const auto count = std::ranges::count(report.results, static_cast<Status>(status), &Result::status);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, words[status]));
  }
  if (parts.empty()) return "nothing ran";
  const bool failures_are_known =
      !report.baseline.empty() &&
      std::ranges::count(report.changes, Trend::better, &Change::trend) == std::ssize(report.changes) &&
      std::ranges::count(report.results, Status::fail, &Result::status) > 0;
  return fmt::format("{}{}", fmt::join(parts, ", "),
                     failures_are_known ? ", with nothing worse than the baseline" : "");
}

std::string status_text(const Result& result) {
  const bool waived =
      result.status == Status::pass &&
      std::ranges::any_of(result.findings, [](const Finding& f) { return !f.waiver.empty(); });
  return std::string(name_of(result.status)) + (waived ? " (waived)" : "");
}

std::string align_columns(const std::vector<std::vector<std::string>>& rows, std::string_view alignment) {
  const auto width_of = [](const std::string& cell) {
    return static_cast<std::size_t>(std::ranges::count_if(cell, [](char c) { return (c & 0xc0) != 0x80; }));
  };
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - width_of(row[i]), ' ');
      line += (alignment[i] == 'r' ? gap + row[i] : row[i] + gap) + "  ";
    }
    table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return table;
}

}  // namespace ulpgate
