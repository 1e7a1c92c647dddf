// Tells a file's format by how it begins, and hands it to that reader.
#include <ulpgate/readers/phylo/readers.hpp>

#include <ulpgate/core/error.hpp>

namespace ulpgate::phylo {

bool is_nexus(const TextFile& file) { return lower_case(trimmed(file.text).substr(0, 6)) == "#nexus"; }

Alignment read_alignment(const TextFile& file) {
  const char first = trimmed(file.text).front();
  if (is_nexus(file)) return read_nexus_alignment(file);
  if (first == '>' || first == ';') return read_fasta(file);
  if (std::isdigit(static_cast<unsigned char>(first)) != 0) return read_phylip(file);
  throw InputError(file.name, filled_lines(file).front().number,
                   "not an alignment: FASTA begins with '>', PHYLIP with two numbers, and NEXUS with #NEXUS");
}

Tree read_tree(const TextFile& file) {
  if (is_nexus(file)) return read_nexus_tree(file);
  Scanner scanner(file);
  Tree tree = read_newick(scanner);
  while (scanner.accept(';') && scanner.peek() == '(') {
    const std::size_t line = scanner.line();
    if (!is_same_tree(read_newick(scanner), tree))
      throw InputError(file.name, line, "a second tree begins here; give a file with one");
  }
  if (scanner.peek() != '\0') scanner.fail("found " + scanner.found() + " after the tree's ';'");
  return tree;
}

}  // namespace ulpgate::phylo
