// Reads the rows of a NEXUS MATRIX, sequential or interleaved.
#include <ulpgate/readers/phylo/nexus_syntax.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/phylo/sequences.hpp>

namespace ulpgate::phylo {
namespace {

class MatrixReader {
 public:
  MatrixReader(Scanner& scanner, Settings settings, const TaxonLabels& declared)
      : scanner_(scanner),
        declared_(declared),
        taxa_(parse_count(settings["ntax"]).value_or(0)),
        sites_(parse_count(settings["nchar"]).value_or(0)),
        interleaved_(!settings["interleave"].empty() && settings["interleave"] != "no"),
        unknown_(settings["gap"] + settings["missing"]),
        match_(settings["matchchar"]),
        alignment_{.file = scanner.file(), .is_nexus = true} {
    if (taxa_ == 0 || sites_ == 0) scanner.fail("DIMENSIONS must give NTAX and NCHAR before the MATRIX");
  }

  Alignment read() {
    while (scanner_.peek() != ';') {
      if (scanner_.peek() == '\0') scanner_.fail("the MATRIX has no closing ';'");
      const std::size_t line = scanner_.line();
      read_row(sequence_named(declared_.name_of(scanner_.word(";")), line));
    }
    require_length(alignment_, sites_, "NCHAR is");
    if (alignment_.sequences.size() != taxa_) {
      scanner_.fail(
          fmt::format("NTAX is {}, and the MATRIX has {} taxa", taxa_, alignment_.sequences.size()));
    }
    return std::move(alignment_);
  }

 private:
  Sequence& sequence_named(const std::string& name, std::size_t line) {
    std::vector<Sequence>& sequences = alignment_.sequences;
    const bool is_later_page = interleaved_ && sequences.size() == taxa_;
    const std::optional<std::size_t> place = is_later_page ? rows_.find(name) : rows_.find_name(name);
    if (!place) {
      rows_.add(name);
      return sequences.emplace_back(Sequence{.name = name, .line = line});
    }
    if (!interleaved_ || sequences.size() < taxa_) {
      scanner_.fail("repeated taxon " + in_quotes(name) +
                    (interleaved_ ? "" : "; an interleaved MATRIX needs FORMAT INTERLEAVE"));
    }
    return sequences[*place];
  }

  char read_site(std::size_t site) {
    const auto letter = static_cast<char>(std::tolower(static_cast<unsigned char>(scanner_.peek())));
    const std::size_t line = scanner_.line();
    const char as_written = scanner_.next();
    if (unknown_.find(letter) != std::string::npos) return any_state;
    if (match_.find(letter) != std::string::npos) {
      const Codes& first = alignment_.sequences[0].codes;
      if (site >= first.size()) scanner_.fail("a match character has no site of the first taxon above it");
      return first[site];
    }
    if (letter != '{' && letter != '(') return code_of(as_written, scanner_.file(), line);
    int states = 0;
    while (!scanner_.accept(letter == '{' ? '}' : ')') || states == 0) {
      if (!scanner_.accept(',')) states |= code_of(scanner_.next(), scanner_.file(), line);
    }
    return static_cast<char>(states);
  }

  // An interleaved row ends with its line. Another goes on to the next line until it is full.
  void read_row(Sequence& sequence) {
    for (std::size_t line = scanner_.line(); !scanner_.is_at_an_end();) {
      const bool on_new_line = scanner_.line() != line;
      if (on_new_line && (interleaved_ || sequence.codes.size() >= sites_)) return;
      line = scanner_.line();
      try {
        sequence.codes += read_site(sequence.codes.size());
      } catch (const InputError& error) {
        if (line == sequence.line || interleaved_) throw;
        throw InputError(fmt::format("{}; or the rows are ragged, and {} on line {} is shorter than NCHAR",
                                     error.what(), in_quotes(sequence.name), sequence.line));
      }
    }
  }

  Scanner& scanner_;
  const TaxonLabels& declared_;
  std::size_t taxa_;
  std::size_t sites_;
  bool interleaved_;
  std::string unknown_;
  std::string match_;
  Alignment alignment_;
  TaxonLabels rows_;
};

}  // namespace

Alignment read_nexus_matrix(Scanner& scanner, const Settings& settings, const TaxonLabels& declared) {
  Alignment alignment = MatrixReader(scanner, settings, declared).read();
  std::ranges::stable_sort(alignment.sequences, {}, [&](const Sequence& sequence) {
    return declared.find_name(sequence.name).value_or(SIZE_MAX);
  });
  return alignment;
}

}  // namespace ulpgate::phylo
