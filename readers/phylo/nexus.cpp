// Reads a NEXUS file's alignment, less the sites that it excludes.
#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/phylo/nexus_syntax.hpp>
#include <ulpgate/readers/phylo/readers.hpp>
#include <ulpgate/readers/phylo/site_sets.hpp>

namespace ulpgate::phylo {
namespace {

void require_supported(const Scanner& scanner, const Settings& settings) {
  for (const auto& [key, value] : settings) {
    const bool is_dna = value == "dna" || value == "rna" || value == "nucleotide";
    if (key == "datatype" && !is_dna)
      scanner.fail(in_quotes(value) + " data is not supported, only DNA and RNA");
    const bool is_on = value != "no";
    if (((key == "transpose" || key == "tokens") && is_on) ||
        (key == "labels" && (!is_on || value == "right")) || key == "nolabels" || key == "equate") {
      scanner.fail("the format setting " + in_quotes(key) + " is not supported");
    }
  }
}

/// What stands between the command and the members in: EXSET * name (VECTOR) = 0110;
struct SetHeader {
  bool is_default = false;
  std::string name;
  bool is_vector = false;
};

SetHeader read_set_header(Scanner& scanner) {
  SetHeader header{scanner.accept('*'), nexus_key(scanner.word("(=;"))};
  for (const bool has_options = scanner.accept('('); has_options && !scanner.accept(')');) {
    if (scanner.accept('=')) continue;
    const std::string option = lower_case(scanner.word("=);"));
    if (option.empty()) scanner.fail_to_find("')'");
    header.is_vector = header.is_vector || option == "vector";
  }
  if (!scanner.accept('=')) scanner.fail_to_find("'=' after the set's name");
  return header;
}

class AlignmentReader {
 public:
  explicit AlignmentReader(const TextFile& file) : scanner_(file) {}

  Alignment read() {
    for_each_command(scanner_, [this](const std::string& block, const std::string& command) {
      if (block == "data" || block == "characters" || block == "taxa") read_data_command(command);
      if (alignment_.sequences.empty()) return;
      if (block == "sets" || block == "assumptions") read_set_command(command);
      if ((block == "paup" || block == "mrbayes") && (command == "exclude" || command == "delete")) {
        alignment_.notes.push_back(
            fmt::format("{}:{}: '{}' in a {} block is for that program alone, and was not applied",
                        scanner_.file(), scanner_.line(), command, block));
      }
    });
    if (alignment_.sequences.empty())
      throw InputError(scanner_.file(), "has no DATA or CHARACTERS block with a MATRIX");
    drop_sites();
    return std::move(alignment_);
  }

 private:
  void read_data_command(const std::string& command) {
    if (command == "dimensions" || command == "format") {
      read_settings(scanner_, settings_);
      require_supported(scanner_, settings_);
    } else if (command == "taxlabels") {
      taxa_ = read_taxon_labels(scanner_);
    } else if (command == "eliminate") {
      // Read after the matrix, which confirms the number of sites.
      eliminations_.push_back(scanner_);
    } else if (command == "matrix") {
      if (!alignment_.sequences.empty())
        scanner_.fail("a second MATRIX begins here; partitions are not supported");
      alignment_ =
          read_nexus_matrix(scanner_, settings_, settings_.contains("newtaxa") ? TaxonLabels() : taxa_);
    }
  }

  // Sets are read only if the default EXSET may need them, so that one which nothing uses cannot refuse the
  // file.
  void read_set_command(const std::string& command) {
    if (command == "charset") charsets_.push_back(scanner_);
    if (command == "exset" && scanner_.peek() == '*') default_exset_.emplace(scanner_);
  }

  SiteSet excluded_sites(Scanner& exset, std::size_t sites) {
    NamedSets named;
    const auto members = [&](Scanner& scanner, const SetHeader& header) {
      return header.is_vector ? read_site_vector(scanner, sites) : read_site_set(scanner, sites, named);
    };
    const SetHeader header = read_set_header(exset);
    if (exset.peek() == ';') return SiteSet(sites);
    for (Scanner& charset : charsets_) {
      const SetHeader set = read_set_header(charset);
      named.insert_or_assign(set.name, members(charset, set));
    }
    return members(exset, header);
  }

  void drop_sites() {
    const std::size_t sites = alignment_.sequences[0].codes.size();
    SiteSet dropped = default_exset_ ? excluded_sites(*default_exset_, sites) : SiteSet(sites);
    for (Scanner& elimination : eliminations_) {
      const SiteSet more = read_site_set(elimination, sites, {});
      std::transform(dropped.begin(), dropped.end(), more.begin(), dropped.begin(), std::logical_or());
    }
    const auto count = static_cast<std::size_t>(std::ranges::count(dropped, true));
    if (count == 0) return;
    if (count == sites) throw InputError(scanner_.file(), "ELIMINATE or the default EXSET leaves no site");
    for (Sequence& sequence : alignment_.sequences) {
      Codes kept;
      for (std::size_t site = 0; site < sites; ++site) {
        if (!dropped[site]) kept += sequence.codes[site];
      }
      sequence.codes = std::move(kept);
    }
    alignment_.notes.push_back(fmt::format(
        "{} of the {} sites were left out, as ELIMINATE or the default EXSET says", count, sites));
  }

  Scanner scanner_;
  Settings settings_;
  TaxonLabels taxa_;
  Alignment alignment_;
  /// Each stands just after its command's name.
  std::vector<Scanner> eliminations_, charsets_;
  std::optional<Scanner> default_exset_;
};

}  // namespace

Alignment read_nexus_alignment(const TextFile& file) { return AlignmentReader(file).read(); }

}  // namespace ulpgate::phylo
