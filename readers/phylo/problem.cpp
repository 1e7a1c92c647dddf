// Matches every tip with one sequence, and counts the alignment's distinct columns.
#include <ulpgate/readers/phylo/problem.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <unordered_set>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/phylo/sequences.hpp>
#include <ulpgate/readers/phylo/taxon_index.hpp>
#include <ulpgate/readers/text_file.hpp>

namespace ulpgate::phylo {
namespace {

constexpr std::size_t no_tip = SIZE_MAX;

// A twin at no distance from its equal changes no site's likelihood.
void require_all_used(const Alignment& alignment, const Tree& tree, const std::vector<std::size_t>& tips) {
  std::unordered_set<std::string_view> twins;
  for (std::size_t i = 0; i < tips.size() && tree.omits_twins; ++i) {
    if (tips[i] != no_tip) twins.insert(alignment.sequences[i].codes);
  }
  for (std::size_t i = 0; i < tips.size(); ++i) {
    const Sequence& sequence = alignment.sequences[i];
    if (tips[i] != no_tip || twins.contains(sequence.codes)) continue;
    throw InputError(alignment.file, sequence.line,
                     fmt::format("taxon {} is not in {}", in_quotes(sequence.name), tree.file));
  }
}

// The node of each sequence.
std::vector<std::size_t> match_taxa(const Alignment& alignment, const Tree& tree) {
  const TaxonIndex index(alignment, tree);
  std::vector<std::size_t> tips(alignment.sequences.size(), no_tip);
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    const Node& node = tree.nodes[i];
    if (!node.children.empty()) continue;
    const Sequence* sequence = index.find(node.name);
    if (sequence == nullptr) {
      throw InputError(tree.file, node.line,
                       fmt::format("taxon {} is not in {}", in_quotes(node.name), alignment.file));
    }
    std::size_t& tip = tips[static_cast<std::size_t>(sequence - alignment.sequences.data())];
    if (tip != no_tip) throw InputError(tree.file, node.line, "repeated taxon " + in_quotes(node.name));
    tip = i;
  }
  require_all_used(alignment, tree, tips);
  if (std::ssize(tips) - std::ranges::count(tips, no_tip) < 2)
    throw InputError(tree.file, "a likelihood needs two taxa or more");
  return tips;
}

}  // namespace

char constant_states(const Codes& column, ConstantRule rule) {
  char shared = any_state;
  for (const char code : column) shared &= code;
  if (rule == ConstantRule::exact) return shared;
  // RAxML and RAxML-NG drop a column of gaps, which is the same as giving it a likelihood of 1.
  if (shared == any_state) return rule == ConstantRule::some_taxon ? char{0} : any_state;
  bool counts = std::has_single_bit(static_cast<unsigned char>(shared));
  if (rule == ConstantRule::some_taxon) counts = counts && column.find(shared) != Codes::npos;
  if (rule == ConstantRule::first_taxon)
    counts = counts && column[column.find_first_not_of(any_state)] == shared;
  return counts ? shared : char{0};
}

Problem make_problem(const Alignment& alignment, Tree tree, const Model& model, ConstantRule rule) {
  const std::vector<std::size_t> tips = match_taxa(alignment, tree);
  Problem problem{.model = model,
                  .patterns = std::vector<Codes>(tree.nodes.size()),
                  .sites = alignment.sequences[0].codes.size()};
  if (problem.sites > INT32_MAX)
    throw InputError(alignment.file, "has more sites than the limit of 2^31 - 1");
  problem.tree = std::move(tree);
  std::unordered_map<Codes, std::size_t> pattern_of_column;
  Codes column(tips.size(), 0);
  for (std::size_t site = 0; site < problem.sites; ++site) {
    for (std::size_t i = 0; i < tips.size(); ++i) column[i] = alignment.sequences[i].codes[site];
    const auto [entry, is_new] = pattern_of_column.try_emplace(column, problem.weights.size());
    if (is_new) {
      problem.weights.push_back(0);
      problem.constant_states += constant_states(column, rule);
      for (std::size_t i = 0; i < tips.size(); ++i) {
        if (tips[i] != no_tip) problem.patterns[tips[i]] += column[i];
      }
    }
    ++problem.weights[entry->second];
  }
  return problem;
}

}  // namespace ulpgate::phylo
