// Indexes each sequence under every spelling of its name, and tries those from the closest to the loosest.
#include <ulpgate/readers/phylo/taxon_index.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/text_file.hpp>

namespace ulpgate::phylo {
namespace {

// Where first words repeat, IQ-TREE takes up to this many words of a FASTA header.
constexpr int most_words = 4;

// Newick and NEXUS write a blank as an underscore.
std::string key_of(std::string name) {
  std::ranges::replace(name, ' ', '_');
  return name;
}

// IQ-TREE writes an underscore for every byte but letters, digits and these. Version 1 keeps fewer.
constexpr std::string_view kept_marks = "-.|/";
constexpr std::string_view kept_by_version_1 = "-.";

std::string rewritten(std::string name, std::string_view kept = kept_marks) {
  std::ranges::replace_if(
      name,
      [&](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) == 0 && kept.find(c) == std::string_view::npos;
      },
      '_');
  return name;
}

}  // namespace

TaxonIndex::TaxonIndex(const Alignment& alignment, const Tree& tree)
    : alignment_(alignment), has_numbers_(tree.is_nexus), ignores_case_(tree.is_nexus || alignment.is_nexus) {
  for (const Sequence& sequence : alignment.sequences) {
    const std::string& full = sequence.full_name.empty() ? sequence.name : sequence.full_name;
    if (const auto earlier = full_.find(key_of(full)); earlier != full_.end()) {
      throw InputError(
          alignment.file, sequence.line,
          fmt::format("repeated taxon {}, also on line {}", in_quotes(sequence.name), earlier->second->line));
    }
    full_.emplace(key_of(full), &sequence);
    first_word_.emplace(key_of(sequence.name), &sequence);
    const auto add_rewritten = [&](const std::string& name) {
      rewritten_.emplace(rewritten(name), &sequence);
      flattened_.emplace(rewritten(name, kept_by_version_1), &sequence);
      if (ignores_case_) caseless_.emplace(lower_case(rewritten(name)), &sequence);
    };
    add_rewritten(full);
    std::size_t end = sequence.full_name.find_first_of(blanks);
    for (int words = 0; words < most_words && end != std::string::npos; ++words) {
      add_rewritten(full.substr(0, end));
      end = full.find_first_of(blanks, end + 1);
    }
  }
}

const Sequence* TaxonIndex::find_in(const Names& names, const std::string& key,
                                    const std::string& label) const {
  const auto [first, last] = names.equal_range(key);
  if (first == last) return nullptr;
  if (std::next(first) == last) return first->second;
  const auto [earlier, later] = std::minmax(first->second->line, std::next(first)->second->line);
  throw InputError(alignment_.file, later,
                   fmt::format("repeated taxon {}, also on line {}", in_quotes(label), earlier));
}

const Sequence* TaxonIndex::find(const std::string& label) const {
  for (const auto& [names, key] : {std::pair(&full_, key_of(label)), std::pair(&first_word_, key_of(label)),
                                   std::pair(&rewritten_, rewritten(label)), std::pair(&flattened_, label),
                                   std::pair(&caseless_, lower_case(rewritten(label)))}) {
    if (const Sequence* sequence = find_in(*names, key, label)) return sequence;
  }
  const std::size_t position = has_numbers_ ? parse_count(label).value_or(0) : 0;
  return position >= 1 && position <= alignment_.sequences.size() ? &alignment_.sequences[position - 1]
                                                                  : nullptr;
}

}  // namespace ulpgate::phylo
