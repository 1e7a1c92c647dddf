// Reads the one tree that a NEXUS file means, with its tips' names translated.
#include <algorithm>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/phylo/nexus_syntax.hpp>
#include <ulpgate/readers/phylo/readers.hpp>

namespace ulpgate::phylo {
namespace {

class TreeReader {
 public:
  explicit TreeReader(const TextFile& file) : file_(file), scanner_(file) {}

  Tree read() {
    for_each_command(scanner_, [this](const std::string& block, const std::string& command) {
      if (command == "taxlabels") taxa_ = read_taxon_labels(scanner_);
      if (command == "matrix" && (block == "data" || block == "characters")) has_matrix_ = true;
      if (command == "begin") translation_.clear();
      if (block == "trees" && command == "translate") read_translation();
      if (block == "trees" && (command == "tree" || command == "utree")) read_tree_command();
    });
    if (tree_.nodes.empty())
      throw InputError(file_.name, "has no TREES block with a tree; give one with --tree");
    if (rival_line_ != 0)
      throw InputError(file_.name, rival_line_,
                       "a second tree begins here; give a file with one, or mark one as TREE *");
    name_numbered_tips();
    tree_.is_nexus = true;
    return std::move(tree_);
  }

 private:
  void read_translation() {
    while (scanner_.peek() != ';') {
      const std::string key = nexus_key(scanner_.word(",;"));
      const std::string& name = translation_[key] = scanner_.word(",;");
      if (name.empty())
        scanner_.fail("TRANSLATE needs pairs of a number and a name, and has " + scanner_.found());
      scanner_.accept(',');
    }
  }

  void read_tree_command() {
    const std::size_t line = scanner_.line();
    const bool is_default = scanner_.accept('*');
    if (is_default && !has_default_) {
      tree_ = {};
      rival_line_ = 0;
      has_default_ = true;
    }
    if (is_default != has_default_ || rival_line_ != 0) return;
    while (!scanner_.accept('=')) {
      if (scanner_.word("=;").empty()) scanner_.fail_to_find("TREE name = (...)");
    }
    Tree tree = read_newick(scanner_);
    for (Node& node : tree.nodes) {
      if (const auto name = translation_.find(nexus_key(node.name)); name != translation_.end())
        node.name = name->second;
    }
    // MrBayes writes its consensus twice: with the support values and without.
    if (tree_.nodes.empty()) {
      tree_ = std::move(tree);
    } else if (!is_same_tree(tree, tree_)) {
      rival_line_ = line;
    }
  }

  // A file that lists no taxa of its own leaves its numbers to the alignment's order.
  void name_numbered_tips() {
    const auto is_numbered = [](const Node& node) { return node.children.empty() && parse_count(node.name); };
    if (std::ranges::none_of(tree_.nodes, is_numbered)) return;
    if (taxa_.empty() && has_matrix_) {
      for (const Sequence& sequence : read_nexus_alignment(file_).sequences) taxa_.add(sequence.name);
    }
    for (Node& node : tree_.nodes) {
      if (is_numbered(node)) node.name = taxa_.name_of(node.name);
    }
  }

  const TextFile& file_;
  Scanner scanner_;
  TaxonLabels taxa_;
  std::map<std::string, std::string> translation_;
  bool has_matrix_ = false;
  Tree tree_;
  bool has_default_ = false;
  /// Where a different tree with as good a claim begins, or 0.
  std::size_t rival_line_ = 0;
};

}  // namespace

Tree read_nexus_tree(const TextFile& file) { return TreeReader(file).read(); }

}  // namespace ulpgate::phylo
