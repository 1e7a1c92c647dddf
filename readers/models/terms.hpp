// One part of a model string, such as G4{0.5} or R2{1/3}{0.6/0.4}.
#pragma once

#include <ulpgate/readers/phylo/scanner.hpp>
#include <ulpgate/readers/printed.hpp>

namespace ulpgate::phylo {

struct Term {
  /// The numbers in its first braces, if any.
  std::vector<Printed> values() const { return lists.empty() ? std::vector<Printed>() : lists[0]; }

  std::string name;
  /// In lower case, the name's letters up to a number of categories, that number, and what follows it.
  std::string stem;
  std::optional<std::size_t> categories;
  std::string ending;
  std::vector<std::vector<Printed>> lists;
  bool has_slashes = false;
};

/// Reads a term's name, which leaves its lists for `read_lists`.
Term read_term_name(Scanner& scanner);
void read_lists(Scanner& scanner, Term& term);

}  // namespace ulpgate::phylo
