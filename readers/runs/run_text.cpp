// Finds lines by their labels, and refuses a line of a model that no reader has asked for.
#include <ulpgate/readers/runs/run_text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <ulpgate/core/error.hpp>

namespace ulpgate::phylo {

void Labelled::fail(const std::string& cause) const { throw InputError(*file_, line_.number, cause); }

Labelled Labelled::after(std::string_view label) const {
  if (!has(label)) fail("expected " + in_quotes(label) + " on this line");
  return {*file_, {line_.number, trimmed(text().substr(text().find(label) + label.size()))}};
}

std::vector<std::string> Labelled::words() const {
  constexpr std::string_view separators = " \t,()[]";
  std::vector<std::string> words;
  for (std::size_t start = text().find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text().find_first_of(separators, start);
    words.emplace_back(text().substr(start, end - start));
    start = text().find_first_not_of(separators, end);
  }
  return words;
}

std::vector<Printed> Labelled::numbers() const {
  std::vector<Printed> numbers;
  for (const std::string& word : words()) {
    const std::optional<Printed> number = parse_printed(word);
    if (!number) break;
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<Printed> Labelled::numbers(std::size_t count) const {
  std::vector<Printed> found = numbers();
  if (found.size() != count) fail(fmt::format("expected {} numbers, and found {}", count, in_quotes(text())));
  return found;
}

Printed Labelled::number() const {
  const std::vector<Printed> found = numbers();
  if (found.empty()) fail("expected a number, and found " + in_quotes(text()));
  return found[0];
}

std::size_t Labelled::count() const {
  const std::vector<std::string> found = words();
  const std::optional<std::size_t> count = found.empty() ? std::nullopt : parse_count(found[0]);
  if (!count) fail("expected a count, and found " + in_quotes(text()));
  return *count;
}

std::string Labelled::lnl() const {
  const std::vector<std::string> found = words();
  std::string word = found.empty() ? "" : lower_case(found[0]);
  if (word != "nan" && word != "-nan" && word != "inf" && word != "-inf") number();
  return word;
}

RunText::RunText(const TextFile& file) : RunText(file, filled_lines(file)) {
  // Some releases of PhyML 3.3 write their bullets as U+2022.
  constexpr std::string_view bullets = " \t.-\xE2\x80\xA2";
  for (Line& line : lines_)
    line.text.remove_prefix(std::min(line.text.find_first_not_of(bullets), line.text.size()));
}

void RunText::fail(const std::string& cause) const { throw InputError(file_.name, cause); }

void RunText::fail_without(std::string_view label) const {
  fail("has no line " + in_quotes(label) + ", so it is not a finished run that states a tree's likelihood");
}

void RunText::refuse_kind(const std::string& kind) const {
  fail(kind + " runs are not supported, only one reversible DNA model for all sites");
}

std::vector<RunText> RunText::parts(std::string_view label) const {
  const auto begins_part = [&](const Line& line) { return line.text.starts_with(label); };
  std::vector<RunText> parts;
  for (auto first = std::ranges::find_if(lines_, begins_part); first != lines_.end();) {
    const auto next = std::find_if(std::next(first), lines_.end(), begins_part);
    parts.push_back(RunText(file_, {first, next}));
    first = next;
  }
  return parts;
}

Labelled RunText::read(std::size_t place) const {
  was_read_[place] = true;
  return {file_.name, lines_[place]};
}

std::size_t RunText::last_place(std::string_view label) const {
  for (std::size_t place = lines_.size(); place-- > 0;) {
    if (lines_[place].text.starts_with(label)) return place;
  }
  fail_without(label);
}

bool RunText::has(std::string_view label) const {
  return std::ranges::any_of(lines_, [&](const Line& line) { return line.text.starts_with(label); });
}

std::vector<Labelled> RunText::all(std::string_view label) const {
  std::vector<Labelled> fields;
  for (std::size_t place = 0; place < lines_.size(); ++place) {
    if (lines_[place].text.starts_with(label)) fields.push_back(read(place).after(label));
  }
  return fields;
}

Labelled RunText::field(std::string_view label) const { return read(last_place(label)).after(label); }

Labelled RunText::line_after(std::string_view label) const {
  const auto line =
      std::ranges::find_if(lines_, [&](const Line& each) { return each.text.starts_with(label); });
  if (lines_.end() - line < 2) fail_without(label);
  return read(static_cast<std::size_t>(line - lines_.begin()) + 1);
}

void RunText::require_read(std::size_t place, Labels harmless) const {
  const Line& line = lines_[place];
  const auto begins = [&](std::string_view label) { return line.text.starts_with(label); };
  const bool is_row = line.text.find_first_of("0123456789") == 0 || begins("nan") || begins("inf");
  if (was_read_[place] || line.text.empty() || is_row || std::ranges::any_of(harmless, begins)) return;
  const std::string_view label = trimmed(line.text.substr(0, line.text.find_first_of(":=")));
  Labelled(file_.name, line)
      .fail("the line " + in_quotes(label) + " may change the model, and is not understood here");
}

void RunText::require_section_read(std::string_view first, std::string_view end, Labels harmless) const {
  for (std::size_t place = last_place(first); place < lines_.size(); ++place) {
    // Nothing is left of the dashes under a heading.
    const bool is_heading = place + 1 < lines_.size() && lines_[place + 1].text.empty();
    if (is_heading || lines_[place].text.starts_with(end)) return;
    require_read(place, harmless);
  }
}

void RunText::require_paragraph_read(std::string_view first, Labels harmless) const {
  std::size_t place = last_place(first);
  while (++place < lines_.size() && lines_[place].number == lines_[place - 1].number + 1)
    require_read(place, harmless);
}

std::vector<Printed> RunText::numbers(std::string_view before, Labels names, std::string_view after) const {
  std::vector<Printed> found;
  for (const std::string_view name : names)
    found.push_back(field(fmt::format("{}{}{}", before, name, after)).number());
  return found;
}

std::vector<std::string> RunText::renamed(std::string_view part, std::string_view replacement) const {
  std::string name = std::filesystem::path(file_.name).filename();
  if (name.ends_with(".gz")) name.erase(name.rfind('.'));
  const std::size_t place = name.rfind(part);
  if (place == std::string::npos) return {};
  return {beside(name.replace(place, part.size(), replacement))};
}

std::string RunText::beside(std::string_view path) const {
  return std::filesystem::path(file_.name).replace_filename(path.substr(path.find_last_of("/\\") + 1));
}

}  // namespace ulpgate::phylo
