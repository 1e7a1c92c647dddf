// Reads a Newick tree without recursion, since a ladder is as deep as it has taxa.
#include <algorithm>

#include <ulpgate/readers/phylo/readers.hpp>
#include <ulpgate/readers/printed.hpp>

namespace ulpgate::phylo {
namespace {

constexpr std::string_view newick_punctuation = "(),:;";
constexpr std::size_t deepest_nesting = 1'000'000;

// Reads what follows a node's children: its label, which on an inner node is a support value, and its length.
Node read_node(Scanner& scanner, std::vector<std::size_t> children, bool is_root) {
  scanner.peek();
  Node node{.line = scanner.line(), .children = std::move(children)};
  node.name = scanner.word(newick_punctuation);
  const bool is_tip = node.children.empty();
  if (is_tip && node.name.empty()) scanner.fail_to_find("a taxon's name");
  const std::string subject = is_tip ? in_quotes(node.name) : "a clade";

  if (!scanner.accept(':')) {
    if (is_root || scanner.peek() == '\0') return node;
    if (scanner.peek() == ',' || scanner.peek() == ')') scanner.fail("missing branch length for " + subject);
    scanner.fail("expected ':' after " + subject + ", and found " + scanner.found() +
                 "; a name with blanks needs quotes");
  }
  const std::string text = scanner.word(newick_punctuation);
  const auto length = parse_printed(text);
  if (text.empty()) scanner.fail("missing branch length for " + subject);
  if (!length)
    scanner.fail("the branch length of " + subject + " is " + in_quotes(text) + ", which is not a number");
  if (length->value < 0) scanner.fail("negative branch length " + text + " for " + subject);
  node.length = length->value;
  node.rounding = length->rounding;
  return node;
}

// The root is left out, since its length is often a bare 0 or absent.
void narrow_roundings(std::vector<Node>& nodes) {
  std::vector<Printed> lengths(nodes.size() - 1);
  for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = {nodes[i].length, nodes[i].rounding};
  restore_trailing_zeros(lengths);
  for (std::size_t i = 0; i < lengths.size(); ++i) nodes[i].rounding = lengths[i].rounding;
}

}  // namespace

Tree read_newick(Scanner& scanner) {
  if (scanner.peek() != '(') scanner.fail("a Newick tree begins with '(', and this has " + scanner.found());
  Tree tree{scanner.file()};
  std::vector<std::vector<std::size_t>> open_clades;
  while (true) {
    while (scanner.accept('(')) {
      if (open_clades.size() == deepest_nesting)
        scanner.fail("clades are nested past the limit of 1,000,000");
      open_clades.emplace_back();
    }
    std::vector<std::size_t> children;
    do {
      tree.nodes.push_back(read_node(scanner, std::move(children), open_clades.empty()));
      if (open_clades.empty()) {
        if (!scanner.is_at_an_end()) scanner.fail_to_find("';'");
        narrow_roundings(tree.nodes);
        return tree;
      }
      open_clades.back().push_back(tree.nodes.size() - 1);
      children.clear();
      if (scanner.accept(')')) {
        children = std::move(open_clades.back());
        open_clades.pop_back();
      }
    } while (!children.empty());
    if (!scanner.accept(',')) scanner.fail_to_find("',' or ')'");
  }
}

bool is_same_tree(const Tree& first, const Tree& second) {
  return std::ranges::equal(first.nodes, second.nodes, [](const Node& a, const Node& b) {
    return a.length == b.length && a.children == b.children && (!a.children.empty() || a.name == b.name);
  });
}

}  // namespace ulpgate::phylo
