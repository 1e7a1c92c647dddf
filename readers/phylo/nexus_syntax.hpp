// What the blocks of a NEXUS file share, by the rules of the NEXUS Class Library.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include <ulpgate/core/phylogeny.hpp>
#include <ulpgate/readers/phylo/scanner.hpp>

namespace ulpgate::phylo {

/// Two names are one if their keys are equal: case does not matter, and a blank is an underscore.
std::string nexus_key(std::string_view name);

/// Calls `read(block, command)` at each command, with both in lower case. `read` may take any of the
/// command's words but not its semicolon, and the rest is skipped.
void for_each_command(Scanner& scanner,
                      const std::function<void(const std::string&, const std::string&)>& read);

/// A key without a value has "yes". All is in lower case.
using Settings = std::map<std::string, std::string>;
void read_settings(Scanner& scanner, Settings& settings);

/// Taxa in order. A label is a taxon's name or, failing that, its position from 1.
class TaxonLabels {
 public:
  /// False if the name is there already.
  bool add(const std::string& name);
  std::optional<std::size_t> find_name(const std::string& name) const;
  std::optional<std::size_t> find(const std::string& label) const;
  /// The label itself if it is unknown.
  std::string name_of(const std::string& label) const;
  bool empty() const { return names_.empty(); }

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> places_;
};

/// The rest of a TAXLABELS command.
TaxonLabels read_taxon_labels(Scanner& scanner);

/// Reads a MATRIX up to its semicolon, by the settings of DIMENSIONS and FORMAT. Rows may be labelled by
/// their positions in `declared`, and are returned in its order.
Alignment read_nexus_matrix(Scanner& scanner, const Settings& settings, const TaxonLabels& declared);

}  // namespace ulpgate::phylo
