// Steps through a NEXUS file's commands, and reads its settings and taxon labels.
#include <ulpgate/readers/phylo/nexus_syntax.hpp>

#include <algorithm>

namespace ulpgate::phylo {
namespace {

// A single quote opens a quoted word after any of these. A double quote opens nothing.
constexpr std::string_view punctuation = "(){}]/\\,;:=*\"`+-<>";

void skip_command(Scanner& scanner) {
  while (!scanner.accept(';') && scanner.peek() != '\0') {
    if (punctuation.find(scanner.peek()) != std::string_view::npos) {
      scanner.next();
    } else {
      scanner.word(punctuation);
    }
  }
}

}  // namespace

std::string nexus_key(std::string_view name) {
  std::string key = lower_case(name);
  std::ranges::replace(key, ' ', '_');
  return key;
}

void for_each_command(Scanner& scanner,
                      const std::function<void(const std::string&, const std::string&)>& read) {
  scanner.word("");
  std::string block;
  while (scanner.peek() != '\0') {
    const std::string command = scanner.peek() == '"' ? "" : lower_case(scanner.word(punctuation));
    if (command == "begin") block = lower_case(scanner.word(";"));
    if (command == "end" || command == "endblock") block.clear();
    read(block, command);
    skip_command(scanner);
  }
}

void read_settings(Scanner& scanner, Settings& settings) {
  while (scanner.peek() != ';') {
    const std::string key = lower_case(scanner.word("=;"));
    if (key.empty()) scanner.fail_to_find("a setting or ';'");
    settings[key] = scanner.accept('=') ? lower_case(scanner.word(";")) : "yes";
  }
}

bool TaxonLabels::add(const std::string& name) {
  const bool is_new = places_.try_emplace(nexus_key(name), names_.size()).second;
  if (is_new) names_.push_back(name);
  return is_new;
}

std::optional<std::size_t> TaxonLabels::find_name(const std::string& name) const {
  const auto place = places_.find(nexus_key(name));
  return place == places_.end() ? std::nullopt : std::optional(place->second);
}

std::optional<std::size_t> TaxonLabels::find(const std::string& label) const {
  if (const auto place = find_name(label)) return place;
  const std::size_t position = parse_count(label).value_or(0);
  return position >= 1 && position <= names_.size() ? std::optional(position - 1) : std::nullopt;
}

std::string TaxonLabels::name_of(const std::string& label) const {
  const std::optional<std::size_t> place = find(label);
  return place ? names_[*place] : label;
}

TaxonLabels read_taxon_labels(Scanner& scanner) {
  TaxonLabels labels;
  while (!scanner.is_at_an_end()) {
    const std::string name = scanner.word(";");
    if (!labels.add(name)) scanner.fail("repeated taxon " + in_quotes(name));
  }
  return labels;
}

}  // namespace ulpgate::phylo
